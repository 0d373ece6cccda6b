/**
 * @import { App } from "../app/app.js"
 * @import { Tree } from "../data/tree.js"
 * @import { Column } from "../ui/table.js"
 */
import { Latest } from "../data/memo.js";
import { fill, h, set } from "../ui/dom.js";
import { button, methodName, placeOfMethod } from "../ui/parts.js";
import { Table } from "../ui/table.js";
import { plural } from "../ui/units.js";
import { amountColumns, callsColumn } from "./methods.js";

const INDENT = 14;
const NAME_WIDTH = 360;
const CRUMBS = 12;
const MATCHES_OPENED = 200;
/** The hot path ends where the hottest callee has less than this share of its caller. */
const HOT_SHARE = 0.25;
const TRUNK_SHARE = 2 / 3;
const LONGEST_TRUNK = 12;

/** A row for each call path. Rows are the nodes of the tree. */
export class CallTreeView {
  /** @type {Latest<Int32Array>} */
  #depths = new Latest();
  /** @type {Latest<{ wanted: Uint8Array, matches: number[] }>} */
  #found = new Latest();
  /** @type {Latest<number>} */
  #selected = new Latest();
  /** @type {Latest<Set<number>>} */
  #open = new Latest();
  /** @type {Latest<number[]>} */
  #rows = new Latest();
  /** How many levels of indentation are left out, and the width of the others, so that the rows in sight fit. */
  #indent = { shift: 0, step: INDENT };
  #crumbs = h(".crumbs");

  /** @param {App} app */
  constructor(app) {
    this.app = app;
    /** @type {Table<number>} */
    this.table = new Table(
      "Call tree",
      {
        select: (node, byKey) => this.#select(node, byKey),
        open: (node) => this.#toggle(node),
        beforeDraw: () => this.#fitIndentation(),
        attributes: (node) => ({
          "aria-level": this.depth[node],
          "data-hit": app.search.hits[this.tree.key[node]] > 0,
          "aria-expanded": this.#children(node).length > 0 && `${this.open.has(node)}`,
        }),
      },
      "treegrid",
    );
    const bar = h(
      ".bar",
      button("Follow the hot path", () => this.#followHotPath(), "h"),
      button("Collapse all", () => this.#collapse(), ""),
      this.#crumbs,
    );
    this.element = h(".view", bar, this.table.element);
  }

  /** @returns {Tree} */
  get tree() {
    return this.app.slice.tree;
  }

  get depth() {
    return this.#depths.get([this.tree], () => {
      const { parent, size } = this.tree;
      const depth = new Int32Array(size);
      for (let node = 1; node < size; node++) depth[node] = depth[parent[node]] + 1;
      return depth;
    });
  }

  /** The state names the innermost open rows. At first, the way to the trunk's end and the hottest matches is open. */
  get open() {
    const { tree, selected, found } = this;
    const listed = this.app.state.open;
    return this.#open.get([found, listed, selected], () => {
      const ends = listed?.split(".").map(Number) ?? [
        ...tree.children(0),
        ...this.#trunk(),
        ...found.matches.map((node) => tree.parent[node]),
      ];
      const open = new Set();
      for (const end of [...ends.filter((node) => node in tree.parent), tree.parent[selected]])
        for (let node = end; node > 0 && !open.has(node); node = tree.parent[node]) open.add(node);
      return open;
    });
  }

  /** The nodes from the root on that each have nearly all of the amount, and so tell nothing by themselves. */
  #trunk() {
    const { slice } = this.app;
    const total = slice.total();
    const carries = (/** @type {number} */ node) => total[node] > slice.whole * TRUNK_SHARE;
    const trunk = [];
    let node = this.tree.children(0).find(carries);
    for (; node && trunk.length < LONGEST_TRUNK; node = this.tree.children(node).find(carries)) trunk.push(node);
    return trunk;
  }

  /** The selected path, or the hottest of the selected method, or 0. */
  get selected() {
    const { app, tree } = this;
    return this.#selected.get([tree, app.fn, app.state.path], () => {
      const path = app.id("path", tree.size);
      return app.fn < 0 ? 0 : tree.key[path] === app.fn ? path : app.slice.hottestNode(app.fn);
    });
  }

  /** 1 for the nodes that the filters and the search leave, and the hottest matches. */
  get found() {
    const { slice, search, model } = this.app;
    const { key, parent, size } = this.tree;
    return this.#found.get([slice, search], () => {
      const total = slice.total();
      const calls = slice.has("calls") ? slice.total("calls") : total;
      const least = (slice.whole * model.rows.minPercent) / 100;
      const wanted = new Uint8Array(size);
      /** @type {number[]} */
      const matches = [];
      for (let node = 1; node < size; node++)
        wanted[node] = Number((total[node] > 0 || calls[node] > 0) && total[node] >= least);
      if (!search.active) return { wanted, matches };

      const near = new Uint8Array(size);
      for (let node = 1; node < size; node++) {
        near[node] = wanted[node] & (near[parent[node]] | search.hits[key[node]]);
        if (near[node] && !near[parent[node]]) matches.push(node);
      }
      for (let node = size - 1; node > 0; node--) near[parent[node]] |= near[node];
      return { wanted: near, matches: matches.sort((a, b) => total[b] - total[a]).slice(0, MATCHES_OPENED) };
    });
  }

  update() {
    const { app, tree, selected } = this;
    const rows = this.#rows.get([this.open], () => this.#flatten());
    const path = tree.pathTo(selected);
    const cut = Math.max(path.length - CRUMBS, 0);
    fill(
      this.#crumbs,
      h(
        "span",
        cut > 0 && h("span.hint", `${plural(cut, "caller")}`),
        path
          .slice(cut)
          .map((node) =>
            app.link(
              { fn: tree.key[node], path: node },
              app.model.functions.name[tree.key[node]].replace(/(?:\w+::)+/, ""),
            ),
          ),
      ),
    );
    this.table.show(this.#columns(), rows, rows.indexOf(selected), {
      empty: "No call path is left by the search and the filters.",
    });
  }

  /** @param {string} key */
  press(key) {
    const { selected, tree } = this;
    const open = this.open.has(selected);
    const [child] = this.#children(selected);
    if (key === "h") this.#followHotPath();
    else if (key === "ArrowRight" && child)
      void (open || !selected ? this.#select(child, true) : this.#toggle(selected));
    else if (key === "ArrowLeft" && open && child && selected) this.#toggle(selected);
    else if (key === "ArrowLeft" && tree.parent[selected]) this.#select(tree.parent[selected], true);
    else return this.table.press(key);
    return true;
  }

  /** @param {number} node */
  #select(node, step = false) {
    this.#go(this.open, node, step);
  }

  /** Hottest first. @param {number} node */
  #children(node) {
    const { wanted } = this.found;
    const total = this.app.slice.total();
    return this.tree
      .children(node)
      .filter((child) => wanted[child])
      .sort((a, b) => total[b] - total[a]);
  }

  #flatten() {
    const rows = [];
    const pending = this.#children(0).reverse();
    const { open } = this;
    for (let node = pending.pop(); node; node = pending.pop()) {
      rows.push(node);
      if (open.has(node))
        this.#children(node)
          .reverse()
          .forEach((child) => pending.push(child));
    }
    return rows;
  }

  /** @param {number} node */
  #toggle(node) {
    const { tree, selected } = this;
    const open = new Set(this.table.rows.filter((row) => this.open.has(row)));
    this.table.keepPlace();
    if (!open.has(node)) return this.#go(open.add(node), selected, true);
    const gone = new Set([node]);
    for (const row of open) if (gone.has(row) || gone.has(tree.parent[row])) gone.add(row);
    gone.forEach((row) => open.delete(row));
    this.#go(open, gone.has(tree.parent[selected]) ? node : selected, true);
  }

  #collapse() {
    this.#go(new Set(), this.tree.pathTo(this.selected)[0] ?? 0, false);
  }

  /** @param {Set<number>} open @param {number} node the one to select, or 0 @param {boolean} step */
  #go(open, node, step) {
    const { key, parent } = this.tree;
    const outer = new Set(Array.from(open, (row) => parent[row]));
    const ends = [...open].filter((row) => !outer.has(row)).join(".");
    this.app.go({ ...(node ? { fn: key[node], path: node } : {}), open: ends || 0 }, { step });
  }

  #followHotPath() {
    const { slice } = this.app;
    const total = slice.total(slice.heat);
    const hottest = (/** @type {number} */ node) => this.#children(node).sort((a, b) => total[b] - total[a])[0];
    let node = hottest(this.selected) ?? this.selected;
    for (let child = hottest(node); node && child && total[child] > total[node] * HOT_SHARE; child = hottest(node))
      node = child;
    if (!node) return;
    this.#go(new Set([...this.open, ...this.tree.pathTo(node)]), node, false);
  }

  #fitIndentation() {
    const { rows, sight, element } = this.table;
    const depths = rows.slice(sight.from, sight.to).map((node) => this.depth[node]);
    const [least, most] = [Math.min(...depths), Math.max(...depths)];
    const width = element.querySelector(".head > :not(.number, :empty)")?.clientWidth ?? 0;
    const room = Math.max(width - NAME_WIDTH, width / 4);
    const shift = most * INDENT > room ? Math.floor((least - 1) / 4) * 4 : 0;
    this.#indent = { shift, step: Math.min(Math.max(Math.floor(room / (most - shift)), 2), INDENT) };
  }

  /** @returns {Column<number>[]} */
  #columns() {
    const { app } = this;
    const { slice } = app;
    return [
      ...amountColumns(app, "total", "Total", slice.total(), "On this path, with all that it calls"),
      amountColumns(app, "self", "Self", slice.self(), "On this path, in the method itself")[0],
      ...(slice.heat === "working" ? [this.#waitColumn()] : []),
      ...(slice.has("calls") ? [callsColumn(slice.own("calls"))] : []),
      { key: "path", title: "Call path", width: "minmax(320px, 1fr)", cell: (node) => this.#pathCell(node) },
    ];
  }

  #waitColumn() {
    const { app } = this;
    return amountColumns(
      app,
      "wait",
      "Wait",
      app.slice.total("wait"),
      "How much of the total was a wait for other threads",
    )[0];
  }

  /** Where indentation is left out, a row says its level. @param {number} node */
  #pathCell(node) {
    const fn = this.tree.key[node];
    const depth = this.depth[node];
    const { shift, step } = this.#indent;
    const twisty = this.#children(node).length
      ? set(h("button.twisty"), { "aria-label": "Expand or collapse", tabindex: -1, onclick: () => this.#toggle(node) })
      : h("span.twisty");
    return [
      shift > 0 && set(h("span.level", `${depth}`), { title: `Level ${depth}` }),
      set(h("span.rails"), { "--width": `${(depth - 1 - shift) * step}px`, "--step": `${step}px` }),
      twisty,
      methodName(this.app, fn),
      placeOfMethod(this.app, fn),
    ];
  }
}
