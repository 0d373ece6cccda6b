/** @import { Child } from "../types.js" @import { App } from "../app/app.js" @import { LineCost } from "../data/lines.js" @import { Site } from "../data/sites.js" */
import { eventsOf } from "../data/events.js";
import { grouped, sumOf } from "../data/memo.js";
import { invalidationsOf, sitesOf } from "../data/sites.js";
import { h, set } from "../ui/dom.js";
import { dot } from "../ui/parts.js";
import { coloured } from "../ui/ruby_syntax.js";
import { countText, durationText, plural, spaced } from "../ui/units.js";
import { classCount } from "./sites.js";

/**
 * A call to point out: on the word that makes it, or else at the end of its line.
 * @typedef {{ word: string, wrap(content: Child): HTMLElement, chip: Child, loud: boolean }} Mark
 */

const CALLEES_MARKED = 6;

/** Where a name stands in a line as a whole word, outside the stretches already taken. @param {string} text @param {string} word @param {number[][]} taken */
function findWord(text, word, taken) {
  for (let at = word ? text.indexOf(word) : -1; at >= 0; at = text.indexOf(word, at + 1)) {
    const before = text.slice(0, at), end = at + word.length;
    const joined = /\w/.test(word) ? /(?:[\w@$]|(?<!:):|def (?:self\.)?)$/.test(before) || /[\w?!:]/.test(text[end] ?? "") : !/ $/.test(before) || text[end] !== " ";
    if (!joined && !taken.some(([from, to]) => at < to && end > from)) return at;
  }
  return -1;
}

/** What happened on the lines of one file: calls, inline caches, invalidations and events. */
export class SourceMarks {
  /** @param {App} app @param {number} file */
  constructor(app, file) {
    /** @template {{ file: number, line: number }} T @param {T[]} rows */
    const byLine = (rows) => grouped(rows.filter((row) => row.file === file), ({ line }) => line);
    this.app = app;
    this.sites = byLine(sitesOf(app.slice).filter(({ via }) => !via));
    this.invalidations = byLine(invalidationsOf(app.slice));
    this.events = byLine(eventsOf(app.slice));
  }

  /** The line's text with its calls marked, and then its chips. @param {number} line @param {string} text @param {LineCost} [cost] */
  decorate(line, text, cost) {
    const marks = this.app.model.rows.dispatch ? this.sites.get(line)?.map((site) => this.#site(site)) ?? [] : this.#callees(cost);
    /** @type {number[][]} */
    const taken = [];
    const chips = marks.map((mark, index) => {
      const at = findWord(text, mark.word, taken);
      if (at >= 0) taken.push([at, at + mark.word.length, index]);
      return mark.loud && mark.chip;
    });
    const wrapped = taken.sort((a, b) => a[0] - b[0]).map(([from, to, index]) => ({ from, to, wrap: marks[index].wrap }));
    return [h("code", coloured(text, wrapped)), chips, this.#otherChips(line)];
  }

  /** @param {LineCost | undefined} cost @returns {Mark[]} */
  #callees(cost) {
    const { app } = this, { name, origin, file } = app.model.functions;
    return [...cost?.callees ?? []].sort((a, b) => b[1] - a[1]).slice(0, CALLEES_MARKED).map(([fn, total], rank) => {
      const word = name[fn].startsWith("block in ") ? "" : /^[^#]*?[#.]([^#.]+)$/s.exec(name[fn])?.[1] ?? "";
      const title = `${name[fn]}: ${app.amount(total)} (${app.share(total)}) from this line`;
      const wrap = (/** @type {Child} */ content) =>
        set(app.link({ fn, view: app.model.hasSource(file[fn]) ? "source" : "graph" }, content), { title, class: "call" });
      const chip = set(wrap([dot(origin[fn]), name[fn].replace(/(?:\w+::)+/, ""), h("b", app.share(total))]), { class: "chip" });
      return { word, wrap, chip, loud: rank < 3 && total * 200 >= app.slice.whole };
    });
  }

  /** @param {Site} site @returns {Mark} */
  #site(site) {
    const { app } = this, { name, state, calls, misses, kind } = site;
    const targets = site.receivers.map(([, , target]) => target).slice(0, 5);
    const title = [`${name}: ${spaced(state)}, ${plural(calls, "call")}, ${plural(misses, "miss", "misses")}`, ...new Set(targets)].join("\n");
    const wrap = (/** @type {Child} */ content) =>
      set(app.link({ view: "sites", site: site.id, q: null }, content), { title, class: "call site", "--colour": `var(--${state})` });
    const facts = site.classes > 1 ? `${classCount(app, site)} classes` : site.cause;
    const chip = set(wrap([dot(state), `${name}: ${facts}`, h("b", plural(misses, "miss", "misses"))]), { class: "chip" });
    return { word: kind.endsWith("super") ? "super" : name.replace(/(?<=\w)=$/, ""), wrap, chip, loud: site.judged && misses > 1 };
  }

  /** @param {number} line */
  #otherChips(line) {
    const { app } = this;
    return [
      this.invalidations.get(line)?.map(({ id, cause, times }) => set(
        app.link({ view: "invalidations", invalidation: id }, dot("gc"), spaced(cause), h("b", `×${countText(times)}`)), { class: "chip" })),
      Array.from(grouped(this.events.get(line) ?? [], ({ kind }) => kind), ([kind, all]) => set(
        app.link({ view: "events", event: all[0].id }, dot("event"), `${kind} ×${countText(sumOf(all, ({ times }) => times))}`,
          h("b", durationText(sumOf(all, ({ durationNs }) => durationNs)))), { class: "chip", title: all[0].name })),
    ];
  }
}
