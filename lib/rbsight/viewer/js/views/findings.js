/** @import { Child } from "../types.js" @import { App } from "../app/app.js" */
import { callersOf } from "../data/edges.js";
import { eventsOf } from "../data/events.js";
import { ranking } from "../data/tree.js";
import { h } from "../ui/dom.js";
import { methodLink, placeLink } from "../ui/parts.js";
import { amountText, countText, durationText, percent, plural } from "../ui/units.js";
import { sourceLine } from "./source_text.js";

/** What stands out, with the figure that makes it so. @typedef {{ figure: string, colour: string, text: Child }} Finding */

const RUBY_CODE = ["app", "gem"];
const LOADING = /^Kernel[#.]require(?:_relative)?$/;

/** The Ruby method that is most to blame for a metric, as a phrase. @param {App} app @param {string} metric @param {string} verb */
function blame(app, metric, verb) {
  const reach = app.slice.reachByFunction(RUBY_CODE, metric), [fn] = ranking(reach);
  return fn !== undefined && [` ${percent(reach[fn], app.slice.sum(metric))} of that ${verb} `, methodLink(app, fn), "."];
}

/** @param {App} app @returns {Finding | false} */
function hotSpot(app) {
  const { slice, model } = app, waits = slice.has("gvl_wait") || slice.has("blocked");
  const costs = waits ? slice.ownByFunction("working") : slice.selfByFunction(), whole = waits ? slice.sum("working") : slice.whole;
  const fn = ranking(costs).find((id) => model.functions.origin[id] !== "gc");
  if (fn === undefined || costs[fn] * 10 < whole || whole * 20 < slice.whole) return false;
  const [caller] = callersOf(slice, fn).filter((edge) => edge.fn !== fn).sort((a, b) => b.self - a.self);
  const what = slice.amount === "time" ? `the ${waits ? "running " : ""}time is spent in` : "the total comes from";
  return { figure: percent(costs[fn], whole), colour: model.functions.origin[fn],
    text: [`of ${what} `, methodLink(app, fn), " itself", caller && [", above all when called by ", methodLink(app, caller.fn)], "."] };
}

/** @param {App} app @returns {(Finding | false)[]} */
function states(app) {
  const { slice } = app, sum = (/** @type {string} */ share) => slice.has(share) ? slice.sum(share) : 0;
  return [
    sum("gc") > sum("working") / 20 && { figure: percent(sum("gc"), sum("working")), colour: "gc",
      text: ["of the running time goes to collecting garbage.", blame(app, "gc", "was set off by")] },
    sum("gvl_wait") > slice.whole / 10 && { figure: app.share(sum("gvl_wait")), colour: "gvl_wait",
      text: "of the time, a thread was ready but waited for the GVL. Only one runs Ruby at once, so more threads will not help." },
    sum("blocked") > slice.whole / 4 && { figure: app.share(sum("blocked")), colour: "blocked",
      text: ["of the time is spent blocked or asleep.", blame(app, "blocked", "is in")] },
    sum("side_exit") > sum("working") / 20 && { figure: percent(sum("side_exit"), sum("working")), colour: "jit",
      text: ["of the running time is interpreted after a side exit from JIT code.", blame(app, "side_exit", "is in")] },
  ];
}

/** @param {App} app @returns {Finding | false} */
function loading(app) {
  const amount = app.slice.through(Uint8Array.from(app.model.functions.name, (name) => Number(LOADING.test(name))));
  return amount > app.slice.whole / 5 && { figure: app.share(amount), colour: "core",
    text: ["goes to ", app.link({ view: "flame", q: `/${LOADING.source}/` }, "loading code"), " with require."] };
}

/** @param {App} app @returns {Finding | false} */
function mostCalled(app) {
  if (!app.slice.has("calls")) return false;
  const calls = app.slice.ownByFunction("calls"), [fn] = ranking(calls);
  return fn !== undefined && calls[fn] > 1 && { figure: percent(calls[fn], app.slice.sum("calls")), colour: app.model.functions.origin[fn],
    text: ["of all calls go to ", methodLink(app, fn), `, which ran ${plural(calls[fn], "time")}.`] };
}

/** @param {App} app @returns {Finding | false} */
function retention(app) {
  const bytes = app.slice.has("retained_bytes") ? app.slice.sum("retained_bytes") : 0;
  return bytes > 0 && { figure: amountText(bytes, "retained_bytes"), colour: "gc",
    text: [app.link({ view: "flame", amount: "retained_bytes" }, "was still alive"), " at the end.", blame(app, "retained_bytes", "was made by")] };
}

/** @param {App} app @returns {Finding | false} */
function repeatedQuery(app) {
  const [event] = eventsOf(app.slice).filter(({ kind, times }) => kind === "sql" && times >= 10).sort((a, b) => b.times - a.times);
  return event !== undefined && { figure: `${countText(event.times)}×`, colour: "event", text: [
    app.link({ view: "events", event: event.id }, "the same query"), " ran", event.file >= 0 && [" from ", placeLink(app, event.file, event.line)],
    `, taking ${durationText(event.durationNs)} in all.`, h("code.block", event.name),
  ] };
}

/** @param {App} app @returns {Finding[]} */
export function findingsOf(app) {
  const { dispatch } = app.model.rows;
  if (!dispatch) {
    return [hotSpot(app), ...states(app), repeatedQuery(app), retention(app), loading(app), mostCalled(app)].filter((finding) => finding !== false);
  }
  return dispatch.findings.map(({ file, line, lostNs, cause, remedy }) => ({
    figure: durationText(lostNs), colour: lostNs * 100 >= dispatch.runNs ? "megamorphic" : "uncalled",
    text: [h("p", cause.replaceAll("`", ""), " ", placeLink(app, file, line)), sourceLine(app, file, line), h("p.remedy", remedy)],
  }));
}
