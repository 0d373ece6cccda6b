/** @import { Branch, Branches } from "../data/branches.js" */
import { sumOf } from "../data/memo.js";

/**
 * `kind` is "frame"; "callers" or "narrow", for `count` frames drawn as one; or a part of the branch's self time.
 * @typedef {{ kind: string, branch: Branch, row: number, x: number, width: number, total: number, count: number }} Box
 */

const NARROWEST_BOX = 1;
const CALLERS_SHOWN = 3;

/** Where a flame graph's boxes go, worked out a row at a time and no finer than a pixel. */
export class FlameLayout {
  /** @type {Box[][]} */
  rows = [];
  #branches;
  #selfParts;

  /**
   * @param {Branches} branches
   * @param {Branch} zoom
   * @param {number} width
   * @param {Map<string, Float64Array>} selfParts by node
   */
  constructor(branches, zoom, width, selfParts) {
    this.#branches = branches;
    this.#selfParts = selfParts;
    this.zoom = zoom;
    this.width = width;
    if (!zoom.total) return;

    const path = [];
    for (let branch = /** @type {Branch | null} */ (zoom); branch; branch = branch.parent) path.push(branch);
    path.reverse();
    // The root and the nearest callers stay; a long way between them takes one row.
    const skipped = path.length > CALLERS_SHOWN + 3 ? path.length - CALLERS_SHOWN - 2 : 0;
    if (skipped) path.splice(1, skipped - 1);
    this.rows = path.map((branch, row) => [
      {
        kind: skipped && row === 1 ? "callers" : "frame",
        branch,
        row,
        x: 0,
        width,
        total: branch.total,
        count: skipped,
      },
    ]);
  }

  /** @param {number} count */
  extendTo(count) {
    while (this.rows.length && this.rows.length < count) {
      const row = this.rows[this.rows.length - 1].flatMap((box) => (box.kind === "frame" ? this.#below(box) : []));
      if (!row.length) return;
      this.rows.push(row);
    }
  }

  /** @param {Box} above */
  #below({ branch, row, x }) {
    const scale = this.width / this.zoom.total;
    const children = this.#branches.children(branch);
    /** @type {Box[]} */
    const boxes = [];
    /** @param {string} kind @param {Branch} owner @param {number} total */
    const place = (kind, owner, total, count = 1) => {
      if (total * scale >= NARROWEST_BOX)
        boxes.push({ kind, branch: owner, row: row + 1, x, width: total * scale, total, count });
      x += total * scale;
    };
    const firstNarrow = children.findIndex(({ total }) => total * scale < NARROWEST_BOX);
    const narrow = firstNarrow < 0 ? [] : children.slice(firstNarrow);
    for (const child of children.slice(0, children.length - narrow.length)) place("frame", child, child.total);
    place(
      "narrow",
      branch,
      sumOf(narrow, ({ total }) => total),
      narrow.length,
    );
    for (const [part, values] of this.#selfParts)
      place(
        part,
        branch,
        sumOf(branch.nodes, (node) => values[node]),
      );
    return boxes;
  }
}
