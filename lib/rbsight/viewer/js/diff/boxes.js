// Lays out the differential flame graph.

/**
 * What Diff::Flame writes: a value for each node, parents first, and the functions that `methods` numbers.
 * @typedef {object} Nodes
 * @property {string} unit
 * @property {number[]} parents
 * @property {number[]} methods
 * @property {number[]} marks
 * @property {number[]} before
 * @property {number[]} after
 * @property {[name: string, place: string][]} functions
 */
/** @typedef {"before" | "after" | "both"} Side */
/** @typedef {{ node: number, depth: number, left: number, width: number }} Box */

export const ROOT = -1;
const MOST_ANCESTORS = 8;

/** Each node's children by name, at its index plus one. @param {Nodes} nodes */
export function childrenOf({ parents, methods, functions }) {
  /** @type {number[][]} */
  const children = Array.from({ length: parents.length + 1 }, () => []);
  parents.forEach((parent, node) => children[parent + 1].push(node));
  const nameOf = (/** @type {number} */ node) => functions[methods[node]][0];
  for (const siblings of children) siblings.sort((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1));
  return children;
}

/**
 * The boxes under `zoomed` and its nearest ancestors, in shares of the whole width.
 * @param {Nodes} nodes @param {number[][]} children @param {Side} side @param {number} zoomed @param {number} least
 */
export function layOut(nodes, children, side, zoomed, least) {
  const sizeOf = (/** @type {number} */ node) =>
    (side === "after" ? 0 : nodes.before[node]) + (side === "before" ? 0 : nodes.after[node]);
  const whole = zoomed === ROOT ? children[0].reduce((sum, node) => sum + sizeOf(node), 0) : sizeOf(zoomed);
  const path = [];
  for (let node = zoomed; node !== ROOT && path.length < MOST_ANCESTORS; node = nodes.parents[node]) path.unshift(node);

  /** @type {Box[]} */
  const boxes = path.map((node, depth) => ({ node, depth, left: 0, width: 1 }));
  const waiting = [{ node: zoomed, depth: path.length - 1, left: 0, width: 1 }];
  for (let parent; (parent = waiting.pop());) {
    let left = parent.left;
    for (const node of children[parent.node + 1]) {
      const box = { node, depth: parent.depth + 1, left, width: whole && sizeOf(node) / whole };
      left += box.width;
      if (box.width < least) continue;
      boxes.push(box);
      waiting.push(box);
    }
  }
  return boxes;
}

/**
 * The widest of the nodes that `wanted` accepts, or ROOT.
 * @param {Nodes} nodes @param {(node: number) => boolean} wanted
 */
export function widestNode({ parents, before, after }, wanted) {
  const sizeOf = (/** @type {number} */ node) => (node === ROOT ? 0 : before[node] + after[node]);
  return parents.reduce((best, _, node) => (sizeOf(node) > sizeOf(best) && wanted(node) ? node : best), ROOT);
}
