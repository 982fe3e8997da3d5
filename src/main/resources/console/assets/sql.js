// The SQL screen: an editor that completes staged names, and what its statements give.
import { attempt, choice, field, openDialog } from "./dialog.js";
import { Grid } from "./grid.js";
import { button, call, element, find, loading, post, problem, root, showCommand, startCommand, toast, typed, value } from "./page.js";

const host = find("#editor");
const DRAFT = `${root}sql`;
const tables = Object.fromEntries(Object.entries(JSON.parse(host.dataset.tables)).map(([name, columns]) => [name, [...columns, ...host.dataset.ownColumns.split(" ")]]));

/** The name under which the script that is running can be cancelled, or null. */
let running = null;

/** Offers tables and keywords, a table's columns after its name or alias, and the columns of each table that the text names. */
function hint() {
  const found = CodeMirror.hint.sql(editor, { tables });
  const typedSoFar = editor.getRange(found.from, found.to).toLowerCase();
  const named = [...new Set(editor.getValue().toLowerCase().split(/[^\p{L}\p{N}_]+/u))].filter((word) => Object.hasOwn(tables, word));
  const columns = [...new Set(named.flatMap((name) => tables[name]))].filter((column) => column.startsWith(typedSoFar));
  // The mode's keywords are in capitals.
  const others = found.list.map((item) => (/^[A-Z_]+$/.test(item.text ?? "") ? item.text.toLowerCase() : item));
  return { ...found, list: [...columns, ...others] };
}

const complete = () => editor.showHint({ hint, completeSingle: false, container: find("main") });

const editor = CodeMirror(host, {
  value: sessionStorage.getItem(DRAFT) ?? "",
  mode: "text/x-pgsql",
  lineNumbers: true,
  lineWrapping: true,
  autofocus: true,
  screenReaderLabel: "SQL",
  // Tab leaves the editor, as it does any other box.
  extraKeys: { "Ctrl-Enter": () => run(), "Cmd-Enter": () => run(), "Ctrl-Space": complete, Tab: false, "Shift-Tab": false },
});
editor.getScrollerElement().removeAttribute("tabindex");

const script = () => editor.getSelection() || editor.getValue();

const grid = new Grid(find("#grid"), {
  label: "Result",
  empty: "The query gave no rows.",
  onOpen: (row, column) => openDialog(column.name, [element("p", { className: "original", tabIndex: 0 }, value(column.text(row)))]),
});

/** @param {any} result a statement's */
function showRows(result) {
  const columns = result.columns.map((name, i) => ({ name, isNumber: result.numeric[i], text: (row) => row[i], cell: (row) => value(row[i]) }));
  return grid.show(columns, result.rows);
}

/**
 * Sends the script to a path, and keeps it open to cancelling until that answers.
 * @param {string} path
 * @param {object} more
 * @param {(reply: Response) => Promise<void>} receive
 */
async function send(path, more, receive) {
  if (running) {
    return;
  }
  running = crypto.randomUUID();
  find("#cancel").disabled = false;
  find("#messages").replaceChildren(loading("Running…"));
  try {
    await receive(await post(path, { id: running, text: script(), ...more }));
  } catch (error) {
    find("#grid").replaceChildren();
    find("#messages").replaceChildren(problem(error.message));
  } finally {
    running = null;
    find("#cancel").disabled = true;
  }
}

function run() {
  const started = performance.now();
  showCommand(typed(["sql", script().trim()]));
  return send("sql/run", {}, async (reply) => {
    const results = await reply.json();
    const queries = results.filter((result) => result.columns.length > 0);
    const lines = results.map((result) => element("li", {}, value(result.message), queries.length > 1 && queries.includes(result) && [" ", button("Show", () => showRows(result))]));
    const took = element("li", { className: "quiet" }, `Took ${((performance.now() - started) / 1000).toFixed(2)} s`);
    find("#messages").replaceChildren(element("ul", { className: "results" }, lines, took));
    await (queries.length > 0 ? showRows(queries.at(-1)) : find("#grid").replaceChildren());
  });
}

function exportRows() {
  const format = choice({ XLSX: "Excel workbook", CSV: "CSV", JSON: "JSON" });
  const save = async (reply) => {
    const link = element("a", { href: URL.createObjectURL(await reply.blob()), download: `rows.${format.value.toLowerCase()}` });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    find("#messages").replaceChildren(element("p", {}, `Exported as ${link.download}.`));
  };
  const note = element("p", { className: "quiet" }, "The query runs again, and all its rows are written. An export changes nothing.");
  openDialog("Export", [field("Format", format), note], {
    action: "Export",
    submit: async () => {
      showCommand(typed(["sql", "-o", `rows.${format.value.toLowerCase()}`, script().trim()]));
      send("sql/export", { format: format.value }, save);
    },
  });
}

function addToPlaybook() {
  const name = element("input", { required: true, placeholder: "tidy emails" });
  const note = "The playbook runs on the backed-up rows after every backup. If you have already run an INSERT here, delete its rows first, or the playbook adds them again.";
  openDialog("Add to the playbook", [field("Name of its file", name), element("pre", { className: "log", tabIndex: 0 }, script()), element("p", { className: "quiet" }, note)], {
    action: "Add it",
    submit: async () => {
      const { file } = await call("sql/playbook", { name: name.value, text: script() });
      const replay = button("Run the playbook", () => attempt(() => startCommand(["playbook"])), { className: "primary" });
      find("#messages").replaceChildren(element("div", { className: "notice good step" }, element("p", {}, `Added as ${file}. Nothing is sent until the playbook has run.`), replay));
    },
  });
}

function insertRecipe() {
  const recipe = find("#recipe").selectedOptions[0];
  const inputs = recipe.dataset.variables.split(" ").filter(Boolean).map((name) => [name, element("input", { required: true, list: name === "table" ? "table-names" : "" })]);
  const names = element("datalist", { id: "table-names" }, Object.keys(tables).map((name) => element("option", { value: name })));
  const dialog = openDialog(recipe.value, [element("p", {}, recipe.dataset.summary), ...inputs.map(([name, input]) => field(name, input)), names], {
    action: "Insert",
    submit: async () => {
      const { text } = await call("sql/recipe", { recipe: recipe.value, values: Object.fromEntries(inputs.map(([name, input]) => [name, input.value])) });
      const end = { line: editor.lineCount(), ch: 0 };
      editor.replaceRange(editor.getValue().trim() ? "\n" : "", end);
      editor.setCursor(end);
      editor.replaceSelection(text, "around");
      toast("The recipe is selected, so Run runs just that.");
    },
  });
  dialog.addEventListener("close", () => editor.focus());
}

const cancel = () => running && fetch(`${root}sql/cancel`, { method: "POST", body: JSON.stringify({ id: running, text: "" }), keepalive: true });

editor.on("change", () => sessionStorage.setItem(DRAFT, editor.getValue()));
editor.on("inputRead", (_editor, change) => change.text[0] === "." && /[\p{L}_"]\.$/u.test(editor.getLine(change.to.line).slice(0, change.to.ch + 1)) && complete());
find("#run").onclick = run;
find("#cancel").onclick = cancel;
find("#export").onclick = exportRows;
find("#add").onclick = addToPlaybook;
find("#insert").onclick = insertRecipe;
// Once the page is gone, nobody could cancel its script or learn whether it was committed.
addEventListener("beforeunload", (event) => running && event.preventDefault());
addEventListener("pagehide", cancel);
