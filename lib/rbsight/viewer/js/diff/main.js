// The differential flame graph of `rbsight diff`. Its state is in the URL's fragment.
/** @import { Box, Nodes, Side } from "./boxes.js" */
import { fill, h, set, visible } from "../ui/dom.js";
import { hideTip, showTip, tipFigures } from "../ui/tooltip.js";
import { amountText } from "../ui/units.js";
import { childrenOf, layOut, ROOT, widestNode } from "./boxes.js";

const ROW_HEIGHT = 20;
const LEAST_WIDTH = 2;
const LEAST_NAMED_WIDTH = 30;
const LEAST_FIGURED_WIDTH = 130;
const LETTER_WIDTH = 7.5;
// A change of this share gets the full colour.
const FULL_CHANGE = 0.5;
const NEARLY_ALL = 0.8;
const MARKS = ["noise", "significant", "cause"];
const MARK_TEXTS = ["Within noise", "Part of a significant change", "This method accounts for a change"];
/** @type {Side[]} */
const SIDES = ["before", "both", "after"];

const encoded = atob(document.getElementById("data")?.textContent ?? "");
/** @type {Nodes} */
const nodes = JSON.parse(new TextDecoder().decode(Uint8Array.from(encoded, (byte) => byte.charCodeAt(0))));
const children = childrenOf(nodes);
const graph = h(".graph");
const scroller = h(".scroller", graph);
const status = set(h("span.hint"), { role: "status" });
const search = /** @type {HTMLInputElement} */ (
  set(h("input"), {
    type: "search",
    placeholder: "Find a method",
    "aria-label": "Find a method",
    oninput: () => change({ find: search.value }, true),
  })
);
const reset = set(h("button.plain", "Reset zoom"), { onclick: () => change({ zoom: "" }) });
const sideButtons = SIDES.map((side) => set(h("button", side), { onclick: () => change({ side }) }));

const nameOf = (/** @type {number} */ node) => visible(nodes.functions[nodes.methods[node]][0]);
const boxOf = (/** @type {number} */ node) =>
  /** @type {HTMLElement?} */ (graph.querySelector(`[data-node="${node}"]`));

/** A request may allocate 2.5 objects on average. @param {number} number */
function figureText(number) {
  const fraction = number < 100 && !["nanoseconds", "bytes"].includes(nodes.unit);
  return fraction ? `${Number(number.toPrecision(3))}` : amountText(Math.round(number), nodes.unit);
}

/** Scrolls the graph, not the page, to a box. @param {number} node */
function reveal(node) {
  scroller.scrollTop = (boxOf(node)?.offsetTop ?? 0) - scroller.clientHeight / 4;
}

const parameters = () => new URLSearchParams(location.hash.slice(1));

/** @param {Record<string, string>} changes */
function change(changes, inPlace = false) {
  const state = parameters();
  for (const [name, value] of Object.entries(changes)) {
    if (value) state.set(name, value);
    else state.delete(name);
  }
  if (`${state}` === `${parameters()}`) return;
  history[inPlace ? "replaceState" : "pushState"](null, "", `#${state}`);
  draw();
}

/** @param {number} node */
function shareText(node) {
  const [before, after] = [nodes.before[node], nodes.after[node]];
  if (!before || !after) return before ? "gone" : "new";
  if (after >= before * 10) return `×${Math.round(after / before)}`;
  return `${after < before ? "−" : "+"}${Math.abs((100 * (after - before)) / before).toFixed(1)}%`;
}

/** @param {MouseEvent} event @param {number} node */
function describe(event, node) {
  const [name, place] = nodes.functions[nodes.methods[node]];
  const difference = nodes.after[node] - nodes.before[node];
  const signed = `${difference < 0 ? "−" : "+"}${figureText(Math.abs(difference))}`;
  showTip(
    event,
    h("b", name),
    h(".place", place),
    tipFigures([
      ["Before", figureText(nodes.before[node]), ""],
      ["After", figureText(nodes.after[node]), ""],
      ["Change", signed, shareText(node)],
    ]),
    h(".hint", MARK_TEXTS[nodes.marks[node]]),
  );
}

/** A name loses its namespace, and then its class, before it is cut. @param {string} name @param {number} room */
function fitted(name, room) {
  const shorter = name.replace(/(?:[A-Z]\w*::)+/, "");
  return [name, shorter].find(({ length }) => length <= room) ?? shorter.replace(/[A-Z]\w*[#.]/, "");
}

/** @param {Box} box @param {number} pixels @param {string} wanted */
function boxElement({ node, depth, left, width }, pixels, wanted) {
  const [name] = nodes.functions[nodes.methods[node]];
  const [before, after] = [nodes.before[node], nodes.after[node]];
  const strength = Math.min(Math.abs(after - before) / (Math.max(before, after) * FULL_CHANGE), 1) || 0;
  const figure = width * pixels >= LEAST_FIGURED_WIDTH && before !== after ? shareText(node) : "";
  const room = (width * pixels) / LETTER_WIDTH - figure.length - 2;
  const element = h(
    `button.box.${MARKS[nodes.marks[node]]}.${after < before ? "less" : "more"}`,
    width * pixels >= LEAST_NAMED_WIDTH && h("span", fitted(name, room)),
    figure && h("b", figure),
  );
  if (wanted) element.classList.add(visible(name).toLowerCase().includes(wanted) ? "found" : "faded");
  return set(element, {
    "--left": left,
    "--width": width,
    "--top": `${depth * ROW_HEIGHT}px`,
    "--strength": Math.sqrt(strength),
    "aria-label": `${name} ${shareText(node)}`,
    tabindex: width * pixels >= LEAST_NAMED_WIDTH ? 0 : -1,
    "data-node": node,
    onclick: () => {
      change({ zoom: `${node}` });
      reveal(node);
      boxOf(node)?.focus({ preventScroll: true });
    },
    onmousemove: (event) => describe(event, node),
    onmouseleave: hideTip,
  });
}

function draw() {
  const state = parameters();
  const side = SIDES.find((name) => name === state.get("side")) ?? "both";
  const asked = Number.parseInt(state.get("zoom") ?? "");
  const zoomed = asked in nodes.parents ? asked : ROOT;
  const pixels = graph.clientWidth || 1000;
  const boxes = layOut(nodes, children, side, zoomed, LEAST_WIDTH / pixels);

  search.value = state.get("find") ?? "";
  reset.hidden = zoomed === ROOT;
  sideButtons.forEach((button, index) => button.setAttribute("aria-pressed", `${SIDES[index] === side}`));
  graph.style.height = `${boxes.reduce((rows, { depth }) => Math.max(rows, depth + 1), 1) * ROW_HEIGHT}px`;
  fill(
    graph,
    boxes.map((box) => boxElement(box, pixels, search.value.toLowerCase())),
    !boxes.length && h(".hint", "Nothing was measured."),
  );
  status.textContent = search.value && !graph.querySelector(".found") ? "No box that is drawn has this name." : "";
  hideTip();
}

const flame = fill(
  /** @type {HTMLElement} */ (document.getElementById("flame")),
  h(
    ".tools",
    h("h2", "Flame graph"),
    h("span.hint", "Width"),
    h(".sides", sideButtons),
    search,
    reset,
    status,
    h(".legend", "less", h("i"), "more", h("span.hint", "pale: within noise")),
  ),
  scroller,
);

for (const button of document.querySelectorAll("td button")) {
  button.addEventListener("click", () => {
    const find = button.textContent ?? "";
    const widest = widestNode(nodes, (node) => nameOf(node) === find);
    change({ find, zoom: "", side: "" });
    if (widest !== ROOT && !boxOf(widest)) change({ zoom: `${widest}` }, true);
    flame.scrollIntoView({ block: "nearest" });
    reveal(widest);
  });
}
addEventListener("popstate", draw);
addEventListener("resize", draw);
addEventListener("keydown", ({ key }) => key === "Escape" && change({ zoom: "", find: "" }));
draw();

// Start at the cause, or else past the frames that nearly all stacks share, such as a server's middleware.
const cause = widestNode(nodes, (node) => MARKS[nodes.marks[node]] === "cause");
const widestRoot = widestNode(nodes, () => true);
reveal(cause === ROOT ? widestNode(nodes, (node) => nodes.after[node] < nodes.after[widestRoot] * NEARLY_ALL) : cause);
