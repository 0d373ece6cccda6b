/** @import { App } from "../app/app.js" @import { Column } from "../ui/table.js" */
import { h } from "../ui/dom.js";
import { methodName, placeOfMethod, shareCell } from "../ui/parts.js";
import { SortedTable } from "../ui/sorted_table.js";
import { callsText, plural } from "../ui/units.js";

/**
 * An amount and its share, for rows that index `values`.
 * @param {App} app @param {string} key @param {string} title @param {Float64Array} values @param {string} hint
 * @returns {Column<number>[]}
 */
export function amountColumns(app, key, title, values, hint) {
  return [
    { key, title, hint, value: (row) => values[row], cell: (row) => (values[row] ? app.amount(values[row]) : "–") },
    { key: `${key}%`, title: "", width: "112px", cell: (row) => shareCell(values[row], app.slice.whole) },
  ];
}

/** @param {Float64Array} calls @returns {Column<number>} */
export const callsColumn = (calls) => ({
  key: "calls",
  title: "Calls",
  value: (row) => calls[row],
  cell: (row) => callsText(calls[row]),
});

/** @param {App} app @returns {Column<number>} */
function perCallColumn(app) {
  const [total, calls] = [app.slice.totalByFunction(), app.slice.ownByFunction("calls")];
  const value = (/** @type {number} */ fn) => calls[fn] && Math.round(total[fn] / calls[fn]);
  const cell = (/** @type {number} */ fn) => (value(fn) ? app.amount(value(fn)) : "–");
  return { key: "each", title: "Per call", hint: "The total for each call", value, cell };
}

/** @param {App} app @returns {Column<number>[]} */
function methodColumns(app) {
  const { slice, model } = app;
  /** @param {boolean} wanted @param {string} key @param {string} title @param {string} metric @param {string} hint */
  const extra = (wanted, key, title, metric, hint) =>
    wanted ? [amountColumns(app, key, title, slice.ownByFunction(metric), hint)[0]] : [];
  const matters = (/** @type {string} */ metric) => slice.has(metric) && slice.sum(metric) * 200 > slice.whole;
  return [
    ...amountColumns(app, "self", "Self", slice.selfByFunction(), "In the method itself"),
    ...amountColumns(app, "total", "Total", slice.totalByFunction(), "With all that it calls; recursion counts once"),
    ...extra(
      slice.has("gvl_wait") || slice.has("cpu_wait") || slice.has("blocked"),
      "running",
      "Running",
      "working",
      "Self time without waiting",
    ),
    ...extra(slice.has("jit"), "jit", "JIT", "jit", "Self time in JIT code"),
    ...extra(matters("wait"), "wait", "Wait", "wait", "Waiting for other threads"),
    ...extra(matters("suspended"), "suspended", "Suspended", "suspended", "While its fiber was suspended"),
    ...(slice.has("calls") ? [callsColumn(slice.ownByFunction("calls"))] : []),
    ...(slice.has("calls") && slice.amount === "time" ? [perCallColumn(app)] : []),
    {
      key: "name",
      title: "Method",
      width: "minmax(240px, 3fr)",
      value: (fn) => model.functions.name[fn],
      cell: (fn) => methodName(app, fn),
    },
    {
      key: "file",
      title: "Location",
      width: "minmax(120px, 2fr)",
      value: (fn) => model.placeOf(fn),
      cell: (fn) => placeOfMethod(app, fn),
    },
  ];
}

/** @param {App} app */
function methodRows({ slice, search, model }) {
  const total = slice.totalByFunction();
  const calls = slice.has("calls") ? slice.ownByFunction("calls") : total;
  const least = (slice.whole * model.rows.minPercent) / 100;
  return Array.from(total.keys())
    .filter((fn) => (total[fn] || calls[fn]) && total[fn] >= least && (!search.active || search.hits[fn]))
    .sort((a, b) => total[b] - total[a]);
}

/** @param {App} app */
export function methodsView(app) {
  const { sort, limit, minPercent } = app.model.rows;
  return new SortedTable(app, {
    key: "methods",
    noun: "methods",
    sort,
    limit,
    columns: () => methodColumns(app),
    rows: () => methodRows(app),
    isSelected: (fn) => fn === app.fn,
    select: (fn) => ({ fn }),
    open: () => ({ view: "graph" }),
    caption: (rows) => [
      h("b", plural(rows.length, "method")),
      h(
        "span.hint",
        limit || minPercent
          ? "The report was written with --limit or --min-percent."
          : "Double-click a method for its callers.",
      ),
    ],
  });
}
