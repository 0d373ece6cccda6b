/** @import { Scene, Track } from "./timeline_tracks.js" */
import { h } from "../ui/dom.js";
import { BOX_HEIGHT, FADED } from "../ui/painter.js";
import { methodName } from "../ui/parts.js";
import { durationText, plural } from "../ui/units.js";

const STACKS_MARGIN = 10;
const SHARED_FRAMES_SHOWN = 3;
const DEEPEST_STACK = 1000;

/**
 * A thread's stacks in the order of time: a column for each pixel, joined where neighbours have the same frame.
 * @param {Scene} scene @param {string} name @param {Int32Array} spans by pixel
 * @returns {Track}
 */
export function stackTrack({ app, range, width }, name, spans) {
  const {
    model,
    slice: { tree, calls },
  } = app;
  const leaves = Array.from(spans, (span) => (span < 0 ? 0 : calls.nodeOf[model.spans.stack[span]]));
  const paths = new Map(Array.from(new Set(leaves), (leaf) => [leaf, tree.pathTo(leaf)]));
  const stacks = [...paths.values()].filter((path) => path.length);
  const columns = leaves.map((leaf) => paths.get(leaf) ?? []);
  let shared = 0;
  while (stacks.length && stacks.every((path) => path[shared] && path[shared] === stacks[0][shared])) shared++;
  const skipped = Math.max(shared - SHARED_FRAMES_SHOWN, 0);
  const depth = Math.max(0, ...stacks.map((path) => path.length)) - skipped;
  const rows = Math.min(depth, DEEPEST_STACK);

  /** The unbroken stretch of one frame around a pixel. @param {number} x @param {number} level */
  const stretch = (x, level) => {
    const node = columns[x]?.[level];
    let left = x;
    let right = x + 1;
    while (left > 0 && columns[left - 1][level] === node) left--;
    while (right < width && columns[right][level] === node) right++;
    return { node, left, right };
  };
  return {
    height: rows * BOX_HEIGHT + STACKS_MARGIN * 2,
    name: h(
      ".stacks",
      h("span.hint", "Stacks of"),
      h("b.clipped", name),
      skipped > 0 && h("span.hint", `under ${plural(skipped, "shared frame")}`),
      depth > rows && h("span.hint", `cut at ${plural(rows, "frame")}`),
    ),
    paint(painter, top, canvasHeight) {
      for (
        let row = Math.max(Math.floor(-top / BOX_HEIGHT) - 1, 0);
        row < rows && top + row * BOX_HEIGHT < canvasHeight;
        row++
      ) {
        for (let x = 0; x < width;) {
          const { node, right } = stretch(x, skipped + row);
          const fn = tree.key[node];
          const y = top + STACKS_MARGIN + row * BOX_HEIGHT;
          painter.strength = app.search.active && !app.search.hits[fn] ? FADED : 1;
          if (node) painter.box(painter.colourOf(model, fn), x, y, right - x, model.labelOf(fn));
          if (fn === app.fn && right - x > 3) painter.outline(x, y, right - x);
          x = right;
        }
      }
    },
    at(x, y) {
      if (!columns[x] || y < STACKS_MARGIN) return undefined;
      const { node, left, right } = stretch(x, skipped + Math.floor((y - STACKS_MARGIN) / BOX_HEIGHT));
      const fn = tree.key[node];
      if (!node) return undefined;
      const length = h("span", `About ${durationText(((right - left) * (range.to - range.from)) / width)} on end`);
      return { tip: [methodName(app, fn), h(".place", model.placeOf(fn)), length], changes: { fn, path: node } };
    },
  };
}
