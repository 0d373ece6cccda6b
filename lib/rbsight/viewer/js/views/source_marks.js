/**
 * @import { Child } from "../types.js"
 * @import { App } from "../app/app.js"
 * @import { LineCost } from "../data/lines.js"
 * @import { Site } from "../data/sites.js"
 */
import { eventsOf } from "../data/events.js";
import { grouped, sumOf } from "../data/memo.js";
import { invalidationsOf, sitesOf } from "../data/sites.js";
import { h, set } from "../ui/dom.js";
import { dot } from "../ui/parts.js";
import { codeOnly, coloured } from "../ui/ruby_syntax.js";
import { countText, durationText, plural, spaced } from "../ui/units.js";
import { classCount } from "./sites.js";

/**
 * A call to point out: on the word that makes it and, if it is loud, in a chip at the end of its line.
 * @typedef {{ word: string, wrap(content: Child): HTMLElement, chip: Child, loud: boolean }} Mark
 */

const CALLEES_MARKED = 6;

/** Wherever a method of this name is called in a line of code. @param {string} code @param {string} word */
function callsOf(code, word) {
  const places = [];
  for (let at = word ? code.indexOf(word) : -1; at >= 0; at = code.indexOf(word, at + word.length)) {
    const before = code.slice(0, at);
    const after = code[at + word.length] ?? "";
    const alone = /[\w\P{ASCII}]/u.test(word)
      ? !/(?:[\w\P{ASCII}@$]|(?<![:&]):|def (?:self\.)?)$/u.test(before) && !/[\w\P{ASCII}?!:]/u.test(after)
      : before.endsWith(" ") && after === " ";
    if (alone) places.push({ from: at, to: at + word.length });
  }
  return places;
}

/** What happened on the lines of one file: calls, inline caches, invalidations and events. */
export class SourceMarks {
  /** @param {App} app @param {number} file */
  constructor(app, file) {
    /** @template {{ file: number, line: number }} T @param {T[]} rows */
    const byLine = (rows) =>
      grouped(
        rows.filter((row) => row.file === file),
        ({ line }) => line,
      );
    this.app = app;
    this.sites = byLine(sitesOf(app.slice).filter(({ via }) => !via));
    this.invalidations = byLine(invalidationsOf(app.slice));
    this.events = byLine(eventsOf(app.slice));
  }

  /**
   * The line's text with its calls marked, and then its chips.
   * @param {number} line
   * @param {string} text
   * @param {LineCost} [cost]
   */
  decorate(line, text, cost) {
    // A profile has no columns, so the calls of one name on a line are not told apart.
    const sites = grouped(this.sites.get(line) ?? [], ({ kind, name }) =>
      kind.endsWith("super") ? "super" : name.replace(/(?<=[\w\P{ASCII}])=$/u, ""),
    );
    const marks = this.app.model.rows.dispatch
      ? Array.from(sites, ([word, all]) => this.#site(word, all))
      : this.#callees(cost);
    const code = marks.length ? codeOnly(text) : "";
    const stretches = marks.flatMap(({ word, wrap }) => callsOf(code, word).map((place) => ({ ...place, wrap })));
    return [
      h(
        "code",
        coloured(
          text,
          stretches.sort((a, b) => a.from - b.from),
        ),
      ),
      marks.map(({ loud, chip }) => loud && chip),
      this.#otherChips(line),
    ];
  }

  /** @param {LineCost | undefined} cost @returns {Mark[]} */
  #callees(cost) {
    const { app } = this;
    const { name, origin, file } = app.model.functions;
    return [...(cost?.callees ?? [])]
      .sort((a, b) => b[1] - a[1])
      .slice(0, CALLEES_MARKED)
      .map(([fn, total], rank) => {
        const word = name[fn].startsWith("block in ") ? "" : (/^[^#]*?[#.]([^#.]+)$/s.exec(name[fn])?.[1] ?? "");
        const title = `${name[fn]}: ${app.amount(total)} (${app.share(total)}) from this line`;
        const wrap = (/** @type {Child} */ content) =>
          set(app.link({ fn, view: app.model.hasSource(file[fn]) ? "source" : "graph" }, content), {
            title,
            class: "call",
          });
        const chip = set(wrap([dot(origin[fn]), name[fn].replace(/(?:\w+::)+/, ""), h("b", app.share(total))]), {
          class: "chip",
        });
        return { word, wrap, chip, loud: rank < 3 && total * 200 >= app.slice.whole };
      });
  }

  /** The site with the most misses stands for them all. @param {string} word @param {Site[]} sites @returns {Mark} */
  #site(word, sites) {
    const { app } = this;
    const [worst] = sites.sort((a, b) => b.misses - a.misses);
    const { name, state, misses } = worst;
    const title = sites
      .flatMap((site) => [
        `${site.name}: ${spaced(site.state)}, ${plural(site.calls, "call")}, ${plural(site.misses, "miss", "misses")}`,
        ...new Set(site.receivers.slice(0, CALLEES_MARKED).map(([, , target]) => `  ${target}`)),
      ])
      .join("\n");
    const wrap = (/** @type {Child} */ content) =>
      set(app.link({ view: "sites", site: worst.id, q: null }, content), {
        title,
        class: "call site",
        "--colour": `var(--${state})`,
      });
    const facts = worst.classes > 1 ? `${classCount(app, worst)} classes` : worst.cause;
    const chip = set(wrap([dot(state), `${name}: ${facts}`, h("b", plural(misses, "miss", "misses"))]), {
      class: "chip",
    });
    return { word, wrap, chip, loud: worst.judged && misses > 1 };
  }

  /** @param {number} line */
  #otherChips(line) {
    const { app } = this;
    return [
      this.invalidations
        .get(line)
        ?.map(({ id, cause, times }) =>
          set(
            app.link(
              { view: "invalidations", invalidation: id, q: null },
              dot("gc"),
              spaced(cause),
              h("b", `×${countText(times)}`),
            ),
            { class: "chip" },
          ),
        ),
      Array.from(
        grouped(this.events.get(line) ?? [], ({ kind }) => kind),
        ([kind, all]) =>
          set(
            app.link(
              { view: "events", event: all[0].id, q: null },
              dot("event"),
              `${kind} ×${countText(sumOf(all, ({ times }) => times))}`,
              h("b", durationText(sumOf(all, ({ durationNs }) => durationNs))),
            ),
            { class: "chip", title: all[0].name },
          ),
      ),
    ];
  }
}
