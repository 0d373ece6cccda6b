/** @import { Branch, Branches } from "../data/branches.js" */
import { sumOf } from "../data/memo.js";

/**
 * @typedef {object} Box
 * @property {string} kind "frame"; "callers", "chain" or "narrow", for `count` frames drawn as one; "rest", for what
 *   ends or branches off inside a chain; or a part of the branch's self time
 * @property {Branch} branch of a chain, the last
 * @property {number} row
 * @property {number} x
 * @property {number} width
 * @property {number} total
 * @property {number} count
 *
 * @typedef {object} Looks
 * @property {number} width
 * @property {Map<string, Float64Array>} selfParts by node
 * @property {(branch: Branch) => boolean} foldable
 */

const NARROWEST_BOX = 1;
const CALLERS_SHOWN = 3;
const SHORTEST_CHAIN = 4;
/** How much of a chain's total it must pass on. The frame that keeps or splits the amount is never folded. */
const PASSED_ON = 0.98;

/** The functions of a frame or a chain, from the top. @param {Box} box */
export function framesOf({ kind, branch, count }) {
  const fns = [branch.fn];
  for (let link = branch.parent; kind === "chain" && link && fns.length < count; link = link.parent) fns.push(link.fn);
  return fns.reverse();
}

/** Where a flame graph's boxes go, worked out a row at a time and no finer than a pixel. */
export class FlameLayout {
  /** @type {Box[][]} */
  rows = [];
  #branches;
  #looks;

  /** @param {Branches} branches @param {Branch} zoom @param {Looks} looks */
  constructor(branches, zoom, looks) {
    const { width } = looks;
    this.#branches = branches;
    this.#looks = looks;
    this.zoom = zoom;
    this.width = width;
    if (!zoom.total) return;

    const path = [];
    for (let branch = /** @type {Branch | null} */ (zoom); branch; branch = branch.parent) path.push(branch);
    path.reverse();
    // The root and the nearest callers stay; a long way between them takes one row.
    const skipped = path.length > CALLERS_SHOWN + 3 ? path.length - CALLERS_SHOWN - 2 : 0;
    if (skipped) path.splice(1, skipped - 1);
    this.rows = path.map((branch, row) => {
      const kind = skipped && row === 1 ? "callers" : "frame";
      return [{ kind, branch, row, x: 0, width, total: branch.total, count: skipped }];
    });
  }

  /** @param {number} count */
  extendTo(count) {
    while (this.rows.length && this.rows.length < count) {
      const row = this.rows[this.rows.length - 1]
        .filter(({ kind }) => kind === "frame" || kind === "chain")
        .flatMap((box) => this.#below(box));
      if (!row.length) return;
      this.rows.push(row);
    }
  }

  /**
   * The last of the frames from this one down that only pass the amount on, as middleware does.
   * @param {Branch} first
   */
  #endOfChain(first) {
    let last = first;
    for (let link = first; this.#looks.foldable(link);) {
      const [next] = this.#branches.children(link);
      if (!next || next.total < first.total * PASSED_ON) break;
      last = link;
      link = next;
    }
    return last;
  }

  /** @param {Box} above */
  #below({ branch, row, x, total: whole }) {
    const scale = this.width / this.zoom.total;
    const children = this.#branches.children(branch);
    /** @type {Box[]} */
    const boxes = [];
    /** @param {string} kind @param {Branch} owner @param {number} total */
    const place = (kind, owner, total, count = 1) => {
      const width = total * scale;
      if (width >= NARROWEST_BOX) boxes.push({ kind, branch: owner, row: row + 1, x, width, total, count });
      x += width;
    };
    const firstNarrow = children.findIndex(({ total }) => total * scale < NARROWEST_BOX);
    const narrow = firstNarrow < 0 ? [] : children.slice(firstNarrow);
    for (const child of children.slice(0, children.length - narrow.length)) {
      const last = this.#endOfChain(child);
      const count = last.depth - child.depth + 1;
      if (count >= SHORTEST_CHAIN) place("chain", last, child.total, count);
      else place("frame", child, child.total);
    }
    place(
      "narrow",
      branch,
      sumOf(narrow, ({ total }) => total),
      narrow.length,
    );
    place("rest", branch, whole - branch.total);
    for (const [part, values] of this.#looks.selfParts)
      place(
        part,
        branch,
        sumOf(branch.nodes, (node) => values[node]),
      );
    return boxes;
  }
}
