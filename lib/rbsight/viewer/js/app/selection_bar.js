/** @import { Changes } from "../types.js" @import { App } from "./app.js" @import { Tab } from "./tabs.js" */
import { h, set } from "../ui/dom.js";
import { methodName, placeOfMethod } from "../ui/parts.js";
import { countText } from "../ui/units.js";

/**
 * The selected method, with its figures over all its paths, and the way to it in each view.
 * @param {App} app
 * @param {Tab[]} tabs
 */
export function selectionBar(app, tabs) {
  const { fn, slice, model } = app;
  if (fn < 0)
    return h(
      "span.hint",
      "Select a method in any view to follow it through the others. Press ",
      h("kbd", "?"),
      " for shortcuts.",
    );

  /** @param {string} label @param {number} amount */
  const amountOf = (label, amount) => h("span.stat", `${label} `, h("b", app.amount(amount)), ` ${app.share(amount)}`);
  /** @type {[Changes & { view: string }, string][]} */
  const ways = [];
  const total = slice.totalByFunction()[fn];
  const calls = slice.has("calls") ? slice.ownByFunction("calls")[fn] : 0;
  if (total) ways.push([{ view: "flame", only: fn, invert: null }, "Its flame graph"]);
  if (total || calls) ways.push([{ view: "graph" }, "Callers"], [{ view: "tree" }, "In the tree"]);
  if (model.hasSource(model.functions.file[fn])) ways.push([{ view: "source", at: null }, "Source"]);
  if (model.rows.code.listings.some((listing) => listing.fn === fn))
    ways.push([{ view: "source", code: 1 }, "Machine code"]);
  return [
    methodName(app, fn),
    placeOfMethod(app, fn),
    h(
      "span.stats",
      model.rows.dispatch
        ? amountOf("invalidations", total)
        : [amountOf("self", slice.selfByFunction()[fn]), amountOf("total", total)],
      slice.has("calls") && h("span.stat", "calls ", h("b", countText(calls))),
    ),
    h(
      "span.ways",
      ways
        .filter(([{ view }]) => tabs.some(({ id }) => id === view))
        .map(([changes, title]) => app.link(changes, title)),
      set(app.link({ fn: null }, "×"), { "aria-label": "Clear the selection", title: "Clear the selection" }),
    ),
  ];
}
