/** @import { App } from "./app.js" */
import { Latest } from "../data/memo.js";
import { fill, h, set } from "../ui/dom.js";
import { Painter, newCanvas } from "../ui/painter.js";
import { chooseRangeByDrag, occupancy, paintLayers, rangeText, ticksOf } from "../ui/time_axis.js";
import { durationText } from "../ui/units.js";

const STRIP_HEIGHT = 40;
const STRIP_LABELS = 15;

/** The whole run at a glance, above every view. A range dragged across it filters them. */
export class RangeStrip {
  /** @type {Latest<void>} */
  #painted = new Latest();
  #canvas = newCanvas();
  #window = h(".window");
  #area = h(".draggable", this.#canvas, this.#window);
  #caption = h(".range");

  /** @param {App} app */
  constructor(app) {
    this.app = app;
    this.whole = { from: 0, to: app.model.endNs };
    this.element = h(".strip", this.#area, this.#caption);
    set(this.#area, { title: "Drag to choose a range of time" });
    chooseRangeByDrag(
      app,
      this.#area,
      () => this.whole,
      () => app.go({ range: null }),
    );
  }

  update() {
    const { app } = this;
    const { range } = app.slice;
    const { endNs } = app.model;
    const theme = matchMedia("(prefers-color-scheme: dark)").matches;
    this.#painted.get([app.slice, this.#area.clientWidth, theme, devicePixelRatio], () => this.#paint());
    this.#window.hidden = this.#caption.hidden = !range;
    if (!range) return;
    set(this.#window, {
      "--left": `${(100 * range.from) / endNs}%`,
      "--width": `${(100 * (range.to - range.from)) / endNs}%`,
    });
    fill(
      this.#caption,
      h("b", rangeText(range)),
      h("span", `${durationText(range.to - range.from)} of ${durationText(endNs)}`),
      app.link({ range: null }, "Show the whole run"),
      h("span.caveat", this.#caveat()),
    );
  }

  #caveat() {
    const { model } = this.app;
    const { grainNs, measure } = model.rows;
    if (model.spanWorth().exact) return null;
    const lack = measure === "cpu" ? "it keeps wall time, not CPU time" : "it lacks some samples";
    const reason = grainNs ? `it joins spans shorter than ${durationText(grainNs)}` : lack;
    return `The timeline is coarser than the totals (${reason}), so the figures for a range are estimates.`;
  }

  /** Threads that are blocked are not drawn: there may be hundreds. */
  #paint() {
    const { app } = this;
    const { context } = app.model.spans;
    const { kept } = app.slice;
    const width = Math.max(this.#area.clientWidth, 1);
    const painter = new Painter(this.#canvas, width, STRIP_HEIGHT);
    const spans = Array.from(context.keys()).filter((span) => kept[context[span]]);
    const layers = occupancy(app, spans, this.whole, width).slice(0, -1);
    const most = layers[0].reduce((peak, _, x) => Math.max(peak, layers[0][x] + layers[1][x] + layers[2][x]), 1);
    for (const { x, label } of ticksOf(this.whole, width)) {
      painter.rectangle(painter.colour("line"), Math.round(x), 2, 1, STRIP_HEIGHT);
      if (x + 50 < width) painter.text(label, x + 5, 8);
    }
    paintLayers(painter, layers, { bottom: STRIP_HEIGHT, height: STRIP_HEIGHT - STRIP_LABELS, most });
  }
}
