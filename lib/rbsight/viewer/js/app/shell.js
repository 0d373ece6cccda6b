/** @import { View } from "../types.js" @import { App } from "./app.js" */
/** @import { Page, Tab } from "./tabs.js" */
import { Memo } from "../data/memo.js";
import { fill, h, set } from "../ui/dom.js";
import { button, segments, shortCommand } from "../ui/parts.js";
import { hideTip } from "../ui/tooltip.js";
import { helpDialog } from "./help.js";
import { RangeStrip } from "./range_strip.js";
import { selectionBar, waysTo } from "./selection_bar.js";
import { tabsFor } from "./tabs.js";
import { Toolbar } from "./toolbar.js";

/** The page around the views, and the keys that work in all of them. */
export class Shell {
  #views = new Memo();
  #nav = h("nav");
  #main = h("main");
  #footer = h("footer");
  #help = helpDialog();

  /** @param {App} app @param {HTMLElement} root */
  constructor(app, root) {
    const { command, mode } = app.model.rows;
    this.app = app;
    this.tabs = tabsFor(app.model);
    this.pages = this.tabs.flatMap(({ pages }) => pages);
    this.toolbar = new Toolbar(app);
    this.strip = app.model.spans.start.length ? new RangeStrip(app) : null;
    const header = h(
      "header.top",
      h("span.brand", h("span.logo", h("i"), h("i"), h("i")), "rbsight"),
      this.#nav,
      set(h("span.command", h("span.badge", mode), h("code", shortCommand(command))), { title: command }),
      button("?", () => this.#help.showModal(), "Keyboard shortcuts"),
    );
    // The footer comes before the view, which may have hundreds of links to tab through.
    fill(root, header, this.toolbar.element, this.strip?.element, this.#footer, this.#main, this.#help);

    addEventListener("keydown", (event) => this.#press(event));
    addEventListener("resize", () => this.update());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.update());
  }

  update() {
    const { app } = this;
    const view = this.#view;
    const focused = [this.#nav, this.toolbar.pages].find((links) => links.contains(document.activeElement));
    const { pages } = this.#tab;
    hideTip();
    const links = this.tabs.map((tab) =>
      set(app.link({ view: (tab === this.#tab ? this.#page : tab.pages[0]).id }, tab.title), {
        "aria-current": tab === this.#tab && "page",
      }),
    );
    fill(this.#nav, links);
    const choices = pages.map(({ id, title }) => app.link({ view: id }, title));
    fill(this.toolbar.pages, pages.length > 1 && segments(choices, pages.indexOf(this.#page)));
    /** @type {HTMLElement | null | undefined} */ (focused?.querySelector("[aria-current]"))?.focus();
    this.toolbar.update(!view.searchesRows);
    this.strip?.update();
    fill(this.#footer, selectionBar(app, this.pages));
    // Views are hidden and not removed, which would lose their scroll positions.
    if (!view.element.isConnected) this.#main.append(view.element);
    for (const child of this.#main.children) child.classList.toggle("away", child !== view.element);
    view.update();
  }

  /** @returns {Page} */
  get #page() {
    return this.pages.find(({ id }) => id === this.app.state.view) ?? this.pages[0];
  }

  /** @returns {Tab} */
  get #tab() {
    return this.tabs.find(({ pages }) => pages.includes(this.#page)) ?? this.tabs[0];
  }

  /** @returns {View} */
  get #view() {
    return this.#views.get(this.#page.id, () => this.#page.make(this.app));
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const target = /** @type {Element} */ (event.target);
    if (event.ctrlKey || event.metaKey || event.altKey || this.#help.open) return;
    // The focus stays on a tab after it is chosen, where Enter would have nothing to do.
    const opens =
      event.key === "Enter" &&
      target.matches("a, button") &&
      !target.matches(".top [aria-current], .pages [aria-current]");
    if (opens || target.matches("select, input[type=search]")) return;
    if (this.#view.press?.(event.key) || this.#pressAnywhere(event.key)) event.preventDefault();
  }

  /** @param {string} key */
  #pressAnywhere(key) {
    const tab = /^[1-9]$/.test(key) && this.tabs[Number(key) - 1];
    const clearable = ["q", "fn", "range", "took"].find((name) => this.app.state[name] !== undefined);
    const way = waysTo(this.app, this.pages).find(({ shortcut }) => shortcut === key);
    if (tab) this.app.go({ view: tab.pages[(tab.pages.indexOf(this.#page) + 1) % tab.pages.length].id });
    else if (way) this.app.go(way.changes);
    else if (key === "/") this.toolbar.focusSearch();
    else if (key === "?") this.#help.showModal();
    else if (key === "Escape" && clearable) this.app.go({ [clearable]: null });
    else return this.#scroll(key);
    return true;
  }

  /** Scrolls the view even while the focus is elsewhere, as it is after a click on its tab. @param {string} key */
  #scroll(key) {
    const { element } = this.#view;
    const scroller = element.querySelector('[tabindex="0"]') ?? element;
    const pages = { ArrowUp: -0.1, ArrowDown: 0.1, PageUp: -0.9, PageDown: 0.9 }[key];
    const widths = { ArrowLeft: -0.3, ArrowRight: 0.3 }[key];
    scroller.scrollBy((widths ?? 0) * scroller.clientWidth, (pages ?? 0) * scroller.clientHeight);
    return (pages ?? widths) !== undefined;
  }
}
