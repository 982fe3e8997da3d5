// The Rows screen: its filters, its order and its pages. They are kept after the # of the address.
import { Grid } from "./grid.js";
import { badge, call, count, element, find, findAll, latestOnly, problem, root, showCommand, value } from "./page.js";
import { act, openCell } from "./row-edits.js";

const PAGE = 100;
const PARKED = 1000;
const STATE = "row state";
const table = find("#rows").dataset.table;

let columns = [];
let ids = [];
let hasMore = false;
let total = null;
let offset = 0;

const settings = () => new URLSearchParams(location.hash.slice(1));

function query() {
  const filters = [...settings()].filter(([key]) => key.startsWith(".")).map(([key, text]) => [key.slice(1), text]);
  return { table, filters: Object.fromEntries(filters), where: settings().get("where"), changedOnly: settings().has("changed"), sort: settings().get("sort"), descending: settings().has("descending") };
}

/** @param {Record<string, string>} changes an empty value removes its setting. A filter's key is a dot and its column */
function change(changes) {
  const next = settings();
  Object.entries(changes).forEach(([key, text]) => (text ? next.set(key, text) : next.delete(key)));
  if (next.toString() !== settings().toString()) {
    // The search starts only with the next event, and a click may come first.
    setBusy(true);
    location.hash = next.toString();
  }
}

function showSettings() {
  const { filters, where, changedOnly, sort, descending } = query();
  find("#state").value = filters[STATE] ?? "";
  find("#changed").checked = changedOnly;
  findAll("#where").forEach((input) => (input.value = where ?? ""));
  findAll("[data-filter]").forEach((input) => (input.value = filters[input.dataset.filter] ?? ""));
  for (const sorter of findAll("[data-sort]")) {
    sorter.dataset.order = sorter.dataset.sort === sort ? (descending ? "descending" : "ascending") : "none";
    sorter.closest("[role=columnheader]")?.setAttribute("aria-sort", sorter.dataset.order);
  }
  find("#clear").textContent = Object.keys(filters).length > 0 ? `Clear ${count(Object.keys(filters).length + (where ? 1 : 0), "filter")}` : "Clear filters";
}

/** @param {any} column as the console describes it */
function headerOf(column) {
  const sort = () => change({ sort: column.name, descending: query().sort === column.name && !query().descending ? "1" : "" });
  const sorter = element("button", { type: "button", className: column.isOwn ? "own" : "", title: column.type, disabled: column.isMasked, "data-sort": column.name, onclick: sort }, column.name);
  const filter = element("input", { "aria-label": `Filter ${column.name}`, "data-filter": column.name, disabled: column.isMasked, onchange: () => change({ [`.${column.name}`]: filter.value }) });
  queueMicrotask(showSettings);
  // The grid would take the arrow keys and the clicks for its own.
  return element("div", { className: "heading-cell", onkeydown: (event) => event.stopPropagation(), onmousedown: (event) => event.stopPropagation() }, sorter, filter);
}

/** @type {(row: any, column: any, position: number) => HTMLElement} */
function cellOf(row, column, position) {
  const text = row.values[position];
  if (column.name === "row_id") {
    return element("a", { href: `${root}record?table=${encodeURIComponent(table)}&key=%23${row.rowId}`, tabIndex: -1 }, text, row.isAdded && " (added)");
  } else if (column.name === STATE) {
    const isParked = row.values[columns.findIndex((each) => each.name === "batch_number")] >= PARKED;
    return element("span", {}, badge(text), isParked && " parked");
  }
  const shown = value(text);
  return position in row.originals ? element("mark", { title: `As backed up: ${row.originals[position] ?? "null"}` }, shown) : shown;
}

function showPosition() {
  const last = Math.min(offset + PAGE, ids.length);
  const all = hasMore ? total : ids.length;
  const number = (n) => n.toLocaleString("en-US");
  find("#position").textContent = ids.length === 0 ? "No rows" : `Rows ${number(offset + 1)} to ${number(last)}${all === null ? "" : ` of ${number(all)}`}`;
  find("#previous").disabled = offset === 0;
  find("#next").disabled = !hasMore && last === ids.length;
}

function showSelection() {
  findAll("#selection").forEach((each) => (each.textContent = `${count(grid.selectedRows().length, "row")} selected`));
}

const grid = new Grid(find("#grid"), {
  label: `Rows of ${table}`,
  empty: "No row fits. Clear the filters to see them all.",
  onSelect: showSelection,
  onOpen: (row, column) => openCell(table, row, columns.find((each) => each.name === column.name), refresh),
});

/** Reads the rows on show again, and leaves them where they are. */
async function refresh() {
  const shown = grid.rows;
  const rows = await call("rows/page", { table, rowIds: shown.map((row) => row.rowId) });
  if (grid.rows === shown) {
    grid.rows = rows;
    grid.replaceRows((old) => rows.find((row) => row.rowId === old.rowId));
  }
}

/** @param {boolean} isBusy whether the rows on show are about to be replaced, so that nothing may start from them */
function setBusy(isBusy) {
  find("#grid").ariaBusy = String(isBusy);
  findAll("[data-action], #previous, #next").forEach((each) => (each.ariaDisabled = isBusy ? "true" : null));
}

/** @type {(work: () => any) => (event: any) => any} */
const whenReady = (work) => (event) => event.currentTarget.ariaDisabled || work();

/** Shows the page that starts at a position. For 0 with no ids, the search starts anew. */
const showPage = latestOnly(async (isLatest, start, known) => {
  const asked = query();
  setBusy(true);
  find("#position").textContent = "Looking…";
  try {
    const isFirst = columns.length === 0;
    const [described, found] = await Promise.all([
      isFirst ? call("rows/columns", { table }) : columns,
      start >= known.length ? call("rows/ids", { query: asked, offset: known.length }).catch((error) => ({ rowIds: [], hasMore: false, error })) : { rowIds: [], hasMore },
    ]);
    const all = known.concat(found.rowIds);
    const rows = await call("rows/page", { table, rowIds: all.slice(start, start + PAGE) });
    if (!isLatest()) {
      return;
    }
    [columns, ids, hasMore, offset] = [described, all, found.hasMore, start];
    find("#problem").replaceChildren(...(found.error ? [problem(found.error.message)] : []));
    const isAsBackedUp = columns.some((column) => column.isMasked);
    find("#as-backed-up").hidden = !isAsBackedUp;
    find("#changed-choice").hidden = isAsBackedUp;
    if (found.command) {
      showCommand(found.command);
    }
    await (isFirst ? grid.show(columns.map(gridColumnOf), rows) : grid.setRows(rows));
    showPosition();
    showSelection();
    if (known.length === 0) {
      countAll(asked);
    }
  } catch (error) {
    if (!isLatest()) {
      return;
    }
    findAll("#grid > .loading").forEach((each) => each.remove());
    [ids, hasMore, offset] = [[], false, 0];
    await (grid.table && grid.setRows([]));
    showPosition();
    find("#problem").replaceChildren(problem(error.message));
  } finally {
    if (isLatest()) {
      setBusy(false);
    }
  }
});

const countAll = latestOnly(async (isLatest, asked) => {
  const counted = hasMore ? await call("rows/count", { query: asked }).catch(() => null) : null;
  if (isLatest() && JSON.stringify(asked) === JSON.stringify(query())) {
    total = counted?.rows ?? null;
    showPosition();
  }
});

/** @type {(column: any, position: number) => import("./grid.js").Column} */
function gridColumnOf(column, position) {
  return {
    name: column.name,
    isNumber: /^(int|float|numeric)/.test(column.type),
    isPinned: position < 2,
    width: column.name === STATE ? 132 : undefined,
    header: () => headerOf(column),
    cell: (row) => cellOf(row, column, position),
    text: (row) => row.values[position],
  };
}

function search() {
  total = null;
  showSettings();
  showPage(0, []);
}

find("#state").onchange = (event) => change({ [`.${STATE}`]: event.target.value });
find("#changed").onchange = (event) => change({ changed: event.target.checked ? "1" : "" });
findAll("#where").forEach((input) => (input.onchange = () => change({ where: input.value.trim() })));
find("#clear").onclick = () => (location.hash ? (location.hash = "") : search());
find("#previous").onclick = whenReady(() => showPage(offset - PAGE, ids));
find("#next").onclick = whenReady(() => showPage(offset + PAGE, ids));
for (const action of findAll("[data-action]")) {
  action.onclick = whenReady(() => act(action.dataset.action, { query: query(), shown: grid.rows, selected: grid.selectedRows(), column: grid.selectedColumn(), columns, refresh }));
}
find("#to-rows").onclick = () => find(".tabulator-tableholder")?.focus();
find("#grid").addEventListener("keydown", (event) => event.key === "Escape" && (find("[data-action]") ?? find("#state")).focus(), { capture: true });
addEventListener("hashchange", search);
search();
