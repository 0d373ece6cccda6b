/**
 * @import { Changes, Child } from "../types.js"
 * @import { App } from "../app/app.js"
 * @import { Dimension } from "../data/dimensions.js"
 */
import { sumOf } from "../data/memo.js";
import { invalidationsOf, sitesOf } from "../data/sites.js";
import { ranking } from "../data/tree.js";
import { fill, h, set } from "../ui/dom.js";
import { ORIGIN_NAMES, button, card, dot, emptyNote, figure, meter, methodName, shortCommand } from "../ui/parts.js";
import { amountName, amountText, countText, durationText, percent, plural, spaced } from "../ui/units.js";
import { findingsOf } from "./findings.js";
import { hitRate, sitesByState } from "./sites.js";

const RANKED = 8;
const FINDINGS_SHOWN = 6;
/** Where a tier has none of its own. @type {Record<string, string>} */
const TIER_COLOURS = { vm: "core", running: "vm" };

/** Shares of a whole as one bar. @param {{ colour: string, name: string, part: number, text: string }[]} parts */
function stackedBar(parts) {
  const whole = sumOf(parts, ({ part }) => part);
  const shown = parts.filter(({ part }) => part > 0);
  return [
    h(
      ".stacked",
      shown.map(({ colour, name, part }) =>
        set(h("i"), { "--colour": `var(--${colour})`, "--share": part / whole, title: name }),
      ),
    ),
    h(
      ".keys",
      shown.map(({ colour, name, part, text }) =>
        h("span", dot(colour), name, h("b", percent(part, whole)), h("small", text)),
      ),
    ),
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
    const { app } = this;
    const { rows, dimensions } = app.model;
    const measured = app.slice.whole > 0;
    const ranks = measured && !rows.dispatch;
    const rubies = new Set(rows.processes.map(({ ruby, jit }) => `Ruby ${ruby}${jit ? ` with ${jit}` : ""}`));
    const splits = dimensions
      .filter(({ key }) => app.state[key] === undefined && !["state", "tier"].includes(key))
      .reverse();
    fill(
      this.element,
      h(
        ".column.overview",
        h(
          ".headline",
          h(
            ".title",
            set(h("h1", shortCommand(rows.command) || "Profile"), { title: rows.command }),
            h("span.hint", [...rubies].join(", ")),
          ),
          h(".figures", this.#totals()),
        ),
        rows.warnings.map((warning) => h("p.warning", warning)),
        rows.dispatch ? this.#dispatch() : !measured && emptyNote(this.#whyEmpty()),
        !ranks && this.#findings(),
        ranks && [
          h(
            ".cards",
            this.#findings(),
            this.#hottest(),
            this.#ownCode(),
            splits.map((dimension) => this.#split(dimension)),
          ),
          this.#whereItWent(),
        ],
        this.#tiers(),
        card(
          "About the recording",
          app.slice.kept.includes(false) || app.slice.range ? "all of it, whatever is filtered out above" : null,
          rows.notes.map((note) => h("p.note", note)),
        ),
      ),
    );
  }

  #whyEmpty() {
    const { slice, model } = this.app;
    if (slice.narrowed) return "The filters leave nothing.";
    return model.rows.sampled
      ? "No sample was taken: the run was too short. Try --interval 100us, or --mode trace."
      : "Nothing was measured.";
  }

  #totals() {
    const {
      slice,
      model: { rows },
    } = this.app;
    const { range } = slice;
    const length = figure(range ? "Range" : "Duration", durationText(range ? range.to - range.from : rows.durationNs));
    if (rows.dispatch) {
      const judged = sitesOf(slice).filter((site) => site.judged);
      return [
        length,
        figure("Calls", countText(sumOf(judged, ({ calls }) => calls))),
        figure("Hit rate", hitRate(judged)),
        figure("Invalidations", countText(sumOf(invalidationsOf(slice), ({ times }) => times))),
      ];
    }
    const sums = slice.byContext(slice.amount);
    const threads = sumOf(
      new Set(rows.contexts.filter((_, id) => sums[id] > 0).map(({ thread }) => thread)),
      (id) => rows.threads[id].count,
    );
    return [
      length,
      threads > 1 && figure("Threads", countText(threads)),
      rows.amounts.map((amount) =>
        figure(
          amount === "time" && threads > 1 ? "Thread time" : amountName(amount),
          amountText(slice.sum(amount), this.app.model.rows.units[amount]),
        ),
      ),
      slice.has("calls") && figure("Calls", countText(slice.sum("calls"))),
      slice.has("gc") && figure("GC", durationText(slice.sum("gc"))),
    ];
  }

  /** Waits are set apart; the rest goes by the code that was running. */
  #whereItWent() {
    const { app } = this;
    const { slice, model } = app;
    const waits = [
      ["gvl_wait", "Waiting for the GVL"],
      ["cpu_wait", "Waiting for a CPU"],
      ["blocked", "Blocked or asleep"],
      ["wait", "Waiting for other threads"],
    ].filter(([share]) => slice.has(share));
    const self = slice.ownByFunction("working");
    // With --native, the collector's own C functions are its innermost frames.
    const collecting = slice.ownByFunction("gc");
    const parts = Object.entries(ORIGIN_NAMES).map(([colour, name]) => ({
      colour,
      name,
      part:
        colour === "gc"
          ? slice.sum("gc")
          : sumOf(self.keys(), (fn) => (model.functions.origin[fn] === colour ? self[fn] - collecting[fn] : 0)),
    }));
    parts.push(...waits.map(([colour, name]) => ({ colour, name, part: slice.sum(colour) })));
    const title = slice.amount === "time" ? "Where the time went" : `${amountName(slice.amount)} by origin`;
    return card(
      title,
      "by the innermost frame",
      stackedBar(parts.map((one) => ({ ...one, text: app.amount(one.part) }))),
    );
  }

  #tiers() {
    const { app } = this;
    const tiers = app.model.dimensions.find(({ key }) => key === "tier");
    if (!tiers || !app.slice.sum("working")) return null;
    const parts = app.slice
      .split(tiers, "working")
      .map(([tier, part]) => ({
        colour: TIER_COLOURS[tier] ?? tier,
        name: tiers.describe(tier),
        part,
        text: app.amount(part),
      }));
    return card("What was running", "by kind of machine code", stackedBar(parts));
  }

  #dispatch() {
    const {
      slice,
      model: {
        rows: { dispatch },
      },
    } = this.app;
    if (!dispatch) return null;
    const { lostNs, runNs, worthChanging } = dispatch;
    return card(
      "Dispatch",
      slice.narrowed && "the estimate is for the whole recording",
      h(
        "p.verdict",
        worthChanging ? "Misses" : "Dispatch is not worth changing: misses",
        " and invalidations lose an estimated ",
        h("b", `${durationText(lostNs)}, ${percent(Math.min(lostNs, runNs), runNs)}`),
        ` of a run that would take about ${durationText(runNs)} unprofiled.`,
      ),
      stackedBar(
        sitesByState(sitesOf(slice)).map(([state, part]) => ({
          colour: state,
          name: spaced(state),
          part,
          text: plural(part, "site"),
        })),
      ),
    );
  }

  #findings() {
    const {
      slice,
      model: {
        rows: { dispatch },
      },
    } = this.app;
    const all = findingsOf(this.app);
    const shown = this.#allFindings || !dispatch ? all : all.slice(0, FINDINGS_SHOWN);
    const scope = dispatch && [
      "by estimated time lost",
      shown.length < dispatch.findingCount && `, ${shown.length} of ${countText(dispatch.findingCount)}`,
      slice.narrowed && ", in the whole recording",
    ];
    return (
      all.length > 0 &&
      card(
        "Findings",
        scope,
        shown.map(({ figure: value, colour, text }) =>
          set(h(".finding", h("b", value), h("div", text)), { "--colour": `var(--${colour})` }),
        ),
        shown.length < all.length &&
          button(
            "Show more",
            () => {
              this.#allFindings = true;
              this.update();
            },
            "",
          ),
      )
    );
  }

  /** @param {Changes} changes @param {Child} name @param {number} part */
  #rank(changes, name, part, colour = "meter") {
    const { app } = this;
    const whole = app.slice.sum(app.slice.heat);
    return set(
      app.link(
        changes,
        name,
        h("span.number", app.amount(part)),
        h("b.number", percent(part, whole)),
        meter(part, whole, colour),
      ),
      { class: "rank" },
    );
  }

  /** @param {Float64Array} costs @param {(fn: number) => string} viewOf */
  #rankMethods(costs, viewOf) {
    const { app } = this;
    const { search } = app;
    return ranking(costs)
      .filter((fn) => !search.active || search.hits[fn])
      .slice(0, RANKED)
      .map((fn) =>
        this.#rank(
          { view: viewOf(fn), fn },
          h("span.placed", methodName(app, fn), h("span.place", h("bdi", app.model.placeOf(fn).replace(/.*\//, "")))),
          costs[fn],
          app.model.functions.origin[fn],
        ),
      );
  }

  /** @param {string} title @param {string | false} aside @param {HTMLElement[]} rows */
  #ranking(title, aside, rows) {
    const { slice } = this.app;
    const asides = [aside, slice.heat === "working" && "waits aside"];
    return rows.length > 0 && card(title, asides.filter(Boolean).join(", "), rows);
  }

  #hottest() {
    const { slice } = this.app;
    const costs = slice.heat === "working" ? slice.ownByFunction("working") : slice.selfByFunction();
    return this.#ranking(
      "Hottest methods",
      "self",
      this.#rankMethods(costs, () => "graph"),
    );
  }

  #ownCode() {
    const { slice, model } = this.app;
    const rows = this.#rankMethods(slice.reachByFunction(["app"], slice.heat), (fn) =>
      model.hasSource(model.functions.file[fn]) ? "source" : "graph",
    );
    return this.#ranking("Your code", "with its library calls", rows);
  }

  /** @param {Dimension} dimension */
  #split(dimension) {
    const { slice } = this.app;
    const parts = slice.split(dimension, slice.heat);
    const { key, title } = dimension;
    const rows = parts
      .slice(0, RANKED)
      .map(([value, sum]) =>
        this.#rank(
          { [key]: value },
          h("span.clipped", dimension.describe(value), h("small", this.#entries(dimension, value))),
          sum,
        ),
      );
    const aside = parts.length > RANKED && `${RANKED} of ${countText(parts.length)}`;
    return parts.length > 1 && this.#ranking(`By ${key.startsWith("label.") ? title : key}`, aside, rows);
  }

  /**
   * How many requests, jobs or tests had a label's value. Entries have no times.
   * @param {Dimension} dimension
   * @param {string} value
   */
  #entries({ key, values }, value) {
    const { slice, model } = this.app;
    const rows = model.rows.entries.filter(
      (row) => `label.${row.key}` === key && values[row.context] === value && slice.keptPlaces[row.context],
    );
    const count = sumOf(rows, ({ times }) => times);
    return count > 1 && !slice.range && !slice.took && `${countText(count)} ${rows[0].noun}`;
  }
}
