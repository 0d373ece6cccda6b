/** @import { App } from "../app/app.js" @import { Column } from "../ui/table.js" */
import { grouped, sumOf } from "../data/memo.js";
import { h, set } from "../ui/dom.js";
import { nameParts, shareCell } from "../ui/parts.js";
import { SortedTable } from "../ui/sorted_table.js";
import { amountName, amountText, plural } from "../ui/units.js";

/** @typedef {{ name: string, sums: number[] }} ClassRow */

/** @param {App} app @returns {ClassRow[]} */
function classRows({
  slice,
  search,
  model: {
    rows: { amounts, contexts },
  },
}) {
  return Array.from(
    grouped(contexts.keys(), (id) => contexts[id].className ?? "(none)"),
    ([name, ids]) => ({ name, sums: amounts.map((amount) => sumOf(ids, (id) => slice.byContext(amount)[id])) }),
  ).filter(({ name, sums }) => sums.some((sum) => sum > 0) && search.admits(name));
}

/** @param {App} app @param {string} amount @param {number} index @returns {Column<ClassRow>[]} */
function classColumns(app, amount, index) {
  const whole = app.slice.sum(amount);
  return [
    {
      key: amount,
      title: amountName(amount),
      width: "136px",
      numeric: true,
      value: ({ sums }) => sums[index],
      cell: ({ sums }) => (sums[index] ? amountText(sums[index], app.model.rows.units[amount]) : "–"),
    },
    { key: `${amount}%`, title: "", width: "112px", cell: ({ sums }) => shareCell(sums[index], whole) },
  ];
}

/** @param {App} app */
const shownFirst = ({ slice, model }) => [...new Set([slice.amount, ...model.rows.amounts])];

/** A memory profile by the class of its objects. @param {App} app */
export function classesView(app) {
  return new SortedTable(app, {
    key: "classes",
    noun: "classes",
    searchesRows: true,
    get sort() {
      return app.slice.amount;
    },
    columns: () => [
      {
        key: "name",
        title: "Class",
        width: "minmax(200px, 1fr)",
        value: ({ name }) => name,
        cell: ({ name }) =>
          set(app.link({ class: name, view: "flame", invert: 1 }, h("span.method", nameParts(name))), { title: name }),
      },
      ...shownFirst(app).flatMap((amount) => classColumns(app, amount, app.model.rows.amounts.indexOf(amount))),
    ],
    rows: () => classRows(app),
    isSelected: ({ name }) => name === app.state.row,
    select: ({ name }) => ({ row: name }),
    open: ({ name }) => ({ class: name, view: "flame", invert: 1 }),
    caption: (rows) => [
      h("b", plural(rows.length, "class", "classes")),
      h("span.hint", "Click a class to see where its objects were made."),
    ],
  });
}
