/** @import { Slice } from "./slice.js" */
import { sumBy } from "./tree.js";

/**
 * The figures of the calls between two methods.
 * @typedef {{ fn: number, total: number, self: number, calls: number }} Edge
 */

/** @param {Slice} slice @param {Int32Array} ends the function at the far end, for each node that is such a call */
function edgesTo(slice, ends) {
  const count = slice.model.functionCount;
  const total = sumBy(slice.total(), slice.tree.outermost(ends, count), count);
  const self = sumBy(slice.self(), ends, count);
  const calls = slice.has("calls") ? sumBy(slice.own("calls"), ends, count) : new Float64Array(count);
  /** @type {Edge[]} */
  const edges = [];
  for (let fn = 0; fn < count; fn++) {
    if (total[fn] || calls[fn]) edges.push({ fn, total: total[fn], self: self[fn], calls: calls[fn] });
  }
  return edges.sort((a, b) => b.total - a.total);
}

/** Hottest first. @param {Slice} slice @param {number} fn */
export function callersOf(slice, fn) {
  const { key, parent } = slice.tree;
  return edgesTo(
    slice,
    key.map((own, node) => (own === fn ? key[parent[node]] : -1)),
  );
}

/** Hottest first. @param {Slice} slice @param {number} fn */
export function calleesOf(slice, fn) {
  const { key, parent } = slice.tree;
  return edgesTo(
    slice,
    key.map((own, node) => (key[parent[node]] === fn ? own : -1)),
  );
}
