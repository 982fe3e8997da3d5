// The Mapping screen: both sides' columns, what the first rows would send, and the suggestions.
import { attempt } from "./dialog.js";
import { inWords, openField, openRule } from "./mapping-forms.js";
import { applyFinders, badge, button, call, count, element, find, latestOnly, loading, problem, startCommand, table as tableOf, toast, value } from "./page.js";

const table = find("#mapping").dataset.table;

const FILLINGS = { GENERATED: "Made by the destination", DEFAULT: "Its default", EMPTY: "Left empty" };
const USES = { SENT: ["sent", "good"], IN_FIELD: ["in a field", "good"], REPLACED: ["replaced", "skipped"], OMITTED: ["omitted", "skipped"], LEFT_BEHIND: ["not sent", "skipped"], UNPLACED: ["unplaced", "bad"] };

let mapping;
let preview = { rows: [], problem: null };
let previewed = 0;
let proposals = [];

/** What the dialogs need. An edit that names no version is of the file that is on show. */
const editing = {
  table,
  sources: () => mapping.sources.map((source) => source.name),
  version: () => mapping.version,
  preview: (edit, where = find("#where").value) => call("mapping/preview", { table, edit: edit && { table, ...edit }, where }),
  async save(edit) {
    try {
      mapping = await call("mapping/save", { table, version: mapping.version, ...edit });
    } catch (error) {
      await load();
      throw error;
    }
    toast("Saved in layover.yml.");
    show();
    loadPreview();
  },
};

/** @param {any} target */
function fillingOf(target) {
  if (target.filling === "MISSING") {
    return badge("needs a value", "bad");
  } else if (target.filling in FILLINGS) {
    return element("span", { className: "quiet" }, FILLINGS[target.filling]);
  }
  const remark = { NAMESAKE: " by its name", INHERITED: " from the definition" }[target.filling];
  return [element("code", { className: "value" }, target.field ? inWords(target.field) : "computed"), remark && element("span", { className: "quiet" }, remark)];
}

/** @param {any} target */
function proposalFor(target) {
  const proposal = proposals.find((each) => each.column === target.name);
  const isNew = proposal && JSON.stringify(proposal.field) !== JSON.stringify(target.field);
  const use = () => openField(editing, target, proposal.field);
  return isNew
    ? element("p", {}, badge(proposal.confidence.toLowerCase(), ""), " ", element("code", {}, inWords(proposal.field)), element("span", { className: "quiet" }, ` ${proposal.reason} `), button("Use", use, { "aria-label": `Use the suggestion for ${target.name}` }))
    : null;
}

/** @param {any} target */
function targetRow(target) {
  const name = [target.name, element("small", {}, target.type, target.isRequired && ", required")];
  const edit = button("Edit", () => openField(editing, target, target.field), { "aria-label": `Edit ${target.name}` });
  const sent = (side) => element("span", { "data-sent": target.name, "data-side": side });
  return { name: target.name, cells: [name, [fillingOf(target), proposalFor(target)].flat(), sent("from"), sent("to"), edit] };
}

/** @param {any} source */
function sourceRow(source) {
  const toggle = (text, kind) => button(text, () => attempt(() => editing.save({ kind, subject: source.name })), { "aria-label": `${text} ${source.name}` });
  const action = source.use === "OMITTED" ? toggle("Include", "UNOMIT") : toggle("Omit", "OMIT");
  const [word, tone] = USES[source.use];
  return { name: source.name, cells: [[source.name, element("small", {}, source.type)], mapping.to && [badge(word, tone), source.isRead && source.use !== "IN_FIELD" && element("small", {}, "and in a field")], mapping.to && action] };
}

/** @type {(rule: Record<string, string>, position: number) => any} */
function ruleRow(rule, position) {
  const actions = [
    button("Edit", () => openRule(editing, position, rule), { "aria-label": `Edit rule ${position + 1}` }),
    button("Remove", () => attempt(() => editing.save({ kind: "RULE", subject: position })), { "aria-label": `Remove rule ${position + 1}` }),
  ];
  return { cells: [element("code", { className: "value" }, rule.sql ?? rule.check), rule.otherwise ?? "error", rule.message ?? rule.name, element("span", { className: "actions" }, actions)] };
}

function show() {
  const focused = document.activeElement.ariaLabel?.replace(/^(Omit|Include) /, "");
  find("#to").value = mapping.to ?? "";
  find("#set-to").hidden = true;
  find("#choices").replaceChildren(...mapping.choices.map((name) => element("option", { value: name })));
  find("#sources").replaceChildren(tableOf(["Column", "Use", ""], mapping.sources.map(sourceRow)));
  find("#targets").replaceChildren(mapping.to ? tableOf(["Column", "Gets", "Staged value", "Would send", ""], mapping.targets.map(targetRow)) : element("p", { className: "quiet" }, "Choose a table under \"Goes to\", or press Suggest."));
  find("#rules").replaceChildren(
    mapping.rules.length > 0 ? tableOf(["Every row must satisfy", "Otherwise", "Message", ""], mapping.rules.map(ruleRow)) : element("p", { className: "quiet" }, "This table has no rule. A rule fails, skips or warns of the rows that break it."),
  );
  applyFinders();
  showPreview();
  [...document.querySelectorAll("button")].find((each) => focused && each.ariaLabel?.replace(/^(Omit|Include) /, "") === focused)?.focus();
}

function showPreview() {
  const row = preview.rows[previewed];
  const cells = new Map(row?.fields.map((cell) => [cell.field, cell]));
  for (const place of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-sent]"))) {
    const cell = cells.get(place.dataset.sent);
    const sent = () => (cell.remark ? [element("span", { className: "quiet" }, cell.remark)] : [value(cell.value)]);
    place.replaceChildren(...(!cell ? [] : place.dataset.side === "to" ? sent() : Object.values(cell.source).flatMap((text, i) => [i ? ", " : "", value(text)])));
  }
  const next = () => {
    previewed = (previewed + 1) % preview.rows.length;
    showPreview();
    find("#previewed button").focus();
  };
  const outcome = row && [`Row ${row.row_id}`, badge(row.outcome, /fail|block/.test(row.outcome) ? "bad" : "good"), row.message ?? row.warnings.join(" "), button("Next row", next)];
  find("#previewed").replaceChildren(...(outcome ?? []));
  const text = mapping.problem ?? preview.problem;
  find("#problem").replaceChildren(...(text ? [element("div", { className: "notice blocked brief", tabIndex: 0, role: "group", "aria-label": "What is left to do" }, value(text))] : []));
}

const loadPreview = latestOnly(async (isLatest) => {
  find("#previewed").replaceChildren(...(mapping.to ? [loading("Previewing…")] : []));
  const found = mapping.to ? await editing.preview(null).catch((error) => ({ rows: [], problem: error.message })) : { rows: [] };
  if (isLatest()) {
    preview = found;
    previewed = Math.min(previewed, Math.max(0, preview.rows.length - 1));
    showPreview();
  }
});

async function load() {
  try {
    mapping = await call("mapping/read", { table });
    show();
    loadPreview();
  } catch (error) {
    find("#sources").replaceChildren();
    find("#problem").replaceChildren(problem(error.message, " ", button("Try again", load)));
  }
}

async function suggest() {
  const place = find("#suggestions");
  place.replaceChildren(loading("Comparing the names and values of both sides…"));
  try {
    const found = await call("mapping/suggest", { table });
    proposals = found.fields;
    show();
    const accept = (text, ...options) => button(text, () => attempt(() => startCommand(["suggest", table, "--accept", ...options])));
    const open = mapping.targets.filter(proposalFor).length;
    const lines = [
      found.to ? `It goes to ${found.to}: ${found.reason}.` : `No table is proposed: ${found.reason}.`,
      ...found.references.map((each) => `${each.columns.join(", ")} may refer to ${each.table}: ${each.reason}.`),
      mapping.to && (open > 0 ? `${count(open, "suggestion")} ${open === 1 ? "stands" : "stand"} beside the columns below.` : "Nothing new is proposed for its columns."),
    ];
    const pair = () => attempt(() => editing.save({ kind: "TO", subject: found.to }).then(suggest));
    const buttons = mapping.to ? [accept("Accept the sure ones"), accept("Accept the likely ones too", "--likely")] : [found.to !== "" && button(`Send it to ${found.to}`, pair)];
    place.replaceChildren(element("div", { className: "notice step", role: "status" }, element("p", {}, lines.filter(Boolean).join(" ")), buttons));
  } catch (error) {
    place.replaceChildren(problem(error.message));
  }
}

find("#to").oninput = () => (find("#set-to").hidden = false);
find("#goes-to").onsubmit = (event) => {
  event.preventDefault();
  attempt(() => editing.save({ kind: "TO", subject: find("#to").value }));
};
find("#where").onchange = () => loadPreview();
find("#suggest").onclick = suggest;
find("#add-rule").onclick = () => openRule(editing, mapping.rules.length, { sql: "" });
load();
