/**
 * @import { Child } from "../types.js"
 * @import { App } from "../app/app.js"
 * @import { Branch } from "../data/branches.js"
 * @import { Box } from "./flame_layout.js"
 */
import { Branches } from "../data/branches.js";
import { STATE_NAMES } from "../data/dimensions.js";
import { Latest, sumOf } from "../data/memo.js";
import { fill, h, set } from "../ui/dom.js";
import { BOX_HEIGHT, FADED, Painter, newCanvas } from "../ui/painter.js";
import { ORIGIN_NAMES, emptyNote, legend, methodName, segments } from "../ui/parts.js";
import { hideTip, showTip, tipFigures } from "../ui/tooltip.js";
import { callsText, percent, plural } from "../ui/units.js";
import { FlameLayout, framesOf } from "./flame_layout.js";

/** The parts of a self time that are drawn under their frame. @type {Record<string, string>} */
const SELF_PARTS = {
  jit: ORIGIN_NAMES.jit,
  gvl_wait: STATE_NAMES.gvl_wait,
  cpu_wait: STATE_NAMES.cpu_wait,
  blocked: STATE_NAMES.blocked,
  wait: "Waiting for other threads",
};
const CHAIN_ENDS = 5;
/** How far the layout runs past what is in sight, and so how far one can scroll at once. */
const ROWS_AHEAD = 150;

export class FlameView {
  /** @type {Latest<Branches>} */
  #branches = new Latest();
  /** @type {Latest<FlameLayout>} */
  #layout = new Latest();
  /** @type {Latest<number>} */
  #scrolled = new Latest();
  #bar = h(".bar");
  #canvas = newCanvas();
  #hover = set(h(".hover"), { hidden: true });
  #sheet = h(".sheet", this.#canvas, this.#hover);
  #scroller = set(h(".flame", this.#sheet), { tabindex: 0, "aria-label": "Flame graph" });
  #nothing = emptyNote("The filters leave nothing to draw.");

  /** @param {App} app */
  constructor(app) {
    this.app = app;
    this.element = h(".view", this.#bar, this.#nothing, this.#scroller);
    set(this.#scroller, { onscroll: () => this.#paint() });
    set(this.#canvas, {
      onmousemove: (/** @type {MouseEvent} */ event) => this.#point(event),
      onmouseleave: () => this.#unpoint(),
      onclick: (/** @type {MouseEvent} */ event) => this.#zoom(this.#boxAt(event)?.branch),
    });
  }

  get branches() {
    const { slice, state, model } = this.app;
    const only = this.app.id("only", model.functionCount);
    return this.#branches.get([slice, state.invert, only], () => new Branches(slice, Boolean(state.invert), only));
  }

  get layout() {
    const { branches, app } = this;
    const zoom = branches.find(app.state.zoom);
    const width = this.#sheet.clientWidth;
    this.#scrolled.get([zoom], () => (this.#scroller.scrollTop = 0));
    return this.#layout.get([zoom, width, app.state.fold, app.search, app.fn], () => {
      const parts = branches.inverted ? [] : Object.keys(SELF_PARTS).filter((part) => app.slice.has(part));
      const selfParts = new Map(parts.map((part) => [part, app.slice.own(part)]));
      return new FlameLayout(branches, zoom, { width, selfParts, foldable: this.#foldable() });
    });
  }

  /** Library code and direct recursion, unless it is being looked for. @returns {(branch: Branch) => boolean} */
  #foldable() {
    const { model, search, state, fn: selected } = this.app;
    const leaves = this.branches.inverted ? 1 : 0;
    return ({ fn, parent, depth }) =>
      state.fold !== "off" &&
      depth > leaves &&
      (fn === parent?.fn ||
        (["gem", "core"].includes(model.functions.origin[fn]) && !search.hits[fn] && fn !== selected));
  }

  update() {
    const { app, branches } = this;
    const { origin } = app.model.functions;
    const totals = app.slice.totalByFunction();
    const present = new Set(/** @type {string[]} */ (origin.filter((_, fn) => totals[fn] > 0)));
    if (app.slice.has("jit")) present.add("jit");
    fill(
      this.#bar,
      segments(
        [app.link({ invert: null }, "Top down"), app.link({ invert: 1 }, "Inverted")],
        Number(branches.inverted),
      ),
      set(
        segments(
          [app.link({ fold: null }, "Folded"), app.link({ fold: "off" }, "Every frame")],
          Number(app.state.fold === "off"),
        ),
        { title: "A chain of library frames that only pass the work on can take one row" },
      ),
      branches.root.fn >= 0 &&
        h(
          "span.chip",
          branches.inverted ? "Callers of" : "All calls of",
          methodName(app, branches.root.fn),
          set(app.link({ only: null }, "×"), { "aria-label": "Show the whole profile" }),
        ),
      this.layout.zoom.depth ? app.link({ zoom: null }, "Reset zoom") : h("span.hint", "Click a frame to zoom in."),
      legend(Object.entries(ORIGIN_NAMES).filter(([name]) => present.has(name))),
    );
    this.#nothing.hidden = branches.root.total > 0;
    this.#paint();
  }

  /** @param {string} key */
  press(key) {
    const { app, branches } = this;
    const { zoom } = this.layout;
    const siblings = zoom.parent ? branches.children(zoom.parent) : [];
    const place = siblings.indexOf(zoom);
    const moves = {
      ArrowUp: zoom.parent,
      ArrowDown: branches.children(zoom)[0],
      ArrowLeft: siblings[place - 1],
      ArrowRight: siblings[place + 1],
    };
    if (key in moves) this.#zoom(moves[/** @type {keyof typeof moves} */ (key)], true);
    else if (key === "i") app.go({ invert: branches.inverted ? null : 1 });
    else if (key === "f") app.go({ fold: app.state.fold ? null : "off" });
    else if (key === "Enter" && app.fn >= 0) app.go({ view: "graph" });
    else if (key === "Escape" && zoom.depth) app.go({ zoom: null });
    else if (key === "Escape" && branches.root.fn >= 0) app.go({ only: null });
    else return false;
    return true;
  }

  /** @param {Branch | null | undefined} branch */
  #zoom(branch, step = false) {
    if (!branch) return;
    const { branches } = this;
    const fn = branch.fn < 0 ? null : branch.fn;
    this.app.go(
      { zoom: branches.token(branch), fn, path: branches.inverted || fn === null ? null : branch.nodes[0] },
      { step },
    );
  }

  #paint() {
    const { layout } = this;
    const { scrollTop, clientHeight } = this.#scroller;
    const first = Math.floor(scrollTop / BOX_HEIGHT);
    const last = Math.ceil((scrollTop + clientHeight) / BOX_HEIGHT);
    layout.extendTo(last + ROWS_AHEAD);
    this.#sheet.style.height = `${Math.max(layout.rows.length * BOX_HEIGHT + BOX_HEIGHT, clientHeight)}px`;
    this.#unpoint();
    const painter = new Painter(this.#canvas, layout.width, clientHeight);
    for (const box of layout.rows.slice(first, last).flat())
      this.#paintBox(painter, box, box.row * BOX_HEIGHT - scrollTop, box.branch.depth < layout.zoom.depth);
  }

  /** @param {Painter} painter @param {Box} box @param {number} y @param {boolean} above the zoom */
  #paintBox(painter, box, y, above) {
    const { app } = this;
    const { search } = app;
    const { branch, x, width, kind } = box;
    const named = kind === "frame" && branch.fn >= 0;
    const hit = named && search.hits[branch.fn] > 0;
    const colour =
      named || kind === "chain"
        ? painter.colourOf(app.model, framesOf(box)[0])
        : painter.colour(kind in SELF_PARTS ? `${kind}-soft` : "neutral-box");
    painter.strength = search.active && !hit ? FADED : above ? 0.6 : 1;
    painter.box(
      colour,
      x,
      y,
      width,
      this.#nameOf(box),
      kind === "callers" ? undefined : () => `${app.amount(box.total)}  ${app.share(box.total)}`,
    );
    if (kind === "chain") painter.pleats(x, y, width);
    if (named && branch.fn === app.fn) painter.outline(x, y, width);
  }

  /** @param {Box} box */
  #nameOf(box) {
    const { kind, branch, count } = box;
    const { model } = this.app;
    if (kind === "callers") return `… ${plural(count, "more frame")}`;
    if (kind === "narrow") return plural(count, "narrow frame");
    if (kind === "rest") return "Inside the folded frames";
    if (kind === "chain") return `${model.labelOf(framesOf(box)[0])}  +${count - 1}`;
    return SELF_PARTS[kind] ?? (branch.fn < 0 ? "All" : model.labelOf(branch.fn));
  }

  /** @param {MouseEvent} event */
  #boxAt({ offsetX, offsetY }) {
    const row = this.layout.rows[Math.floor((offsetY + this.#scroller.scrollTop) / BOX_HEIGHT)];
    return row?.findLast(({ x, width }) => offsetX >= Math.floor(x) && offsetX < x + width);
  }

  /** @param {MouseEvent} event */
  #point(event) {
    const box = this.#boxAt(event);
    if (!box) return this.#unpoint();
    set(this.#hover, {
      hidden: false,
      "--left": `${box.x}px`,
      "--top": `${box.row * BOX_HEIGHT}px`,
      "--width": `${box.width}px`,
    });
    this.#canvas.style.cursor = "pointer";
    showTip(event, this.#describe(box));
  }

  #unpoint() {
    this.#hover.hidden = true;
    this.#canvas.style.cursor = "";
    hideTip();
  }

  /** Its first and last few frames. @param {Box} box */
  #listChain(box) {
    const { count } = box;
    const fns = framesOf(box);
    const rows = (/** @type {number[]} */ some) => some.map((fn) => h(".place", this.app.model.labelOf(fn)));
    return count > CHAIN_ENDS * 2 + 1
      ? [rows(fns.slice(0, CHAIN_ENDS)), h(".place", "⋮"), rows(fns.slice(-CHAIN_ENDS))]
      : rows(fns);
  }

  /** @param {Box} box @returns {Child} */
  #describe(box) {
    const { app } = this;
    const { slice } = app;
    const { branch, total } = box;
    const { zoom } = this.layout;
    const named = box.kind === "frame" && branch.fn >= 0;
    const exact = named && !this.branches.inverted;
    const sum = (/** @type {Float64Array} */ values) => sumOf(branch.nodes, (node) => values[node]);
    return [
      named
        ? [methodName(app, branch.fn), h(".place", app.model.placeOf(branch.fn))]
        : h("b", box.kind === "chain" ? `${plural(box.count, "frame")}, folded` : this.#nameOf(box)),
      box.kind === "chain" && this.#listChain(box),
      box.kind !== "callers" &&
        tipFigures([
          ["Total", app.amount(total), app.share(total)],
          exact && ["Self", app.amount(sum(slice.self())), app.share(sum(slice.self()))],
          exact && slice.has("calls") && ["Calls", callsText(sum(slice.own("calls")))],
          zoom.depth > 0 && branch.depth > zoom.depth && ["Of the zoom", "", percent(total, zoom.total)],
        ]),
    ];
  }
}
