/** @import { Changes } from "../types.js" */
/** @import { App } from "../app/app.js" @import { Painter } from "./painter.js" */
import { stateOf } from "../data/dimensions.js";
import { h, set } from "./dom.js";
import { instantText } from "./units.js";

/** @typedef {{ from: number, to: number }} Range */

export const STATES = ["running", "gc", "gvl_wait", "cpu_wait", "blocked"];
const TICK_SPACING = 110;
const LEAST_DRAG = 4;
const SHORTEST_RANGE_NS = 1000;

/** @param {Range} range */
export const rangeText = ({ from, to }) =>
  `${instantText(from, (to - from) / 100)} – ${instantText(to, (to - from) / 100)}`;

/** Round times across a range. @param {Range} range @param {number} width */
export function ticksOf({ from, to }, width) {
  const rough = ((to - from) * TICK_SPACING) / width;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => power * factor >= rough) ?? 10);
  const ticks = [];
  for (let count = Math.ceil(from / step); count * step < to; count++) {
    ticks.push({ x: ((count * step - from) / (to - from)) * width, label: instantText(count * step, step) });
  }
  return ticks;
}

/**
 * For each of STATES, how many threads were in it on average during each pixel.
 * @param {App} app @param {Iterable<number>} spans @param {Range} range @param {number} width
 */
export function occupancy({ model }, spans, { from, to }, width) {
  const { start, duration, context } = model.spans;
  const scale = width / (to - from);
  const layers = STATES.map(() => new Float64Array(width));
  const layerOf = model.rows.contexts.map((one) => layers[STATES.indexOf(stateOf(one))] ?? layers[0]);
  for (const span of spans) {
    const left = Math.max((start[span] - from) * scale, 0);
    const right = Math.min((start[span] + duration[span] - from) * scale, width);
    for (let x = Math.floor(left); x < right; x++)
      layerOf[context[span]][x] += Math.min(right, x + 1) - Math.max(left, x);
  }
  return layers;
}

/**
 * Stacks the layers upward from `bottom`, with `most` filling the height.
 * @param {Painter} painter
 * @param {Float64Array[]} layers
 * @param {{ bottom: number, height: number, most: number }} room
 */
export function paintLayers(painter, layers, { bottom, height, most }) {
  const reached = new Float64Array(layers[0].length);
  layers.forEach((layer, index) => {
    const colour = painter.colour(STATES[index]);
    for (let x = 0, end = 1; x < layer.length; x = end++) {
      const tall = Math.min((layer[x] / most) * height, height - reached[x]);
      while (end < layer.length && layer[end] === layer[x] && reached[end] === reached[x]) end++;
      if (tall > 0) painter.rectangle(colour, x, bottom - reached[x] - tall, end - x, tall);
      reached.fill(reached[x] + tall, x, end);
    }
  });
}

/**
 * Makes a drag across an element choose a range of what it shows. Anything shorter is a click.
 * @param {App} app
 * @param {HTMLElement} element
 * @param {() => Range} shown
 * @param {(event: PointerEvent) => void} [onClick]
 * @param {(start: number, end: number) => Changes} [choose] for a range that is not one of time
 */
export function chooseRangeByDrag(app, element, shown, onClick, choose) {
  const band = set(h(".band"), { hidden: true });
  /** @type {number | null} */
  let anchor = null;
  const xOf = (/** @type {PointerEvent} */ event) =>
    Math.min(Math.max(event.clientX - element.getBoundingClientRect().left, 0), element.clientWidth);
  const stop = () => {
    anchor = null;
    band.hidden = true;
  };
  element.append(band);
  element.addEventListener("pointercancel", stop);
  element.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    anchor = xOf(event);
    element.setPointerCapture(event.pointerId);
  });
  element.addEventListener("pointermove", (event) => {
    if (anchor === null) return;
    const width = Math.abs(xOf(event) - anchor);
    set(band, { hidden: width < LEAST_DRAG, "--left": `${Math.min(anchor, xOf(event))}px`, "--width": `${width}px` });
  });
  element.addEventListener("pointerup", (event) => {
    if (anchor === null) return;
    const ends = [anchor, xOf(event)].sort((a, b) => a - b);
    const { from, to } = shown();
    const [start, end] = ends.map((x) => Math.round(from + ((to - from) * x) / element.clientWidth));
    stop();
    if (ends[1] - ends[0] < LEAST_DRAG) onClick?.(event);
    else app.go(choose?.(start, end) ?? { range: `${start}-${Math.max(end, start + SHORTEST_RANGE_NS)}` });
  });
}
