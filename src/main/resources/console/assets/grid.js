// A grid of texts, on Tabulator. It shows a wide table some columns at a time, and is worked like a spreadsheet.
import { button, element, find, findAll } from "./page.js";

const COLUMNS_AT_A_TIME = 40;

/**
 * @typedef {object} Column
 * @property {string} name
 * @property {boolean} [isNumber]
 * @property {boolean} [isPinned] whether it shows whichever other columns do
 * @property {number} [width] in pixels; by default to fit its texts
 * @property {() => HTMLElement} [header]
 * @property {(row: any) => HTMLElement} cell
 * @property {(row: any) => string | null} text what a copy has
 */

/** @type {(content: HTMLElement) => HTMLElement} */
function onOneLine(content) {
  [content, ...findAll(".value", content)].filter((each) => each.matches(".value")).forEach((each) => (each.textContent = each.textContent.replace(/\r\n|[\r\n]/g, " ↵ ")));
  return content;
}

export class Grid {
  /**
   * @param {HTMLElement} host
   * @param {{label: string, empty: string, onOpen?: (row: any, column: any) => void, onSelect?: () => void}} options
   */
  constructor(host, options) {
    this.host = host;
    this.options = options;
    /** @type {Column[]} */
    this.columns = [];
    this.rows = [];
    this.first = 0;
    this.finder = element("input", { type: "search", placeholder: "Part of a name", oninput: () => this.turnTo(0) });
    this.shownColumns = element("span", { role: "status" });
    this.earlier = button("Earlier columns", () => this.turnTo(this.first - COLUMNS_AT_A_TIME));
    this.later = button("Later columns", () => this.turnTo(this.first + COLUMNS_AT_A_TIME));
    this.toolbar = element("div", { className: "toolbar" }, element("label", { className: "inline" }, "Find a column", this.finder), this.earlier, this.later, this.shownColumns);
    this.area = element("div", { className: "grid" });
    host.addEventListener("keydown", (event) => /** @type {Element} */ (event.target).closest(".tabulator-tableholder") && this.press(event), { capture: true });
  }

  /**
   * @param {Column[]} columns
   * @param {any[]} rows
   */
  async show(columns, rows) {
    this.columns = columns;
    this.rows = rows;
    this.toolbar.hidden = columns.length <= COLUMNS_AT_A_TIME + 2;
    this.host.replaceChildren(this.toolbar, this.area);
    await this.turnTo(0);
  }

  /** @param {any[]} rows */
  async setRows(rows) {
    this.rows = rows;
    await this.table.setData(rows.map((row) => ({ row })));
  }

  /** @param {(row: any) => any} newer gives the row that takes a shown one's place, if there is one */
  replaceRows(newer) {
    for (const line of this.table.getRows()) {
      const row = newer(line.getData().row);
      if (row) {
        line.update({ row });
        line.getCells().forEach((cell) => cell.getElement().replaceChildren(onOneLine(this.columnOf(cell).cell(row))));
      }
    }
  }

  /** @returns {any[]} */
  selectedRows() {
    return [...new Set(this.rows.length === 0 ? [] : this.table.getRanges().flatMap((range) => range.getRows().map((line) => line.getData().row)))];
  }

  /** @returns {string | undefined} the name of the first column that is selected */
  selectedColumn() {
    const [column] = this.rows.length === 0 ? [] : this.table.getRanges()[0].getColumns();
    return column && this.columnOf(column).name;
  }

  /** @param {any} cell Tabulator's cell or column */
  columnOf(cell) {
    return this.columns[Number(cell.getField().slice(1))];
  }

  /** @param {number} first the position of the first column to show, among those that are found and not pinned */
  async turnTo(first) {
    const wanted = this.toolbar.hidden ? "" : this.finder.value.trim().toLowerCase();
    const found = this.columns.filter((column) => !column.isPinned && column.name.toLowerCase().includes(wanted));
    const some = this.toolbar.hidden ? found : found.slice(first, first + COLUMNS_AT_A_TIME);
    this.first = first;
    this.earlier.disabled = first === 0;
    this.later.disabled = first + some.length >= found.length;
    this.shownColumns.textContent = some.length === 0 ? "No column has that in its name." : `Columns ${first + 1} to ${first + some.length} of ${found.length}`;
    await this.build([...this.columns.filter((column) => column.isPinned), ...some]);
  }

  /** @param {Column[]} columns */
  async build(columns) {
    this.table?.destroy();
    const table = new Tabulator(this.area, {
      data: this.rows.map((row) => ({ row })),
      columns: columns.map((column) => this.definitionOf(column)),
      height: "100%",
      rowHeight: 28,
      renderVerticalBuffer: 140,
      placeholder: element("p", { className: "quiet" }, this.options.empty),
      selectableRange: true,
      selectableRangeAutoFocus: false,
      keybindings: { navNext: false, navPrev: false },
    });
    this.table = table;
    table.on("cellDblClick", (_event, cell) => this.open(cell));
    table.on("rangeChanged", () => this.options.onSelect?.());
    table.on("renderComplete", () => this.describe());
    await new Promise((resolve) => table.on("tableBuilt", resolve));
    this.options.onSelect?.();
    this.describe();
  }

  /**
   * Tabulator would read a title as markup, and a field's dots as a path, so it gets neither from a name.
   * @param {Column} column
   */
  definitionOf(column) {
    const longest = Math.max(column.name.length + 3, ...this.rows.slice(0, 100).map((row) => column.text(row)?.length ?? 4));
    return {
      field: `c${this.columns.indexOf(column)}`,
      title: "",
      titleFormatter: () => column.header?.() ?? element("span", {}, column.name),
      formatter: (cell) => onOneLine(column.cell(cell.getData().row)),
      hozAlign: column.isNumber ? "right" : "left",
      headerSort: false,
      width: column.width ?? Math.min(320, Math.max(92, 24 + 7.4 * longest)),
    };
  }

  /** Tabulator's own roles leave its rows without the parents that a screen reader needs. */
  describe() {
    this.area.setAttribute("aria-label", this.options.label);
    findAll(".tabulator-header-contents, .tabulator-table", this.area).forEach((each) => each.setAttribute("role", "presentation"));
    find(".tabulator-tableholder", this.area)?.setAttribute("role", "rowgroup");
    find(".tabulator-placeholder", this.area)?.setAttribute("role", "row");
    find(".tabulator-placeholder > *", this.area)?.setAttribute("role", "gridcell");
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const cells = this.rows.length === 0 ? [] : this.table.getRanges().at(-1).getStructuredCells();
    if (event.key === "Enter") {
      // Tabulator would start an editor of its own.
      event.stopPropagation();
      event.preventDefault();
      cells.slice(0, 1).forEach(([cell]) => this.open(cell));
    } else if (event.key === "c" && (event.ctrlKey || event.metaKey)) {
      // A spreadsheet would run a text that starts as a formula does.
      const plain = (text) => (/^[=@]|^[+-](?![\d.]+$)/.test(text) ? `'${text}` : text);
      const quoted = (text) => (/["\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
      navigator.clipboard.writeText(cells.map((line) => line.map((cell) => quoted(plain(this.columnOf(cell).text(cell.getData().row) ?? ""))).join("\t")).join("\n"));
    }
  }

  /** @param {any} cell Tabulator's */
  open(cell) {
    this.options.onOpen?.(cell.getData().row, this.columnOf(cell));
  }
}
