/** @import { Changes } from "../types.js" @import { App } from "./app.js" @import { Tab } from "./tabs.js" */
import { h, set } from "../ui/dom.js";
import { methodName, placeOfMethod } from "../ui/parts.js";
import { countText } from "../ui/units.js";

/** The selected method, with its figures over all its paths, and the way to it in each view. @param {App} app @param {Tab[]} tabs */
export function selectionBar(app, tabs) {
  const { fn, slice, model } = app;
  if (fn < 0) return h("span.hint", "Select a method in any view to follow it through the others. Press ", h("kbd", "?"), " for shortcuts.");

  /** @param {string} label @param {number} amount */
  const amountOf = (label, amount) => h("span.stat", `${label} `, h("b", app.amount(amount)), ` ${app.share(amount)}`);
  /** @type {[Changes & { view: string }, string][]} */
  const ways = [
    [{ view: "flame", only: fn, invert: null }, "Its flame graph"], [{ view: "graph" }, "Callers"], [{ view: "tree" }, "In the tree"],
  ];
  if (model.hasSource(model.functions.file[fn])) ways.push([{ view: "source", at: null }, "Source"]);
  return [
    methodName(app, fn), placeOfMethod(app, fn),
    h("span.stats", amountOf("self", slice.selfByFunction()[fn]), amountOf("total", slice.totalByFunction()[fn]),
      slice.has("calls") && h("span.stat", "calls ", h("b", countText(slice.ownByFunction("calls")[fn])))),
    h("span.ways", ways.filter(([{ view }]) => tabs.some(({ id }) => id === view)).map(([changes, title]) => app.link(changes, title)),
      set(app.link({ fn: null }, "×"), { "aria-label": "Clear the selection", title: "Clear the selection" })),
  ];
}
