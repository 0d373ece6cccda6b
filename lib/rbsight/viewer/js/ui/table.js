/** @import { Child } from "../types.js" */
import { sumOf } from "../data/memo.js";
import { fill, h, set } from "./dom.js";

/**
 * @template T
 * @typedef {object} Column
 * @property {string} key
 * @property {string} title
 * @property {(row: T) => Child} cell
 * @property {(row: T) => number | string} [value] to sort by
 * @property {string} [width] a CSS grid track; a column without one is numeric
 * @property {boolean} [numeric]
 * @property {string} [hint]
 */

const ROW_HEIGHT = 26;
const NUMBER_WIDTH = "92px";
const ROW_PADDING = 16;

/** @param {{ width?: string }[]} columns */
const leastWidth = (columns) => sumOf(columns, ({ width = NUMBER_WIDTH }) => Number(/\d+/.exec(width))) + ROW_PADDING;

/**
 * Where room is short, the bars go. Then the names follow the first figure, and the rest is a scroll away.
 * @template T @param {Column<T>[]} all @param {number} room
 */
function fitted(all, room) {
  if (leastWidth(all) <= room) return all;
  const columns = all.filter(({ title }) => title);
  const name = columns.find(({ width }) => width?.includes("fr"));
  if (leastWidth(columns) <= room || !name) return columns;
  const [first, ...rest] = columns.filter((column) => column !== name);
  const width = `minmax(${Math.min(room - leastWidth([first]), 320)}px, 3fr)`;
  const names = { ...name, width };
  return name === columns[0] ? [names, first, ...rest] : [first, names, ...rest];
}

/** @param {{ width?: string, numeric?: boolean }} column */
const classOf = ({ width, numeric = !width }) => (numeric ? "cell number" : "cell");

/** A table of any length: only the rows in sight exist. @template T */
export class Table {
  /** @type {T[]} */
  rows = [];
  /** @type {Column<T>[]} */
  columns = [];
  selected = -1;
  /** The indexes of the rows in sight. */
  sight = { from: 0, to: 0 };
  #head = set(h(".row.head"), { role: "row" });
  #body = set(h(".rows"), { role: "rowgroup" });
  #hooks;
  #emptyText = "";
  #staying = false;

  /**
   * @param {string} label
   * @param {{ select(row: T, byKey: boolean): void, open?(row: T): void, beforeDraw?(): void,
   *   attributes?(row: T): Record<string, string | number | boolean> }} hooks
   */
  constructor(label, hooks, role = "grid") {
    this.#hooks = hooks;
    this.element = set(h(".table", this.#head, this.#body), {
      role,
      "aria-label": label,
      tabindex: 0,
      onscroll: () => this.#draw(),
    });
    this.#body.addEventListener("click", (event) => this.#click(event));
  }

  /**
   * @param {Column<T>[]} all @param {T[]} rows @param {number} selected
   * @param {{ empty: string, heading?(column: Column<T>): HTMLElement }} looks
   */
  show(all, rows, selected, { empty, heading = (column) => h("span", column.title) }) {
    const columns = fitted(all, this.element.clientWidth);
    const moved = selected !== this.selected;
    const reordered = rows !== this.rows;
    Object.assign(this, { columns, rows, selected });
    this.#emptyText = empty;
    set(this.element, {
      "--columns": columns.map(({ width }) => width ?? NUMBER_WIDTH).join(" "),
      "--least": `${leastWidth(columns)}px`,
      "aria-rowcount": rows.length + 1,
    });
    fill(
      this.#head,
      columns.map((column) =>
        set(heading(column), { role: "columnheader", class: classOf(column), title: column.hint ?? false }),
      ),
    );
    this.#body.style.height = `${Math.max(rows.length, 4) * ROW_HEIGHT}px`;
    if (selected >= 0 && (moved || reordered) && !this.#staying) this.#reveal(selected);
    this.#staying = false;
    this.#draw();
  }

  /** The next rows are shown where the user is looking, wherever the selection goes. */
  keepPlace() {
    this.#staying = true;
  }

  /** @param {string} key */
  press(key) {
    const page = Math.max(Math.floor(this.element.clientHeight / ROW_HEIGHT) - 2, 1);
    const all = this.rows.length;
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: all, Home: -all }[key];
    if (step && all) this.#hooks.select(this.rows[Math.min(Math.max(this.selected + step, 0), all - 1)], true);
    else if (key === "Enter" && this.selected >= 0) this.#hooks.open?.(this.rows[this.selected]);
    else return false;
    return true;
  }

  /** The first click redraws the rows, so there is no element left for a dblclick event. @param {MouseEvent} event */
  #click(event) {
    if (/** @type {Element} */ (event.target).closest("a, button")) return;
    const row = this.rows[Math.floor((event.clientY - this.#body.getBoundingClientRect().top) / ROW_HEIGHT)];
    if (row === undefined) return;
    if (event.detail === 2) this.#hooks.open?.(row);
    else this.#hooks.select(row, false);
  }

  /** A row nearby is scrolled to the edge, and a distant one to the middle. @param {number} index */
  #reveal(index) {
    const { scrollTop } = this.element;
    const room = this.element.clientHeight - this.#head.offsetHeight - ROW_HEIGHT;
    const top = index * ROW_HEIGHT;
    const nearest = Math.min(Math.max(scrollTop, top - room), top);
    this.element.scrollTop = Math.abs(nearest - scrollTop) > ROW_HEIGHT * 2 ? top - room / 2 : nearest;
  }

  #draw() {
    const from = Math.floor(this.element.scrollTop / ROW_HEIGHT);
    this.sight = { from, to: Math.min(from + Math.ceil(this.element.clientHeight / ROW_HEIGHT) + 1, this.rows.length) };
    this.#hooks.beforeDraw?.();
    const rows = this.rows.slice(from, this.sight.to).map((row, offset) =>
      set(
        h(
          ".row",
          this.columns.map((column) => set(h("", column.cell(row)), { role: "gridcell", class: classOf(column) })),
        ),
        {
          role: "row",
          "aria-rowindex": from + offset + 2,
          "aria-selected": from + offset === this.selected,
          "--top": `${(from + offset) * ROW_HEIGHT}px`,
          ...this.#hooks.attributes?.(row),
        },
      ),
    );
    fill(this.#body, this.rows.length ? rows : h("p.empty", this.#emptyText));
    // The arrows and Enter reach them, and a scroll would take the focus away with its row.
    for (const link of this.#body.querySelectorAll("a")) link.tabIndex = -1;
  }
}
