// The screen that makes a project: a test of each connection, the tables, and init.
import { applyFinders, call, count, element, find, findAll, loading, problem, root, showCommand, typed } from "./page.js";

/** @type {(side: string, name: string) => string} */
const typedIn = (side, name) => find(`#${side} [name=${name}]`).value;

/**
 * Returns a side's URL with its password, or null if it has none.
 * @param {string} side
 * @param {string} [password] what stands in the password's place
 */
function urlOf(side, password = encodeURIComponent(typedIn(side, "password"))) {
  const url = typedIn(side, "url").trim();
  const parts = /^([\w+]+:\/\/[^/:]+)(@[^@]*)$/.exec(url);
  if (typedIn(side, "password") && !parts) {
    throw new Error(`Put the user in the ${side}'s URL, as in postgresql://USER@HOST/DATABASE. A jdbc: URL takes its password in its own options.`);
  }
  return typedIn(side, "password") ? `${parts[1]}:${password}${parts[2]}` : url || null;
}

const paths = () => typedIn("source", "paths").split(",").map((path) => path.trim()).filter(Boolean);

/** Returns the tables to take, or none for all. */
function chosenTables() {
  const boxes = findAll("#tables input");
  return boxes.every((box) => box.checked) ? paths() : boxes.filter((box) => box.checked).map((box) => box.value);
}

const options = () => ({ driver: typedIn("source", "driver") || null, encoding: typedIn("source", "encoding") || null });

function showInit() {
  // A password that is typed into the URL is not repeated.
  const shown = (side) => urlOf(side, `\${${side.toUpperCase()}_PASSWORD}`)?.replace(/(:\/\/[^/:]*:)(?!\$\{).*@/, "$1***@").replace(/((?:password|pwd|token|secret|key)=)[^;&]*/gi, "$1***");
  try {
    const given = { source: shown("source"), destination: shown("destination"), ...options(), table: chosenTables().join(",") };
    showCommand(typed(["init", ...Object.entries(given).flatMap(([option, text]) => (text ? [`--${option}`, text] : []))]));
  } catch {
    showCommand(typed(["init"]));
  }
}

/** @param {string} side */
async function tryConnection(side) {
  const outcome = find(`#${side} .outcome`);
  outcome.replaceChildren(loading("Connecting…"));
  try {
    const tables = await call("setup/try", { [side]: urlOf(side), ...options(), tables: side === "source" ? paths() : [] });
    const words = tables.length > 0 || side === "source" ? `Connected. It has ${count(tables.length, "table")}.` : "It lists no tables. A database's can be created by the restore; an API is first called by the check.";
    outcome.replaceChildren(element("p", { className: "notice good" }, words));
    if (side === "source") {
      const box = (name) => element("label", { className: "check", "data-name": name }, element("input", { type: "checkbox", value: name, checked: true }), name);
      find("#tables").replaceChildren(...tables.map(box));
      find("#choosing").hidden = false;
      applyFinders();
    }
  } catch (error) {
    outcome.replaceChildren(problem(error.message));
  }
}

async function create() {
  const result = find("#result");
  result.replaceChildren(loading("Reading both catalogues…"));
  try {
    if (!urlOf("source") || (find("#tables input") && !find("#tables :checked"))) {
      throw new Error("Name the source, and take at least one of its tables.");
    }
    const made = await call("setup/create", { source: urlOf("source"), destination: urlOf("destination"), ...options(), tables: chosenTables() });
    const paired = urlOf("destination") ? `, of which ${made.tables.length - made.unpaired.length} paired with the destination's` : "";
    const onward = element("a", { className: "button primary", href: root }, "Go to the overview");
    find("#setup").remove();
    result.replaceChildren(
      element("section", { className: "notice good" }, element("h2", {}, "The project is written"), element("p", {}, `layover.yml has ${count(made.tables.length, "table")}${paired}.`),
        element("ul", {}, made.notes.map((note) => element("li", {}, note))), element("p", {}, "Back up next. The Mapping screen can then settle the tables and columns that are not paired."), element("p", { className: "actions" }, onward)),
    );
    onward.focus();
  } catch (error) {
    result.replaceChildren(problem(error.message));
    result.scrollIntoView();
  }
}

findAll("[data-tries]").forEach((each) => (each.onclick = () => tryConnection(each.dataset.tries)));
for (const each of findAll("[data-ticks]")) {
  each.onclick = () => {
    findAll("#tables label:not([hidden]) input").forEach((box) => (box.checked = each.dataset.ticks === "true"));
    showInit();
  };
}
find("#setup").oninput = showInit;
// The tables on show are those of the source as it was tested.
const untested = [...find("#tables").childNodes];
find("#source").oninput = () => {
  find("#tables").replaceChildren(...untested);
  find("#source .outcome").replaceChildren();
  find("#choosing").hidden = true;
};
find("#setup").onsubmit = (event) => {
  event.preventDefault();
  create();
};
