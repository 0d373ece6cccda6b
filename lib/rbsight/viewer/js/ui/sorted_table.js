/**
 * @import { Changes, Child } from "../types.js"
 * @import { App } from "../app/app.js"
 * @import { Column } from "./table.js"
 */
import { Latest } from "../data/memo.js";
import { fill, h, set } from "./dom.js";
import { Table } from "./table.js";

/**
 * `rows` is asked again only when the filters or the search change.
 * @template T
 * @typedef {object} Listing
 * @property {string} key names the table in the state
 * @property {string} noun
 * @property {string} sort the column to sort by at first
 * @property {() => Column<T>[]} columns
 * @property {() => T[]} rows
 * @property {number | null} [limit]
 * @property {(row: T) => boolean} isSelected
 * @property {(row: T) => Changes} select
 * @property {(row: T) => Changes} open
 * @property {(rows: T[]) => Child} caption
 * @property {boolean} [searchesRows] whether the search is of more than methods
 * @property {(row: T) => Child} [detail] for a panel beside the table
 */

/** A view that is one table, sorted by any column. @template T */
export class SortedTable {
  /** @type {Latest<T[]>} */
  #sorted = new Latest();
  #caption = h(".bar");
  #panel = h("aside.panel");

  /** @param {App} app @param {Listing<T>} listing */
  constructor(app, listing) {
    this.app = app;
    this.listing = listing;
    this.searchesRows = listing.searchesRows;
    /** @type {Table<T>} */
    this.table = new Table(listing.noun, {
      select: (row, byKey) => app.go(listing.select(row), { step: byKey }),
      open: (row) => app.go({ ...listing.select(row), ...listing.open(row) }),
    });
    this.element = h(".view", this.#caption, h(".split.paneled", this.table.element, listing.detail && this.#panel));
  }

  update() {
    const { app, listing, table } = this;
    const columns = listing.columns();
    const stateKey = `sort.${listing.key}`;
    const order = app.state[stateKey] ?? listing.sort;
    const reversed = order.startsWith("-");
    const sorter = columns.find(({ key }) => key === order.replace("-", "")) ?? columns[0];
    const rows = this.#sorted.get([app.slice, app.search, order], () => {
      table.element.scrollTop = 0;
      return this.#sort(sorter, reversed);
    });
    const selected = rows.findIndex(listing.isSelected);
    const ascending = (rows.length > 0 && typeof sorter.value?.(rows[0]) === "string") !== reversed;
    fill(this.#caption, listing.caption(rows));
    if (rows.length) fill(this.#panel, listing.detail?.(rows[Math.max(selected, 0)]));
    this.#panel.hidden = !rows.length;
    table.show(columns, rows, selected, {
      empty: `No ${listing.noun} ${app.search.active ? "match the search" : "are left by the filters"}.`,
      heading: (column) => {
        if (!column.value) return h("span", column.title);
        const sorts = column.key === sorter.key;
        const link = app.link({ [stateKey]: sorts && !reversed ? `-${column.key}` : column.key }, column.title);
        return set(h("span", link), { "aria-sort": sorts && (ascending ? "ascending" : "descending") });
      },
    });
  }

  /** @param {string} key */
  press(key) {
    return this.table.press(key);
  }

  /** Numbers go from the greatest, and texts from A. @param {Column<T>} column @param {boolean} reversed */
  #sort(column, reversed) {
    const { compare } = new Intl.Collator("en", { numeric: true });
    const keyed = this.listing.rows().map((row) => ({ row, value: column.value?.(row) ?? 0 }));
    keyed.sort(
      ({ value: a }, { value: b }) =>
        (typeof a === "string" ? compare(a, `${b}`) : Number(b) - a) * (reversed ? -1 : 1),
    );
    return keyed.slice(0, this.listing.limit ?? keyed.length).map(({ row }) => row);
  }
}
