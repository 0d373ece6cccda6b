/** @import { Slice } from "./slice.js" */
import { grouped, sumOf } from "./memo.js";

/**
 * A box of a flame graph. `nodes` are those of the call tree that it stands for; in an inverted graph, those whose
 * amounts it holds, while `cursors` has the caller that each has yet to be split by.
 * @typedef {object} Branch
 * @property {number} fn -1 for the whole profile
 * @property {number} total
 * @property {number} depth
 * @property {Branch | null} parent
 * @property {Int32Array | number[]} nodes
 * @property {Int32Array} [cursors]
 * @property {Branch[]} [children]
 */

/** A flame graph's boxes, made only when they are wide enough to be drawn. */
export class Branches {
  /** @param {Slice} slice @param {boolean} inverted @param {number} only the method to start from, or -1 */
  constructor(slice, inverted, only) {
    const { tree } = slice;
    this.tree = tree;
    this.inverted = inverted;
    this.weights = inverted && only < 0 ? slice.own() : slice.total();
    this.counts = new Int32Array(slice.model.functionCount);

    const nodes = only < 0 && !inverted ? new Int32Array(1) : this.#starts(slice.calls.outermost, only);
    const cursors = only < 0 ? nodes : nodes.map((node) => tree.parent[node]);
    /** @type {Branch} */
    this.root = { fn: only, total: this.#weigh(nodes), depth: 0, parent: null, nodes, cursors };
  }

  /** Widest first. @param {Branch} branch */
  children(branch) {
    branch.children ??= (this.inverted ? this.#callers(branch) : this.#callees(branch)).sort(
      (a, b) => b.total - a.total,
    );
    return branch.children;
  }

  /** Names a box in a few characters, however deep it is. @param {Branch} branch */
  token(branch) {
    return branch.depth ? `${branch.nodes[0]}.${branch.depth}` : null;
  }

  /** The box that a token names, or as near as the filters allow. @param {string | undefined} token */
  find(token) {
    const [node, depth] = (token ?? "").split(".").map(Number);
    if (!(node < this.tree.size && depth > 0)) return this.root;

    const path = this.tree.pathTo(node);
    const skipped = this.root.fn < 0 ? 0 : 1;
    let branch = this.root;
    for (const step of this.inverted ? path.reverse().slice(skipped, skipped + depth) : path.slice(-depth)) {
      const child = this.children(branch).find(({ fn }) => fn === this.tree.key[step]);
      if (!child) break;
      branch = child;
    }
    return branch;
  }

  /** @param {Int32Array} outermost @param {number} only */
  #starts(outermost, only) {
    const nodes = new Int32Array(this.tree.size);
    let count = 0;
    for (let node = 1; node < nodes.length; node++) {
      if (this.weights[node] > 0 && (only < 0 || outermost[node] === only)) nodes[count++] = node;
    }
    return nodes.slice(0, count);
  }

  /** @param {Int32Array | number[]} nodes */
  #weigh(nodes) {
    return sumOf(nodes, (node) => this.weights[node]);
  }

  /** @param {Branch} parent @returns {Branch[]} */
  #callees(parent) {
    const { first, next, key } = this.tree;
    const below = [];
    for (const node of parent.nodes) {
      for (let child = first[node]; child; child = next[child]) if (this.weights[child] > 0) below.push(child);
    }
    return Array.from(
      grouped(below, (node) => key[node]),
      ([fn, nodes]) => ({ fn, total: this.#weigh(nodes), depth: parent.depth + 1, parent, nodes }),
    );
  }

  /** A counting sort, as one box may hold a million nodes. @param {Branch} parent @returns {Branch[]} */
  #callers(parent) {
    const { key, parent: above } = this.tree;
    const { counts, weights } = this;
    const from = /** @type {Int32Array} */ (parent.cursors);
    const seen = [];
    for (let i = 0; i < from.length; i++) if (from[i] && !counts[key[from[i]]]++) seen.push(key[from[i]]);

    let size = 0;
    for (const fn of seen) counts[fn] = (size += counts[fn]) - counts[fn];
    const nodes = new Int32Array(size);
    const cursors = new Int32Array(size);
    for (let i = 0; i < from.length; i++) {
      if (!from[i]) continue;
      const slot = counts[key[from[i]]]++;
      nodes[slot] = parent.nodes[i];
      cursors[slot] = above[from[i]];
    }

    // Only one node is needed from here on, for the token. A deep recursion would otherwise keep a copy a level.
    parent.nodes = [parent.nodes[0]];
    delete parent.cursors;
    let at = 0;
    return seen.map((fn) => {
      const start = at;
      let total = 0;
      for (; at < counts[fn]; at++) total += weights[nodes[at]];
      counts[fn] = 0;
      return {
        fn,
        total,
        depth: parent.depth + 1,
        parent,
        nodes: nodes.subarray(start, at),
        cursors: cursors.subarray(start, at),
      };
    });
  }
}
