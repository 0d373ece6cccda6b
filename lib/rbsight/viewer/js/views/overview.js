/** @import { Changes, Child } from "../types.js" @import { App } from "../app/app.js" @import { Dimension } from "../data/dimensions.js" */
import { sumOf } from "../data/memo.js";
import { invalidationsOf, sitesOf } from "../data/sites.js";
import { ranking } from "../data/tree.js";
import { fill, h, set } from "../ui/dom.js";
import { ORIGIN_NAMES, button, card, dot, emptyNote, figure, meter, methodName } from "../ui/parts.js";
import { AMOUNT_NAMES, amountText, countText, durationText, percent, plural, spaced } from "../ui/units.js";
import { findingsOf } from "./findings.js";
import { hitRate, sitesByState } from "./sites.js";

const RANKED = 8;
const FINDINGS_SHOWN = 6;

/** Shares of a whole as one bar. @param {{ colour: string, name: string, part: number, text: string }[]} parts */
function stackedBar(parts) {
  const whole = sumOf(parts, ({ part }) => part), shown = parts.filter(({ part }) => part > 0);
  return [
    h(".stacked", shown.map(({ colour, name, part }) => set(h("i"), { "--colour": `var(--${colour})`, "--share": part / whole, title: name }))),
    h(".keys", shown.map(({ colour, name, part, text }) => h("span", dot(colour), name, h("b", percent(part, whole)), h("small", text)))),
  ];
}

/** Where the time went, and what stands out. */
export class Overview {
  element = h(".view.scrolling");
  #allFindings = false;

  /** @param {App} app */
  constructor(app) {
    this.app = app;
  }

  update() {
    const { app } = this, { rows, dimensions } = app.model, measured = app.slice.whole > 0;
    const rubies = new Set(rows.processes.map(({ ruby, jit }) => `Ruby ${ruby}${jit ? ` with ${jit}` : ""}`));
    const splits = dimensions.filter(({ key }) => app.state[key] === undefined && key !== "state");
    fill(this.element, h(".column.overview",
      h(".headline", h(".title", set(h("h1", rows.command || "Profile"), { title: rows.command }), h("span.hint", [...rubies].join(", "))),
        h(".figures", this.#totals())),
      rows.warnings.map((warning) => h("p.warning", warning)),
      rows.dispatch ? this.#dispatch() : measured ? this.#whereItWent() : emptyNote(this.#whyEmpty()),
      this.#findings(),
      !rows.dispatch && measured && h(".cards", this.#hottest(), this.#ownCode(), splits.map((dimension) => this.#split(dimension))),
      card("About the recording", app.slice.narrowed && "before the filters above", rows.notes.map((note) => h("p.note", note)))));
  }

  #whyEmpty() {
    const { slice, model } = this.app;
    if (slice.narrowed) return "The filters leave nothing.";
    return model.rows.mode === "sample" ? "No sample was taken: the run was too short. Try --interval 100us, or --mode trace." : "Nothing was measured.";
  }

  #totals() {
    const { slice, model: { rows } } = this.app, { range } = slice;
    const length = figure(range ? "Range" : "Duration", durationText(range ? range.to - range.from : rows.durationNs));
    if (rows.dispatch) {
      const judged = sitesOf(slice).filter((site) => site.judged);
      return [length, figure("Calls", countText(sumOf(judged, ({ calls }) => calls))), figure("Hit rate", hitRate(judged)),
        figure("Invalidations", countText(sumOf(invalidationsOf(slice), ({ times }) => times)))];
    }
    const threads = sumOf(new Set(rows.contexts.filter((_, id) => slice.kept[id]).map(({ thread }) => thread)), (id) => rows.threads[id].count);
    return [
      length, threads > 1 && figure("Threads", countText(threads)),
      rows.amounts.map((amount) => figure(amount === "time" && threads > 1 ? "Their time" : AMOUNT_NAMES[amount], amountText(slice.sum(amount), amount))),
      slice.has("calls") && figure("Calls", countText(slice.sum("calls"))), slice.has("gc") && figure("GC", durationText(slice.sum("gc"))),
    ];
  }

  /** Waits are set apart; the rest goes by the code that was running. */
  #whereItWent() {
    const { app } = this, { slice, model } = app;
    const waits = [["gvl_wait", "Waiting for the GVL"], ["blocked", "Blocked or asleep"], ["wait", "Waiting for other threads"]]
      .filter(([share]) => slice.has(share));
    const self = model.rows.mode === "sample" ? slice.ownByFunction("working") : slice.selfByFunction();
    const parts = Object.entries(ORIGIN_NAMES).map(([colour, name]) =>
      ({ colour, name, part: sumOf(self.keys(), (fn) => model.functions.origin[fn] === colour ? self[fn] : 0) }));
    parts.push(...waits.map(([colour, name]) => ({ colour, name, part: slice.sum(colour) })));
    const title = slice.amount === "time" ? "Where the time went" : `${AMOUNT_NAMES[slice.amount]} by origin`;
    return card(title, "by the innermost frame", stackedBar(parts.map((one) => ({ ...one, text: app.amount(one.part) }))));
  }

  #dispatch() {
    const { slice, model: { rows: { dispatch } } } = this.app;
    if (!dispatch) return null;
    const { lostNs, runNs, worthChanging } = dispatch;
    return card("Dispatch", slice.narrowed && "the estimate is for the whole recording",
      h("p.verdict", worthChanging ? "Misses" : "Dispatch is not worth changing: misses", " and invalidations lose an estimated ",
        h("b", `${durationText(lostNs)}, ${percent(Math.min(lostNs, runNs), runNs)}`), ` of a run that would take about ${durationText(runNs)} unprofiled.`),
      stackedBar(sitesByState(sitesOf(slice)).map(([state, part]) => ({ colour: state, name: spaced(state), part, text: plural(part, "site") }))));
  }

  #findings() {
    const { slice, model: { rows: { dispatch } } } = this.app, all = findingsOf(this.app);
    const shown = this.#allFindings || !dispatch ? all : all.slice(0, FINDINGS_SHOWN);
    const scope = dispatch && `the ${countText(shown.length)} dearest of ${countText(dispatch.findingCount)}${slice.narrowed ? " in the whole recording" : ""}`;
    return all.length > 0 && card("Findings", scope,
      shown.map(({ figure: value, colour, text }) => set(h(".finding", h("b", value), h("div", text)), { "--colour": `var(--${colour})` })),
      shown.length < all.length && button("Show more", () => {
        this.#allFindings = true;
        this.update();
      }, ""));
  }

  /** @param {Changes} changes @param {Child} name @param {number} part @param {number} whole */
  #rank(changes, name, part, whole, colour = "meter") {
    const { app } = this;
    return set(app.link(changes, name, h("span.number", app.amount(part)), h("b.number", percent(part, whole)), meter(part, whole, colour)), { class: "rank" });
  }

  /** With several threads, wall time is mostly their waiting for each other. */
  get #ranksByRunning() {
    return this.app.model.rows.concurrent && this.app.slice.has("working");
  }

  /** @param {Float64Array} costs @param {(fn: number) => string} viewOf */
  #rankMethods(costs, viewOf) {
    const { app } = this, { slice, search } = app, whole = this.#ranksByRunning ? slice.sum("working") : slice.whole;
    return ranking(costs).filter((fn) => !search.active || search.hits[fn]).slice(0, RANKED)
      .map((fn) => this.#rank({ view: viewOf(fn), fn }, methodName(app, fn), costs[fn], whole, app.model.functions.origin[fn]));
  }

  #hottest() {
    const { slice } = this.app, running = this.#ranksByRunning;
    const rows = this.#rankMethods(running ? slice.ownByFunction("working") : slice.selfByFunction(), () => "graph");
    return rows.length > 0 && card("Hottest methods", running ? "self, of the running time" : "self", rows);
  }

  #ownCode() {
    const { slice, model } = this.app, running = this.#ranksByRunning;
    const rows = this.#rankMethods(slice.reachByFunction(["app"], running ? "working" : slice.amount),
      (fn) => model.hasSource(model.functions.file[fn]) ? "source" : "graph");
    return rows.length > 0 && card("Your code", `with the libraries that it calls${running ? ", of the running time" : ""}`, rows);
  }

  /** @param {Dimension} dimension */
  #split(dimension) {
    const { slice } = this.app, running = this.#ranksByRunning, metric = running ? "working" : slice.amount;
    const parts = slice.split(dimension, metric), whole = slice.sum(metric);
    const rows = parts.slice(0, RANKED).map(([value, sum]) => this.#rank({ [dimension.key]: value }, h("span.clipped", dimension.describe(value)), sum, whole));
    const aside = [running && "of the running time", parts.length > RANKED && `${RANKED} of ${countText(parts.length)}`].filter(Boolean).join(", ");
    return parts.length > 1 && card(`By ${dimension.key.startsWith("label.") ? `label ${dimension.title}` : dimension.key}`, aside, rows);
  }
}
