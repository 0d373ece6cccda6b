/** @import { Changes } from "../types.js" @import { App } from "./app.js" @import { Page } from "./tabs.js" */
import { h, set } from "../ui/dom.js";
import { methodName, placeOfMethod } from "../ui/parts.js";
import { callsText } from "../ui/units.js";

/** To the selected method, in each view that has it. @param {App} app @param {Page[]} pages */
export function waysTo({ fn, slice, model }, pages) {
  if (fn < 0) return [];
  const total = slice.totalByFunction()[fn];
  const ran = total || slice.ownByFunction("calls")[fn];
  /** @type {[wanted: unknown, shortcut: string, title: string, changes: Changes][]} */
  const ways = [
    [total, "g", "Its flame graph", { view: "flame", only: fn, invert: null }],
    [ran, "c", "Callers", { view: "graph" }],
    [ran, "t", "In the tree", { view: "tree" }],
    [model.hasSource(model.functions.file[fn]), "s", "Source", { view: "source", at: null }],
    [model.rows.code.listings.some((one) => one.fn === fn), "m", "Machine code", { view: "source", code: 1 }],
  ];
  return ways
    .filter(([wanted, , , { view }]) => wanted && pages.some(({ id }) => id === view))
    .map(([, shortcut, title, changes]) => ({ shortcut, title, changes }));
}

/**
 * The selected method, with its figures over all its paths, and the way to it in each view.
 * @param {App} app
 * @param {Page[]} pages
 */
export function selectionBar(app, pages) {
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
  const total = slice.totalByFunction()[fn];
  const calls = slice.has("calls") ? slice.ownByFunction("calls")[fn] : 0;
  return [
    methodName(app, fn),
    placeOfMethod(app, fn),
    h(
      "span.stats",
      model.rows.dispatch
        ? amountOf("invalidations", total)
        : [amountOf("self", slice.selfByFunction()[fn]), amountOf("total", total)],
      slice.has("calls") && h("span.stat", "calls ", h("b", callsText(calls))),
    ),
    h(
      "span.ways",
      waysTo(app, pages).map(({ shortcut, title, changes }) =>
        set(app.link(changes, title), { title: `Key: ${shortcut}`, "aria-keyshortcuts": shortcut }),
      ),
      set(app.link({ fn: null }, "×"), { "aria-label": "Clear the selection", title: "Clear the selection" }),
    ),
  ];
}
