/** @import { App } from "./app.js" @import { Dimension } from "../data/dimensions.js" */
import { groupsOf } from "../data/groups.js";
import { Slice } from "../data/slice.js";
import { fill, h, set, visible } from "../ui/dom.js";
import { button } from "../ui/parts.js";
import { amountName, durationText } from "../ui/units.js";

/** What follows a total, by measure or amount. @type {Record<string, string>} */
const UNIT_WORDS = {
  wall: "of wall time",
  cpu: "of CPU time",
  user: "of user CPU time",
  system: "of system CPU time",
  cycles: "cycles",
  invalidations: "invalidations, with those at boot",
  bytes: "allocated",
  allocations: "objects allocated",
  retained_bytes: "retained",
  retained_objects: "objects retained",
};

/** The search box and the filters. They are made once, so that they keep the focus. */
export class Toolbar {
  /** For the views of the current tab. */
  pages = h(".pages");
  #input = document.createElement("input");
  #matched = h("span.matched");
  #status = h("span.status");
  /** @type {(() => void)[]} */
  #refreshers = [];

  /** @param {App} app */
  constructor(app) {
    const { dimensions, functions, rows } = app.model;
    this.app = app;
    set(this.#input, {
      type: "search",
      placeholder: "Search",
      "aria-label": "Search",
      spellcheck: "false",
      oninput: () => app.go({ q: this.#input.value || null }, { step: this.#input.value !== "" }),
      onkeydown: (/** @type {KeyboardEvent} */ event) => this.#leaveSearch(event),
    });
    const amounts = rows.amounts.map((amount) => [amount === rows.amount ? "" : amount, amountName(amount)]);
    const whole = new Slice(app.model, { idle: "1" });
    const filters = h(
      ".filters",
      amounts.length > 1 && this.#choice("amount", "Show", amounts),
      dimensions.map((dimension) => this.#choice(dimension.key, dimension.title, this.#optionsOf(dimension, whole))),
      functions.origin.indexOf("gem") < app.model.gems &&
        this.#toggle("gems", "hide", "Hide gems", "Count gems and the standard library toward their callers"),
      rows.contexts.some(({ idle }) => idle) &&
        this.#toggle("idle", "1", "Idle waits", "Include helper threads, joins, and workers that wait for work"),
    );
    // A narrow window shows the filters only when asked.
    /** @type {HTMLElement} */
    const unfold = button(
      "Filters",
      () => set(unfold, { "aria-expanded": `${filters.classList.toggle("unfolded")}` }),
      "",
    );
    this.element = h(
      ".toolbar",
      this.pages,
      h(".search", this.#input, h("kbd", "/")),
      this.#matched,
      filters.hasChildNodes() && set(unfold, { class: "unfold", "aria-expanded": "false" }),
      filters,
      this.#status,
    );
  }

  focusSearch() {
    this.#input.focus();
    this.#input.select();
  }

  /** @param {boolean} ofMethods whether the search is */
  update(ofMethods) {
    const { app } = this;
    const { slice, search, model } = app;
    if (this.#input.value !== (app.state.q ?? "")) this.#input.value = app.state.q ?? "";
    this.#refreshers.forEach((refresh) => refresh());
    fill(
      this.#matched,
      search.active &&
        (search.pattern ? ofMethods && `${app.share(slice.through(search.hits))} matches` : "Not a valid pattern"),
    );
    const keys = ["range", "took", ...model.dimensions.map(({ key }) => key)];
    const cleared = Object.fromEntries(keys.map((key) => [key, null]));
    const { took } = slice;
    fill(
      this.#status,
      took &&
        h("span", `${model.rows.series[took.series].value}, ${durationText(took.from)} to ${durationText(took.to)}`),
      slice.narrowed && app.link(cleared, "Clear filters"),
      h(
        "span",
        h("b", app.amount(slice.whole)),
        ` ${UNIT_WORDS[slice.amount === "time" ? model.rows.measure : slice.amount] ?? amountName(slice.amount)}`,
      ),
    );
  }

  /** Enter and the arrow hand the keyboard to the view; Escape also clears the search. @param {KeyboardEvent} event */
  #leaveSearch(event) {
    if (!["Enter", "ArrowDown", "Escape"].includes(event.key) || event.isComposing) return;
    if (event.key === "Escape") this.app.go({ q: null });
    event.preventDefault();
    this.#input.blur();
  }

  /** Hottest first. @param {Dimension} dimension @param {Slice} whole */
  #optionsOf(dimension, whole) {
    const { amounts } = this.app.model.rows;
    const holds = (/** @type {number} */ id) => !dimension.activity || amounts.some((one) => whole.byContext(one)[id]);
    const held = new Set(dimension.values.filter((_, id) => holds(id)));
    const ranked = groupsOf(whole, dimension)
      .map(({ value }) => value)
      .filter((value) => held.has(value));
    const values = new Set([...ranked, ...held, ...dimension.others.filter((value) => value !== null)]);
    return [["", "All"], ...Array.from(values, (value) => [value, dimension.describe(value)])];
  }

  /** @param {string} key @param {string} title @param {string[][]} options values and names; "" is the default */
  #choice(key, title, options) {
    const select = document.createElement("select");
    const shown = h("b");
    fill(
      select,
      options.map(([value, name]) => new Option(visible(name), value)),
    );
    set(select, { "aria-label": title, onchange: () => this.app.go({ [key]: select.value || null }) });
    const element = h("label.choice", h("span", title), shown, select);
    this.#refreshers.push(() => {
      select.value = this.app.state[key] ?? "";
      fill(shown, select.selectedOptions[0]?.text ?? this.app.state[key]);
      element.classList.toggle("on", select.value !== "" || select.selectedIndex < 0);
    });
    return element;
  }

  /** @param {string} key @param {string} value @param {string} title @param {string} hint */
  #toggle(key, value, title, hint) {
    const box = document.createElement("input");
    set(box, { type: "checkbox", onchange: () => this.app.go({ [key]: box.checked ? value : null }) });
    this.#refreshers.push(() => (box.checked = this.app.state[key] === value));
    return set(h("label.toggle", box, title), { title: hint });
  }
}
