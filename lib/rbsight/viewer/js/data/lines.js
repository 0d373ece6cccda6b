/** @import { Slice } from "./slice.js" */
import { grouped, sumOf } from "./memo.js";
import { ranking, sumBy } from "./tree.js";

/** @typedef {{ self: number, total: number, reach: number, callees: Map<number, number> }} LineCost */

/** Whether a function of this origin is a method, in Ruby or C. @param {string} origin */
export const isMethod = (origin) => ["app", "gem", "core"].includes(origin);

/** @param {Slice} slice */
const totalByStack = (slice) =>
  slice.memo.get("stack totals", () => slice.model.stacks.sumUp(slice.byStack(slice.amount)));

/** Each stack's frame, or -1 if it is hidden with the gems. @param {Slice} slice */
function shownFrames({ model, calls: { hidden } }) {
  return model.stacks.key.map((frame, stack) => (hidden && hidden[stack] > 0 ? -1 : frame));
}

/** For each stack, the innermost shown frame of a function that is wanted, or -1. @param {Slice} slice */
function innermostFrames(slice, /** @type {(fn: number) => boolean} */ isWanted) {
  const { stacks, frames, functions } = slice.model;
  const wanted = functions.name.map((_, fn) => isWanted(fn));
  return stacks.inherit(shownFrames(slice).map((frame) => (wanted[frames.fn[frame]] ? frame : -1)));
}

/** Each stack's amount, given to the innermost frame that has a line of Ruby or C to show. @param {Slice} slice */
export function reachByFrame(slice) {
  return slice.memo.get("frame reach", () => {
    const { model } = slice;
    const { origin, file, wrappers } = model.functions;
    const hasLines = (/** @type {number} */ fn) =>
      origin[fn] === "native" ? !slice.withoutGems && model.hasSource(file[fn]) : ["app", "gem"].includes(origin[fn]);
    const shown = innermostFrames(slice, (fn) => hasLines(fn) && !wrappers.includes(fn));
    return sumBy(slice.byStack(slice.amount), shown, model.frames.fn.length);
  });
}

/** The rows of `report --by line`. @param {Slice} slice */
export function hottestLines(slice) {
  return slice.memo.get("hottest lines", () => {
    const { frames, functions } = slice.model;
    const reach = reachByFrame(slice);
    const alike = grouped(ranking(reach), (frame) => `${functions.file[frames.fn[frame]]}.${frames.line[frame]}`);
    return Array.from(alike.values(), (all) => ({
      fn: frames.fn[all[0]],
      file: functions.file[frames.fn[all[0]]],
      line: frames.line[all[0]],
      total: sumOf(all, (frame) => reach[frame]),
    })).sort((a, b) => b.total - a.total);
  });
}

/**
 * The line that most of these amounts are known by: the innermost of the application's own, or else the innermost.
 * @param {Slice} slice @param {Float64Array} byStack
 */
export function commonestLine(slice, byStack) {
  const { frames, functions } = slice.model;
  const own = new Set(functions.own);
  const lines = slice.memo.get("own lines", () => {
    const methods = innermostFrames(slice, (fn) => isMethod(functions.origin[fn]));
    return innermostFrames(slice, (fn) => own.has(fn)).map((frame, stack) => (frame < 0 ? methods[stack] : frame));
  });
  const sums = sumBy(byStack, lines, frames.fn.length);
  const [frame] = ranking(sums);
  if (frame === undefined) return null;
  const fn = frames.fn[frame];
  return {
    own: own.has(fn),
    file: functions.file[fn],
    line: frames.line[frame] || functions.line[fn],
    part: sums[frame],
  };
}

/**
 * The frame with source through which most of a function's total comes, or -1.
 * @param {Slice} slice @param {number} fn
 */
export function callingFrame(slice, fn) {
  const { model } = slice;
  const { stacks, frames, functions } = model;
  const count = frames.fn.length;
  const nearest = innermostFrames(slice, (id) => model.hasSource(functions.file[id]));
  const callers = nearest.map((frame, stack) => (frames.fn[stacks.key[stack]] === fn ? frame : -1));
  return ranking(sumBy(totalByStack(slice), stacks.outermost(callers, count), count)).at(0) ?? -1;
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
  const idsOf = (/** @type {Int32Array} */ some) => some.map((frame) => idOfFrame[frame] ?? -1);
  const keys = idsOf(shownFrames(slice));
  const totals = totalByStack(slice);
  const self = sumBy(slice.byStack(slice.amount), idsOf(stacks.inherit(shownFrames(slice))), ids.size);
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
