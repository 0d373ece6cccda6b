/** @import { App } from "../app/app.js" @import { Edge } from "../data/edges.js" */
import { calleesOf, callersOf } from "../data/edges.js";
import { ranking } from "../data/tree.js";
import { fill, h, set } from "../ui/dom.js";
import { button, emptyNote, figure, methodLink, methodName, placeOfMethod, shareCell } from "../ui/parts.js";
import { callsText, plural } from "../ui/units.js";

const NEIGHBOURS = 6;

/** A method with its callers above it and its callees below. The hottest of each are next to it. */
export class CallGraphView {
  element = h(".view.scrolling");
  /** The lists that are shown in full, and for which method. */
  #opened = { fn: -1, nouns: new Set() };
  /** @type {{ ArrowUp?: number, ArrowDown?: number }} */
  #nearest = {};

  /** @param {App} app */
  constructor(app) {
    this.app = app;
  }

  update() {
    const { app } = this;
    const { slice, search } = app;
    const fn = app.fn < 0 ? this.#hottest() : app.fn;
    if (fn === undefined) return void fill(this.element, emptyNote("No method is left by the search and the filters."));
    if (!slice.totalByFunction()[fn] && !slice.ownByFunction("calls")[fn])
      return void fill(this.element, emptyNote("The filters leave nothing of ", methodName(app, fn), "."));
    if (this.#opened.fn !== fn) {
      this.#opened = { fn, nouns: new Set() };
      this.element.scrollTop = 0;
    }
    const callers = callersOf(slice, fn);
    const callees = calleesOf(slice, fn);
    const total = slice.totalByFunction()[fn];
    const other = (/** @type {Edge[]} */ edges) => edges.find((edge) => edge.fn !== fn)?.fn;
    const recursive = [callers, callees].some((edges) => edges.reduce((sum, edge) => sum + edge.total, 0) > total);
    this.#nearest = { ArrowUp: other(callers), ArrowDown: other(callees) };
    const matches = search.active
      ? ranking(slice.totalByFunction())
          .filter((id) => search.hits[id])
          .slice(0, NEIGHBOURS)
      : [];
    fill(
      this.element,
      h(
        ".column.graph",
        matches.length > 0 &&
          h(
            ".matches",
            h("span.hint", "Matches"),
            matches.map((id) => h("span.chip", methodLink(app, id))),
          ),
        this.#neighbours("caller", callers, total),
        h(".arrow"),
        this.#subject(fn),
        h(".arrow"),
        this.#neighbours("callee", callees, total),
        h(
          "p.hint",
          "Each row has the figures of those calls alone, and their share of this method's total.",
          recursive && " Under recursion the rows overlap, so they add up to more than it.",
        ),
      ),
    );
  }

  /** @param {string} key */
  press(key) {
    if (key !== "ArrowUp" && key !== "ArrowDown") return false;
    const fn = this.#nearest[key];
    if (fn !== undefined) this.app.go({ fn });
    return true;
  }

  #hottest() {
    const { slice, search } = this.app;
    const costs = [slice.selfByFunction(), slice.totalByFunction(), slice.ownByFunction("calls")];
    return costs.flatMap(ranking).find((fn) => !search.active || search.hits[fn]);
  }

  /** @param {number} fn */
  #subject(fn) {
    const { app } = this;
    const { slice } = app;
    /** @param {string} label @param {number} amount */
    const amountOf = (label, amount) => figure(label, app.amount(amount), app.share(amount));
    return h(
      "section.card.subject",
      h(".title", h("h1", methodName(app, fn)), placeOfMethod(app, fn)),
      h(
        ".figures",
        amountOf("Total", slice.totalByFunction()[fn]),
        amountOf("Self", slice.selfByFunction()[fn]),
        slice.ownByFunction("wait")[fn] > 0 && amountOf("Wait", slice.ownByFunction("wait")[fn]),
        slice.has("calls") && figure("Calls", callsText(slice.ownByFunction("calls")[fn])),
      ),
    );
  }

  /** @param {"caller" | "callee"} noun @param {Edge[]} edges @param {number} whole */
  #neighbours(noun, edges, whole) {
    const { app } = this;
    const counted = app.slice.has("calls");
    const shown = this.#opened.nouns.has(noun) || edges.length <= NEIGHBOURS + 1 ? edges : edges.slice(0, NEIGHBOURS);
    const rows = shown.map(({ fn, total, self, calls }) =>
      set(
        h(
          ".edge",
          h("span.number", app.amount(total)),
          shareCell(total, whole),
          h("span.number.spare", self ? app.amount(self) : "–"),
          counted && h("span.number", callsText(calls)),
          methodLink(app, fn),
          placeOfMethod(app, fn),
        ),
        { "data-hit": app.search.hits[fn] > 0 },
      ),
    );
    if (shown !== edges) {
      rows.push(
        button(
          `Show ${plural(edges.length - shown.length, `more ${noun}`)}`,
          () => {
            const top = () => this.element.querySelector(".subject")?.getBoundingClientRect().top ?? 0;
            const before = top();
            this.#opened.nouns.add(noun);
            this.update();
            this.element.scrollTop += top() - before;
          },
          "",
        ),
      );
    }
    const head = h(
      ".edge.head",
      h("span.number", "Total"),
      h("span.share"),
      h("span.number.spare", "Self"),
      counted && h("span.number", "Calls"),
      h("span", edges.length ? plural(edges.length, noun) : `No ${noun}s`),
    );
    return h(`section.card.${noun}s${counted ? ".counted" : ""}`, head, noun === "caller" ? rows.reverse() : rows);
  }
}
