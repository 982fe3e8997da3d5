// The dialogs for a field and for a rule. Each previews what is typed on real rows, before it is saved.
import { attempt, choice, field, holding, openDialog, tick } from "./dialog.js";
import { badge, button, call, count, element, latestOnly, loading, problem, table, value } from "./page.js";

const ORIGINS = { from: "A staged column", constant: "A constant", sql: "SQL", formula: "A Python formula", variable: "A variable", file: "The file with this hash" };
const TYPING_PAUSE = 350;

/**
 * @typedef {object} Editing
 * @property {string} table
 * @property {() => string[]} sources
 * @property {() => string} version
 * @property {(edit: any, where?: string) => Promise<any>} preview
 * @property {(edit: any) => Promise<void>} save
 */

/** @type {(form: any) => string} */
export const inWords = (form) =>
  [form.origin === "from" ? form.text : `${form.origin}: ${form.text}`, form.map.length > 0 && `map of ${count(form.map.length, "value")}`, form.more].filter(Boolean).join(", ");

/** @type {(id: string, values: string[]) => HTMLElement} */
const suggestions = (id, values) => element("datalist", { id }, values.map((each) => element("option", { value: each })));

/**
 * Opens a dialog whose edit is previewed after each change.
 * @param {Editing} editing
 * @param {{title: string, content: any[], edit: () => any, isReady: () => boolean, cells: (row: any) => any[], headings: string[], others?: any[], rather?: () => string}} form
 *     rather gives a condition for the rows that are most worth seeing, or nothing
 */
function openWithPreview(editing, { title, content, edit, isReady, cells, headings, others, rather }) {
  // The page reads the file again after a refusal, but this form is still of the one before.
  const version = editing.version();
  const place = element("div", { className: "preview", role: "status" });
  const outcome = (row) => [badge(row.outcome, /fail|block/.test(row.outcome) ? "bad" : "good"), " ", row.message ?? row.warnings.join(" ")];
  const update = latestOnly(async (isLatest) => {
    const preview = (where) => editing.preview({ ...edit(), version }, where).catch((error) => ({ rows: [], problem: error.message }));
    const telling = isReady() && rather?.() ? await preview(rather()) : { rows: [] };
    const found = isReady() && telling.rows.length === 0 ? await preview() : telling;
    if (isLatest()) {
      const rows = found.rows.map((row) => ({ cells: [String(row.row_id), ...cells(row), outcome(row)] }));
      place.replaceChildren(rows.length > 0 ? table(["Row", ...headings, "Outcome"], rows) : found.problem ? problem(found.problem) : element("p", { className: "quiet" }, "Real rows are previewed here as you type."));
    }
  });
  const dialog = openDialog(title, [element("div", { className: "columns" }, element("div", { className: "stack" }, content), place)], { submit: () => editing.save({ ...edit(), version }), others, isWide: true });
  let timer;
  dialog.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(update, TYPING_PAUSE);
  });
  place.append(loading("Previewing…"));
  update();
  return dialog;
}

/** The inputs of a value map. A value that is given nothing is not listed. */
class MapInputs {
  /** @param {{from: string, to: string | null}[]} pairs */
  constructor(pairs) {
    this.lines = [];
    this.element = element("div", { className: "scroller short" });
    pairs.forEach((pair) => this.add(pair.from, pair));
    this.draw();
  }

  /** @type {(from: string, pair?: {to: string | null}) => any} */
  add(from, pair) {
    const to = element("input", { list: "allowed", "aria-label": `What ${from} becomes` });
    const instead = choice({ value: "", empty: "Empty", none: "Null" }, pair?.to === null ? "none" : pair?.to === "" ? "empty" : "value");
    instead.ariaLabel = `What ${from} becomes instead`;
    const typedTo = holding(to, pair?.to ?? "");
    to.oninput = () => (instead.value = "value");
    const line = { from, to, instead, rows: null, result: () => ({ value: typedTo() || undefined, empty: "", none: null })[instead.value] };
    this.lines.push(line);
    return line;
  }

  /** @param {{value: string, rows: number}[]} values */
  addValues(values) {
    values.forEach((each) => ((this.lines.find((line) => line.from === each.value) ?? this.add(each.value)).rows = each.rows));
    this.draw();
  }

  draw() {
    const row = (line) => ({ cells: [value(line.from), line.rows?.toLocaleString("en-US"), line.to, line.instead] });
    this.element.replaceChildren(...(this.lines.length > 0 ? [table(["Value", "Rows", "Becomes", "Or"], this.lines.map(row))] : []));
  }

  pairs() {
    return this.lines.map((line) => ({ from: line.from, to: line.result() })).filter((pair) => pair.to !== undefined);
  }
}

/**
 * @param {Editing} editing
 * @param {any} target the destination's column
 * @param {any} given the field to start from, or null
 */
export function openField(editing, target, given) {
  const form = given ?? { origin: "from", text: "", map: [], otherwise: null, more: "" };
  const origin = choice(ORIGINS, form.origin);
  const column = choice(Object.fromEntries(["", ...editing.sources(), ...(form.origin === "from" ? [form.text] : [])].map((name) => [name, name])), form.text);
  const text = element("textarea", { rows: 2, className: "code", spellcheck: false });
  const typedText = holding(text, form.origin === "from" ? "" : (form.text ?? ""));
  const isNull = element("input", { type: "checkbox", checked: form.text === null });
  const map = new MapInputs(form.map);
  const unlisted = choice({ fail: "Fails its row", value: "Becomes this value", none: "Becomes null" }, !form.otherwise ? "fail" : form.otherwise.to === null ? "none" : "value");
  const otherwise = element("input", { list: "allowed" });
  const typedOtherwise = holding(otherwise, form.otherwise?.to ?? "");
  const hasMap = () => map.pairs().length > 0 || unlisted.value !== "fail";
  const nulls = element("p", { className: "quiet" });
  const more = element("input", { value: form.more, className: "code", placeholder: "lookup: {destination: teams, by: name}", spellcheck: false });
  const listValues = async () => {
    map.addValues(await call("mapping/values", { table: editing.table, column: column.value }));
    const { rows } = await call("rows/count", { query: { table: editing.table, filters: { [column.value]: "null" } } });
    nulls.textContent = rows === 0 ? "" : `It is null in ${count(rows, "row")}, and a map leaves null as it is. To fill those, choose SQL and write coalesce(${column.value}, 'a value').`;
  };
  const list = button("Map its values", () => attempt(listValues));
  const parts = { column: field("Column", column), text: field("Value", text), isNull: tick("Null", isNull), otherwise: field("This value", otherwise), unlisted: field("A value that the map does not list", unlisted) };
  const arrange = () => {
    parts.column.hidden = list.hidden = origin.value !== "from";
    list.disabled = column.value === "";
    parts.text.hidden = origin.value === "from";
    parts.isNull.hidden = origin.value !== "constant";
    parts.unlisted.hidden = !hasMap();
    parts.otherwise.hidden = !hasMap() || unlisted.value !== "value";
  };
  const edited = () => ({
    origin: origin.value,
    text: origin.value === "from" ? column.value : origin.value === "constant" && isNull.checked ? null : typedText(),
    map: map.pairs(),
    otherwise: unlisted.value === "fail" ? null : { from: "", to: unlisted.value === "none" ? null : typedOtherwise() },
    more: more.value,
  });
  const cellIn = (row) => row.fields.find((cell) => cell.field === target.name) ?? { source: {}, value: null };
  const removal = { kind: "FIELD", subject: target.name, version: editing.version() };
  const remove = () => attempt(() => editing.save(removal).then(() => dialog.close()));
  const dialog = openWithPreview(editing, {
    title: `${target.name} (${target.type}${target.isRequired ? ", required" : ""})`,
    content: [
      target.filling === "INHERITED" && element("p", { className: "notice blocked" }, "The application's definition gives this field. What you save replaces it whole, with any map or lookup that it has."),
      field("Gets", origin), parts.column, parts.text, parts.isNull,
      element("p", {}, list, target.allowed.length > 0 && element("span", { className: "quiet" }, ` It takes: ${target.allowed.slice(0, 12).join(", ")}`)),
      map.element, nulls, parts.unlisted, parts.otherwise, field("Other keys, as in layover.yml", more), suggestions("allowed", target.allowed),
    ].filter(Boolean),
    edit: () => ({ kind: "FIELD", subject: target.name, field: edited() }),
    isReady: () => edited().text !== "" || origin.value === "constant",
    headings: ["Staged value", "Would send"],
    cells: (row) => [Object.values(cellIn(row).source).flatMap((each, i) => [i ? ", " : "", value(each)]), cellIn(row).remark ?? (cellIn(row).value === null && target.isRequired ? badge("null is refused", "bad") : value(cellIn(row).value))],
    others: [target.filling === "FIELD" && button("Remove the field", remove, { className: "" })],
  });
  ["input", "change"].forEach((event) => dialog.addEventListener(event, arrange));
  arrange();
}

/**
 * @param {Editing} editing
 * @param {number} position the rule's among the table's; past the last for a new one
 * @param {Record<string, string>} rule its keys
 */
export function openRule(editing, position, rule) {
  const kind = choice({ sql: "SQL", check: "A Python formula" }, "check" in rule ? "check" : "sql");
  const test = element("textarea", { value: rule.sql ?? rule.check, rows: 3, className: "code", required: true, spellcheck: false });
  const otherwise = choice({ error: "Fails", skip: "Is skipped", warn: "Is sent with a warning" }, rule.otherwise?.toLowerCase() ?? "error");
  const message = element("input");
  const typedMessage = holding(message, rule.message ?? "");
  openWithPreview(editing, {
    title: "Rule",
    content: [field("Written in", kind), field("Every row must satisfy", test), field("A row that does not", otherwise), field("Message", message)],
    edit: () => ({ kind: "RULE", subject: position, rule: { [kind.value]: test.value, otherwise: otherwise.value, name: rule.name ?? "", message: typedMessage() } }),
    isReady: () => test.value.trim() !== "",
    rather: () => (kind.value === "sql" ? `not (${test.value}\n)` : ""),
    headings: [],
    cells: () => [],
  });
}
