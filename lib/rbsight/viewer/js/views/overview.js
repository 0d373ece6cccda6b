/** @import { App } from "../app/app.js" */
import { sumOf } from "../data/memo.js";
import { estimateOf, invalidationsOf, sitesOf } from "../data/sites.js";
import { fill, h, set } from "../ui/dom.js";
import { ORIGIN_NAMES, card, dot, emptyNote, figure, shortCommand } from "../ui/parts.js";
import { moreLink } from "../ui/ranked_card.js";
import { amountName, amountText, countText, durationText, percent, plural, spaced } from "../ui/units.js";
import { findingsOf } from "./findings.js";
import { groupsCard, hottestCard, ownCodeCard, requiresCard, waitsCard } from "./rankings.js";
import { hitRate, sitesByState } from "./sites.js";

const FINDINGS_SHOWN = 5;
/** In a narrower window the findings stand above the hottest methods, and not beside them. */
const TWO_COLUMNS = 940;
const FINDINGS_ABOVE = 2;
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
    const splits = dimensions.filter(({ key }) => app.state[key] === undefined && !["state", "tier"].includes(key));
    const leading = splits.filter(({ key }) => key === "class" || rows.rules.units.includes(key.replace("label.", "")));
    const others = splits.filter((one) => !leading.includes(one)).reverse();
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
        h(
          ".cards",
          this.#findings(),
          ranks && hottestCard(app),
          leading.map((dimension) => groupsCard(app, dimension)),
          ranks && [waitsCard(app), ownCodeCard(app), requiresCard(app)],
          others.map((dimension) => groupsCard(app, dimension)),
        ),
        ranks && this.#whereItWent(),
        this.#tiers(),
        card(
          "About the recording",
          !app.slice.usual || app.slice.withoutGems ? "all of it, whatever is filtered out above" : null,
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
    const { slice } = this.app;
    const estimate = estimateOf(slice);
    if (!estimate) return null;
    const { lostNs, runNs, worthChanging } = estimate;
    return card(
      "Dispatch",
      [slice.withoutGems && "in your code", slice.narrowed && "the estimate is for the whole recording"]
        .filter(Boolean)
        .join("; "),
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
    const { app } = this;
    const estimate = estimateOf(app.slice);
    const all = findingsOf(app);
    const few = innerWidth < TWO_COLUMNS && !estimate ? FINDINGS_ABOVE : FINDINGS_SHOWN;
    const shown = app.state.more === "findings" ? all : all.slice(0, few);
    const scope = estimate && [
      "by estimated time lost",
      shown.length < estimate.findingCount && `, ${shown.length} of ${countText(estimate.findingCount)}`,
      app.slice.narrowed && ", in the whole recording",
    ];
    const rows = shown.map(({ figure: value, colour, text }) =>
      set(h(".finding", h("b", value), h("div", text)), { "--colour": `var(--${colour})` }),
    );
    const element = card("Findings", scope, rows, moreLink(app, "findings", all.length, few));
    return all.length > 0 && set(element, { class: estimate ? "card wide" : "card" });
  }
}
