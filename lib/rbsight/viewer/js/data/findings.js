// The figures of the findings that the terminal has too, under the page's filters. The thresholds are Ruby's.
/** @import { Slice } from "./slice.js" */
import { eventsOf } from "./events.js";
import { commonestLine, isMethod } from "./lines.js";
import { sumOf } from "./memo.js";
import { ranking } from "./tree.js";

/** @param {Slice} slice @param {string} kind @param {number} part */
export const standsOut = (slice, kind, part, /** @type {number} */ whole = slice.whole) =>
  part > 0 && part * slice.model.rows.rules.oneIn[kind] >= whole;

/** @param {Slice} slice */
const isTime = ({ model, amount }) => model.rows.units[amount] === "nanoseconds";

/** @param {Slice} slice @param {number} amount */
const isFelt = (slice, amount) => !isTime(slice) || amount >= slice.model.rows.rules.noticeableNs;

/** A line of the application that has much of these amounts. @param {Slice} slice @param {Float64Array} byStack */
function blamedLine(slice, byStack) {
  const line = commonestLine(slice, byStack);
  return line?.own &&
    standsOut(
      slice,
      "blame",
      line.part,
      sumOf(byStack, (part) => part),
    )
    ? line
    : null;
}

/** The method with the most of its own, waits aside. @param {Slice} slice */
export function hotMethod(slice) {
  const costs = slice.ownByFunction("working");
  const fn = ranking(costs).find((id) => id !== slice.model.gems && isMethod(slice.model.functions.origin[id]));
  if (fn === undefined || !isFelt(slice, costs[fn]) || !standsOut(slice, "hot_method", costs[fn])) return null;
  const { tree, nodeOf } = slice.calls;
  const own = slice.byStack(slice.amount).map((amount, stack) => (tree.key[nodeOf[stack]] === fn ? amount : 0));
  return { fn, part: slice.selfByFunction()[fn], whole: slice.whole, blamed: blamedLine(slice, own) };
}

/** @param {Slice} slice */
export function muchGc(slice) {
  const [part, whole] = [slice.sum("gc"), slice.sum("working")];
  if (!isFelt(slice, part) || !standsOut(slice, "gc", part, whole)) return null;
  return { part, whole, blamed: blamedLine(slice, slice.byStack("gc")) };
}

/** Events have no state, so their time is no share of one state's. @param {Slice} slice */
export function loopedQueries(slice) {
  const shared = isTime(slice) && !slice.byActivity;
  return eventsOf(slice)
    .filter(({ looped, durationNs }) => looped && (!shared || standsOut(slice, "n_plus_one", durationNs)))
    .map((event) => ({ ...event, whole: shared ? slice.whole : null }));
}
