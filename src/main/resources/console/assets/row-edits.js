// The dialogs that edit one cell, or act on a selection of rows.
import { attempt, choice, field, holding, openDialog, tick } from "./dialog.js";
import { button, call, count, element, isOwner, root, startCommand, toast, value } from "./page.js";

const PARKED = "1000";

/**
 * @typedef {object} Selection
 * @property {any} query what the grid shows
 * @property {any[]} shown the rows of its page
 * @property {any[]} selected those that are selected
 * @property {string} [column] the name of the first selected column
 * @property {any[]} columns
 * @property {() => Promise<void>} refresh
 */

/**
 * Returns the inputs for a value that may be null.
 * @param {string} label
 * @param {string | null} text
 */
function valueInputs(label, text) {
  const box = element("textarea", { rows: text?.includes("\n") || text?.length > 150 ? 10 : 3, className: "code", spellcheck: false });
  const isNull = element("input", { type: "checkbox" });
  let typedText;
  box.oninput = () => (isNull.checked = false);
  const set = (other) => {
    typedText = holding(box, other ?? "");
    isNull.checked = other === null;
  };
  const get = () => (isNull.checked ? null : typedText());
  set(text);
  return { box, set, get, controls: [field(label, box), tick("Null", isNull)] };
}

/** @type {(change: any, refresh: () => Promise<void>) => Promise<void>} */
async function save(change, refresh) {
  try {
    const done = await call("rows/change", change);
    toast(`${count(done.rows, "row")} changed. `, element("code", {}, done.command));
  } finally {
    await refresh();
  }
}

/**
 * Shows a cell's whole value, to edit if that is allowed. For the row's number it opens the record.
 * @param {string} table
 * @param {any} row as the grid shows it. An edit is refused if it has changed since
 * @param {any} column
 * @param {() => Promise<void>} refresh
 */
export function openCell(table, row, column, refresh) {
  if (column.name === "row_id") {
    location.assign(`${root}record?table=${encodeURIComponent(table)}&key=%23${row.rowId}`);
    return;
  }
  attempt(async () => {
    const { cell, hasSecret } = await call("rows/cell", { table, rowId: row.rowId, column: column.name });
    const title = `${column.name} of row ${row.rowId}`;
    const isChanged = 0 in cell.originals;
    const original = isChanged && element("p", { className: "original" }, element("span", { className: "quiet" }, "As backed up: "), value(cell.originals[0]));
    if (!isOwner || !column.isEditable || hasSecret) {
      openDialog(title, [element("p", { className: "original", tabIndex: 0 }, value(cell.values[0])), original, hasSecret && "It has one of the project's secrets in it, so it can be changed only with SQL."]);
      return;
    }
    const inputs = valueInputs(`Value (${column.type})`, cell.values[0]);
    const change = () => ({ query: { table, rowIds: [row.rowId] }, rows: 1, version: row.version, column: column.name, value: inputs.get() });
    openDialog(title, [...inputs.controls, original], {
      submit: async () => inputs.get() === cell.values[0] || save(change(), refresh),
      others: [isChanged && button("Use the backed-up value", () => inputs.set(cell.originals[0]), { className: "" }), element("span", { className: "quiet" }, "Ctrl-Enter saves.")],
    });
    inputs.box.select();
  });
}

/**
 * Refuses rows that have been written to since the grid read them.
 * @param {Selection} selection
 * @param {any[]} rows
 */
async function requireUnchanged({ query, refresh }, rows) {
  const now = await call("rows/page", { table: query.table, rowIds: rows.map((row) => row.rowId) });
  if (now.map((row) => row.version).join() !== rows.map((row) => row.version).join()) {
    await refresh();
    throw new Error("Some of these rows have changed since they were shown, so nothing was done.\nLook at what is there now, and start again.");
  }
}

/**
 * Lets the user choose between the selected rows and all that fit the filters.
 * @param {Selection} selection
 */
function scopeOf(selection) {
  const { query, shown, selected } = selection;
  const rowIds = selected.map((row) => row.rowId);
  const some = { query: { table: query.table, rowIds }, rows: rowIds.length, version: selected.reduce((sum, row) => sum + row.version, 0), condition: `row_id in (${rowIds.join(", ")})` };
  const [few, every] = [true, false].map((checked) => element("input", { type: "radio", name: "scope", checked }));
  const everyLabel = element("span", {}, "All the rows that fit the filters");
  let all = null;
  let obstacle = "The rows are still being counted. Wait for their number.";
  every.onchange = async () => {
    every.onchange = null;
    everyLabel.className = "loading";
    try {
      all = { query, ...(await call("rows/count", { query, withVersion: true })) };
      everyLabel.textContent = `All ${count(all.rows, "row")} that fit the filters`;
    } catch (error) {
      obstacle = error.message;
    }
    everyLabel.className = "";
  };
  const named = `The ${count(rowIds.length, "selected row")}: row_id ${rowIds.slice(0, 6).join(", ")}${rowIds.length > 6 ? ", …" : ""}`;
  return {
    controls: element("fieldset", {}, element("legend", {}, "Which rows"), tick(named, few), element("label", { className: "check" }, every, everyLabel)),
    async chosen() {
      const rows = few.checked ? some : all;
      if (!rows) {
        throw new Error(obstacle);
      }
      await requireUnchanged(selection, rows === some ? selected : shown);
      return rows;
    },
  };
}

/**
 * Asks what an action needs, and does it. Those that are commands go on to their own page, and ask there.
 * @param {string} action
 * @param {Selection} selection
 */
export function act(action, selection) {
  const { query, selected, columns, refresh } = selection;
  if (selected.length < (action === "merge" ? 2 : 1)) {
    openDialog("Select rows first", [`${action === "merge" ? "Merging takes two rows or more. " : ""}Drag over cells, or hold Shift and press the arrows. Ctrl and a click adds another.`]);
    return;
  }
  const scope = scopeOf(selection);
  const ask = (title, content, verb, submit) => openDialog(title, [...content, scope.controls], { action: verb, submit });
  const set = async (column, text) => {
    const { query: rowsOf, rows, version } = await scope.chosen();
    await save({ query: rowsOf, rows, version, column, value: text }, refresh);
  };
  const rows = async () => `${query.table}: ${(await scope.chosen()).condition}`;
  const number = (text) => element("input", { type: "number", value: text, required: true });
  const note = (text) => element("p", { className: "quiet" }, text);
  const actions = {
    set() {
      const names = ["", ...columns.filter((each) => each.isEditable).map((each) => each.name)];
      const column = Object.assign(choice(Object.fromEntries(names.map((name) => [name, name])), selection.column), { required: true });
      const inputs = valueInputs("Value", "");
      ask("Set a value", [field("Column", column), ...inputs.controls], "Set it", () => set(column.value, inputs.get()));
    },
    park() {
      const batch = number(PARKED);
      ask("Park rows", [field("Batch", batch), note("No command takes a batch of 1000 or more unless it is named.")], "Move them", () => set("batch_number", batch.value));
    },
    unpark() {
      const batch = number("0");
      ask("Unpark rows", [field("Batch", batch), note("A restore takes each table's lowest batch. Rows start in batch 0, and restored ones are in 10.")], "Move them", () => set("batch_number", batch.value));
    },
    group() {
      const group = number("1");
      ask("Group rows", [field("Group", group), note("Within a batch, the lowest group is finished before the next starts.")], "Move them", () => set("batch_group", group.value));
    },
    exclude() {
      const reason = element("input", { required: true });
      ask("Exclude rows, with everything under them", [field("Reason, which the report shows", reason)], "Go on", async () => startCommand(["exclude", await rows(), `--reason=${reason.value}`]));
    },
    include: () => ask("Take excluded rows back", [], "Go on", async () => startCommand(["exclude", await rows(), "--reverse"])),
    retry: () => ask("Retry rows", [note("Those that are failed, blocked or skipped are sent again.")], "Go on", async () => startCommand(["retry", "--only", await rows()])),
    merge: () => attempt(() => requireUnchanged(selection, selected).then(() => startCommand(["duplicates", query.table, "--merge", "--rows", selected.map((row) => row.rowId).join(",")]))),
  };
  actions[action]();
}
