/** @import { Slice } from "./slice.js" */
import { ranking, sumBy } from "./tree.js";

/** @typedef {{ self: number, total: number, reach: number, callees: Map<number, number> }} LineCost */

/** @param {Slice} slice */
const totalByStack = (slice) =>
  slice.memo.get("stack totals", () => slice.model.stacks.sumUp(slice.byStack(slice.amount)));

/** Each stack's amount, given to the innermost frame that has a line of Ruby or C to show. @param {Slice} slice */
export function reachByFrame(slice) {
  return slice.memo.get("frame reach", () => {
    const { stacks, frames, functions } = slice.model;
    const isShown = (/** @type {number} */ fn) =>
      functions.origin[fn] === "app" ||
      (!slice.withoutGems && (functions.origin[fn] === "gem" || slice.model.hasSource(functions.file[fn])));
    const shown = frames.fn.map((fn, frame) => (isShown(fn) ? frame : -1));
    return sumBy(slice.byStack(slice.amount), stacks.inherit(stacks.lookUp(shown)), shown.length);
  });
}

/**
 * The frame with source through which most of a function's total comes, or -1.
 * @param {Slice} slice @param {number} fn
 */
export function callingFrame(slice, fn) {
  const { model } = slice;
  const { stacks, frames, functions } = model;
  const shown = frames.fn.map((id, frame) => (model.hasSource(functions.file[id]) ? frame : -1));
  const nearest = stacks.inherit(stacks.lookUp(shown));
  const callers = nearest.map((frame, stack) => (frames.fn[stacks.key[stack]] === fn ? frame : -1));
  return ranking(sumBy(totalByStack(slice), stacks.outermost(callers, shown.length), shown.length)).at(0) ?? -1;
}

/**
 * By line of a file. `reach` is the self amount with that of the core methods that the line calls.
 * @param {Slice} slice @param {number} file @returns {Map<number, LineCost>}
 */
export function lineCosts(slice, file) {
  const { stacks, frames, functions, functionCount } = slice.model;
  /** @type {Map<number, number>} */
  const ids = new Map();
  const pairIds = new Map();
  /** @param {Map<number, number>} known @param {number} thing */
  const idOf = (known, thing) => known.get(thing) ?? known.set(thing, known.size).size - 1;
  const idOfFrame = frames.fn.map((fn, frame) => (functions.file[fn] === file ? idOf(ids, frames.line[frame]) : -1));
  const keys = stacks.lookUp(idOfFrame);
  const totals = totalByStack(slice);
  const self = sumBy(slice.byStack(slice.amount), keys, ids.size);
  const total = sumBy(totals, stacks.outermost(keys, ids.size), ids.size);
  const reach = sumBy(reachByFrame(slice), idOfFrame, ids.size);
  const costs = Array.from(ids.values(), (id) => ({
    self: self[id],
    total: total[id],
    reach: reach[id],
    callees: new Map(),
  }));

  const pairs = stacks.parent.map((caller, stack) =>
    keys[caller] < 0 || !totals[stack]
      ? -1
      : idOf(pairIds, keys[caller] * functionCount + frames.fn[stacks.key[stack]]),
  );
  const pairTotals = sumBy(totals, stacks.outermost(pairs, pairIds.size), pairIds.size);
  for (const [pair, id] of pairIds)
    costs[Math.floor(pair / functionCount)].callees.set(pair % functionCount, pairTotals[id]);
  return new Map([...ids].filter(([, id]) => total[id] > 0).map(([line, id]) => [line, costs[id]]));
}
