/** @import { App } from "../app/app.js" @import { HolderBranch, Holders } from "../types.js" */
import { fill, h, set } from "../ui/dom.js";
import { card } from "../ui/parts.js";
import { amountText } from "../ui/units.js";

const FLAME_DEPTH = 14;
const LEAST_WIDTH = 0.004;

/** @param {number} number */
const bytes = (number) => amountText(number, "bytes");

/** @param {HolderBranch} branch */
function figuresOf({ reached, retained, grown }) {
  const shared = reached - retained > reached / 20 ? `, and shares ${bytes(reached - retained)}` : "";
  return `keeps ${bytes(retained)}${grown ? ` (+${bytes(grown)})` : ""}${shared}`;
}

/** Its children are made when it is first opened. @param {HolderBranch} branch @param {boolean} open */
function treeOf(branch, open) {
  const line = [h("b", bytes(branch.reached)), h("span", branch.label), h("small", figuresOf(branch))];
  if (!branch.children.length) return h(".holder", line);

  const element = set(h("details", h("summary.holder", line)), { open });
  const addChildren = () => {
    if (element.childElementCount > 1) return;
    const leads = (/** @type {HolderBranch} */ child) => open && child.reached * 2 > branch.reached;
    element.append(...branch.children.map((child) => treeOf(child, leads(child))));
  };
  if (open) addChildren();
  return set(element, { ontoggle: addChildren });
}

/** What keeps memory alive at the end of the recording. */
export class HoldersView {
  element = h(".view.scrolling");
  searchesRows = true;
  #flame = h(".holder-flame");

  /** @param {App} app */
  constructor(app) {
    const { listed, tree } = /** @type {Holders} */ (app.model.rows.holders);
    const findings = listed.map(({ path, retained, grown, details }) =>
      set(
        h(
          ".finding",
          h("b", bytes(retained)),
          h(
            "",
            h("", path),
            [...(grown ? [`+${bytes(grown)} while recording`] : []), ...details].map((text) => h(".note", text)),
          ),
        ),
        { "--colour": grown * 2 > retained ? "var(--gc)" : "var(--meter)" },
      ),
    );
    fill(
      this.element,
      h(
        ".column",
        card("Holders", "what would be freed without each; the filters do not apply here", findings),
        card("Flame graph", "by the shortest path from a root; a click zooms", this.#flame),
        card("Tree", "", h(".holder-tree", treeOf(tree, true))),
      ),
    );
    this.#zoom([tree]);
  }

  update() {
    // Nothing in the page's state changes it.
  }

  /** @param {HolderBranch[]} path */
  #zoom(path) {
    const top = path[path.length - 1];
    fill(
      this.#flame,
      path.slice(0, -1).map((_, index) => this.#box(path.slice(0, index + 1))),
      this.#boxes(path, top.reached * LEAST_WIDTH, FLAME_DEPTH),
    );
  }

  /** @param {HolderBranch[]} path */
  #box(path) {
    const branch = path[path.length - 1];
    return set(h(branch.grown * 2 > branch.reached ? "button.grown" : "button", branch.label), {
      type: "button",
      title: `${branch.label}: ${figuresOf(branch)}`,
      onclick: () => this.#zoom(path),
    });
  }

  /** @param {HolderBranch[]} path @param {number} least @param {number} depth @returns {HTMLElement} */
  #boxes(path, least, depth) {
    const { children, reached } = path[path.length - 1];
    const below = children
      .filter((child) => depth > 1 && child.reached >= least)
      .map((child) => set(this.#boxes([...path, child], least, depth - 1), { "--share": child.reached / reached }));
    return h("", this.#box(path), h(".below", below));
  }
}
