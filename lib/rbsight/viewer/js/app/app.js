/** @import { Changes, Child, State } from "../types.js" @import { Model } from "../data/model.js" */
import { Latest } from "../data/memo.js";
import { Search } from "../data/search.js";
import { Slice } from "../data/slice.js";
import { h, set } from "../ui/dom.js";
import { amountText, percent } from "../ui/units.js";

/**
 * What loses its meaning when a key changes, unless it is given too.
 * @type {Record<string, string[] | undefined>}
 */
const DEPENDENTS = {
  fn: ["path", "at", "code"],
  at: ["code"],
  gems: ["path", "zoom", "open", "invalidation"],
  q: ["open"],
  invert: ["zoom"],
  only: ["zoom"],
};

/** The state, which lives in the page's fragment, and what follows from it. */
export class App {
  /** @type {State} */
  state = {};
  /** @type {Latest<Slice>} */
  #slice = new Latest();
  /** @type {Latest<Search>} */
  #search = new Latest();
  #shown = "";
  #sliceKey = "";
  /** The keys that the last change set, if it was a small step. */
  #stepped = "";
  #onChange = () => {};

  /** @param {Model} model */
  constructor(model) {
    this.model = model;
  }

  /** @param {() => void} onChange */
  start(onChange) {
    this.#onChange = onChange;
    addEventListener("hashchange", () => {
      if (location.hash.slice(1) === this.#shown) return;
      this.#stepped = "";
      this.#show(location.hash.slice(1));
    });
    this.#show(location.hash.slice(1));
  }

  get slice() {
    return this.#slice.get([this.#sliceKey], () => new Slice(this.model, this.state));
  }

  get search() {
    return this.#search.get([this.state.q], () => new Search(this.model, this.state.q ?? ""));
  }

  /** The selected method, or -1. */
  get fn() {
    return this.id("fn", this.model.functionCount);
  }

  /**
   * A number below `count` from the state, or -1: anyone may have edited the link.
   * @param {string} key
   * @param {number} count
   */
  id(key, count) {
    const text = this.state[key] ?? "";
    return /^\d+$/.test(text) && Number(text) < count ? Number(text) : -1;
  }

  /** The back button undoes a run of like steps at once. @param {Changes} changes */
  go(changes, { step = false } = {}) {
    const fragment = this.#fragment(changes);
    if (fragment === this.#shown) return;
    const keys = step ? Object.keys(changes).join() : "";
    if (step && keys === this.#stepped) location.replace(`${location.href.split("#")[0]}#${fragment}`);
    else location.hash = fragment;
    this.#stepped = keys;
    this.#show(fragment);
  }

  /** @param {Changes} changes @param {Child[]} children */
  link(changes, ...children) {
    return set(h("a", children), { href: `#${this.#fragment(changes)}` });
  }

  /** @param {number} number */
  amount(number) {
    return amountText(number, this.model.rows.units[this.slice.amount]);
  }

  /** @param {number} number */
  share(number) {
    return percent(number, this.slice.whole);
  }

  /** @param {Changes} changes */
  #fragment(changes) {
    const fields = new URLSearchParams(this.#shown);
    for (const key of Object.keys(changes)) DEPENDENTS[key]?.forEach((dependent) => fields.delete(dependent));
    for (const [key, value] of Object.entries(changes)) {
      if (value === null || value === undefined) fields.delete(key);
      else fields.set(key, `${value}`);
    }
    return `${fields}`;
  }

  /** @param {string} fragment */
  #show(fragment) {
    this.#shown = fragment;
    this.state = Object.fromEntries(new URLSearchParams(fragment));
    this.#sliceKey = Slice.keyOf(this.model, this.state);
    this.#onChange();
  }
}
