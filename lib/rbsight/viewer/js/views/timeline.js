/** @import { App } from "../app/app.js" @import { Track } from "./timeline_tracks.js" */
import { STATE_NAMES } from "../data/dimensions.js";
import { sumOf } from "../data/memo.js";
import { fill, h, set } from "../ui/dom.js";
import { Painter, newCanvas } from "../ui/painter.js";
import { emptyNote, legend } from "../ui/parts.js";
import { STATES, chooseRangeByDrag, ticksOf } from "../ui/time_axis.js";
import { hideTip, showTip } from "../ui/tooltip.js";
import { plural } from "../ui/units.js";
import { tracksOf } from "./timeline_tracks.js";

/** What each thread did when. One thread is open, with its stacks below it. Only the tracks in sight are drawn. */
export class TimelineView {
  #bar = h(".bar");
  #ruler = h(".ruler");
  #names = h(".names");
  #canvas = newCanvas();
  #area = h(".draggable", this.#canvas);
  #scroller = set(h(".tracks", this.#names, this.#area), { tabindex: 0, "aria-label": "Timeline" });
  #nothing = emptyNote("The filters leave no thread.");
  /** @type {{ track: Track, top: number }[]} */
  #placed = [];

  /** @param {App} app */
  constructor(app) {
    this.app = app;
    this.element = h(".view.timeline", this.#bar, this.#ruler, this.#nothing, this.#scroller);
    chooseRangeByDrag(
      app,
      this.#area,
      () => this.range,
      (event) => {
        const changes = this.#under(event)?.changes;
        if (changes) app.go(changes);
      },
    );
    set(this.#scroller, { onscroll: () => this.#paint() });
    set(this.#area, {
      onpointerleave: hideTip,
      onpointermove: (/** @type {PointerEvent} */ event) => {
        const tip = !event.buttons && this.#under(event)?.tip;
        void (tip ? showTip(event, tip) : hideTip());
      },
    });
  }

  get range() {
    return this.app.slice.range ?? { from: 0, to: this.app.model.endNs };
  }

  get #width() {
    return Math.max(this.#area.clientWidth, 1);
  }

  update() {
    const { app, range } = this;
    const tracks = tracksOf(app, range, this.#width);
    const threads = sumOf(tracks, (track) => track.threads ?? 0);
    let top = 0;
    this.#placed = tracks.map((track) => ({ track, top: (top += track.height) - track.height }));
    this.#nothing.hidden = threads > 0;
    fill(
      this.#bar,
      h("b", plural(threads, "thread")),
      h("span.hint", "Drag to zoom in; the range filters every view. Click a thread for its stacks."),
      legend(
        STATES.filter((state) => state === "running" || app.slice.has(state)).map((state) => [
          state,
          STATE_NAMES[state],
        ]),
      ),
    );
    fill(
      this.#ruler,
      ticksOf(range, this.#width).map(({ x, label }) => set(h("span", label), { "--left": `${x}px` })),
    );
    fill(
      this.#names,
      tracks.map(({ name, height }) => set(h(".name", name), { "--height": `${height}px` })),
    );
    this.#paint();
  }

  /** @param {string} key */
  press(key) {
    const { from, to } = this.range;
    const length = to - from;
    const { endNs } = this.app.model;
    const [shift, grow] =
      { ArrowLeft: [-0.25, 0], ArrowRight: [0.25, 0], "+": [0.25, -0.5], "=": [0.25, -0.5], "-": [-0.5, 1] }[key] ?? [];
    if (shift === undefined) return false;
    const size = Math.round(Math.min(Math.max(length * (1 + grow), 1000), endNs));
    const start = Math.round(Math.min(Math.max(from + length * shift, 0), endNs - size));
    this.app.go({ range: size < endNs ? `${start}-${start + size}` : null }, { step: true });
    return true;
  }

  #paint() {
    const { scrollTop, clientHeight } = this.#scroller;
    const painter = new Painter(this.#canvas, this.#width, clientHeight);
    for (const { x } of ticksOf(this.range, this.#width))
      painter.rectangle(painter.colour("line"), Math.round(x), 0, 1, clientHeight);
    for (const { track, top } of this.#placed) {
      if (top + track.height > scrollTop && top < scrollTop + clientHeight)
        track.paint(painter, top - scrollTop, clientHeight);
    }
  }

  /** @param {PointerEvent} event */
  #under({ clientX, clientY }) {
    const box = this.#area.getBoundingClientRect();
    const y = clientY - box.top;
    const placed = this.#placed.find(({ track, top }) => y >= top && y < top + track.height);
    return placed?.track.at(Math.floor(clientX - box.left), y - placed.top);
  }
}
