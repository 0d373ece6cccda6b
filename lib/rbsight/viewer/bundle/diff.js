// Made by `bin/rake viewer:bundle`.
"use strict";
(() => {
  // lib/rbsight/viewer/js/ui/dom.js
  var UNSAFE = /[\p{Cc}\u2028\u2029\u202A-\u202E\u2066-\u2069]/gu;
  function visible(text) {
    return text.replace(
      UNSAFE,
      (character) => ({ "\n": "\\n", "	": "\\t", "\r": "\\r" })[character] ?? `\\u${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}`
    );
  }
  function appendAll(parent, children2) {
    for (const child of children2) {
      if (Array.isArray(child)) appendAll(parent, child);
      else if (child) parent.append(typeof child === "string" ? visible(child) : child);
    }
  }
  function fill(parent, ...children2) {
    parent.replaceChildren();
    appendAll(parent, children2);
    return parent;
  }
  function h(selector, ...children2) {
    const [tag, ...classes] = selector.split(".");
    const element = document.createElement(tag || "div");
    if (classes.length) element.className = classes.join(" ");
    appendAll(element, children2);
    return element;
  }
  function set(element, attributes) {
    for (const [name, value] of Object.entries(attributes)) {
      if (typeof value === "function") element.addEventListener(name.slice(2), value);
      else if (name.startsWith("--")) element.style.setProperty(name, `${value}`);
      else if (value === false) element.removeAttribute(name);
      else element.setAttribute(name, `${value}`);
    }
    return element;
  }

  // lib/rbsight/viewer/js/ui/tooltip.js
  var TIP_MARGIN = 14;
  var tip = set(h(".tooltip"), { hidden: true, role: "tooltip" });
  function hideTip() {
    tip.hidden = true;
  }
  function showTip({ clientX, clientY }, ...content) {
    if (!tip.isConnected) document.body.append(tip);
    fill(tip, content).hidden = false;
    const { offsetWidth, offsetHeight } = tip;
    const below = clientY + TIP_MARGIN * 2 + offsetHeight < innerHeight;
    const left = Math.max(Math.min(clientX + TIP_MARGIN, innerWidth - offsetWidth - TIP_MARGIN), 0);
    tip.style.translate = `${left}px ${below ? clientY + TIP_MARGIN : clientY - TIP_MARGIN - offsetHeight}px`;
  }
  var tipFigures = (rows) => h(
    ".tip-figures",
    rows.map((row) => row && [h("span", row[0]), h("b", row[1]), h("span", row[2])])
  );

  // lib/rbsight/viewer/js/ui/units.js
  var TIME_UNITS = [
    [1e9, "s"],
    [1e6, "ms"],
    [1e3, "\xB5s"]
  ];
  var LARGE_UNITS = [
    [1e12, "T"],
    [1e9, "G"],
    [1e6, "M"],
    [1e3, "k"]
  ];
  var BYTE_UNITS = [
    [1e12, "TB"],
    [1e9, "GB"],
    [1e6, "MB"],
    [1e3, "kB"]
  ];
  function fixed(steps, digits) {
    const rounded = Math.round(steps);
    return ((rounded - steps === 0.5 && rounded % 2 ? rounded - 1 : rounded) / 10 ** digits).toFixed(digits);
  }
  function scaled(number, units) {
    const [size, unit] = units.find(([least]) => number >= least * 0.9995) ?? [];
    if (!size) return null;
    const value = number / size;
    const digits = value < 9.995 ? 2 : value < 99.95 ? 1 : 0;
    return `${fixed(number / (size / 10 ** digits), digits)} ${unit}`;
  }
  var countText = (number) => `${Math.round(number)}`.replace(/\B(?=(\d{3})+$)/g, ",");
  var durationText = (ns) => scaled(ns, TIME_UNITS) ?? (ns ? `${Math.round(ns)} ns` : "0");
  function amountText(number, unit) {
    if (unit === "nanoseconds") return durationText(number);
    if (unit === "cycles") return scaled(number, LARGE_UNITS) ?? `${number}`;
    if (unit === "bytes") return scaled(number, BYTE_UNITS) ?? (number ? `${number} B` : "0");
    return unit === "count" ? countText(number) : `${countText(number)} ${unit}`;
  }

  // lib/rbsight/viewer/js/diff/boxes.js
  var ROOT = -1;
  var MOST_ANCESTORS = 8;
  function childrenOf({ parents, methods, functions }) {
    const children2 = Array.from({ length: parents.length + 1 }, () => []);
    parents.forEach((parent, node) => children2[parent + 1].push(node));
    const nameOf2 = (node) => functions[methods[node]][0];
    for (const siblings of children2) siblings.sort((a, b) => nameOf2(a) < nameOf2(b) ? -1 : 1);
    return children2;
  }
  function layOut(nodes2, children2, side, zoomed, least) {
    const sizeOf = (node) => (side === "after" ? 0 : nodes2.before[node]) + (side === "before" ? 0 : nodes2.after[node]);
    const whole = zoomed === ROOT ? children2[0].reduce((sum, node) => sum + sizeOf(node), 0) : sizeOf(zoomed);
    const path = [];
    for (let node = zoomed; node !== ROOT && path.length < MOST_ANCESTORS; node = nodes2.parents[node]) path.unshift(node);
    const boxes = path.map((node, depth) => ({ node, depth, left: 0, width: 1 }));
    const waiting = [{ node: zoomed, depth: path.length - 1, left: 0, width: 1 }];
    for (let parent; parent = waiting.pop(); ) {
      let left = parent.left;
      for (const node of children2[parent.node + 1]) {
        const box = { node, depth: parent.depth + 1, left, width: whole && sizeOf(node) / whole };
        left += box.width;
        if (box.width < least) continue;
        boxes.push(box);
        waiting.push(box);
      }
    }
    return boxes;
  }
  function widestNode({ parents, before, after }, wanted) {
    const sizeOf = (node) => node === ROOT ? 0 : before[node] + after[node];
    return parents.reduce((best, _, node) => sizeOf(node) > sizeOf(best) && wanted(node) ? node : best, ROOT);
  }

  // lib/rbsight/viewer/js/diff/main.js
  var ROW_HEIGHT = 20;
  var LEAST_WIDTH = 2;
  var LEAST_NAMED_WIDTH = 30;
  var LEAST_FIGURED_WIDTH = 130;
  var LETTER_WIDTH = 7.5;
  var FULL_CHANGE = 0.5;
  var NEARLY_ALL = 0.8;
  var MARKS = ["noise", "significant", "cause"];
  var MARK_TEXTS = ["Within noise", "Part of a significant change", "This method accounts for a change"];
  var SIDES = ["before", "both", "after"];
  var encoded = atob(document.getElementById("data")?.textContent ?? "");
  var nodes = JSON.parse(new TextDecoder().decode(Uint8Array.from(encoded, (byte) => byte.charCodeAt(0))));
  var children = childrenOf(nodes);
  var graph = h(".graph");
  var scroller = h(".scroller", graph);
  var status = set(h("span.hint"), { role: "status" });
  var search = (
    /** @type {HTMLInputElement} */
    set(h("input"), {
      type: "search",
      placeholder: "Find a method",
      "aria-label": "Find a method",
      oninput: () => change({ find: search.value }, true)
    })
  );
  var reset = set(h("button.plain", "Reset zoom"), { onclick: () => change({ zoom: "" }) });
  var sideButtons = SIDES.map((side) => set(h("button", side), { onclick: () => change({ side }) }));
  var nameOf = (node) => visible(nodes.functions[nodes.methods[node]][0]);
  var boxOf = (node) => (
    /** @type {HTMLElement?} */
    graph.querySelector(`[data-node="${node}"]`)
  );
  function figureText(number) {
    const fraction = number < 100 && !["nanoseconds", "bytes"].includes(nodes.unit);
    return fraction ? `${Number(number.toPrecision(3))}` : amountText(Math.round(number), nodes.unit);
  }
  function reveal(node) {
    scroller.scrollTop = (boxOf(node)?.offsetTop ?? 0) - scroller.clientHeight / 4;
  }
  var parameters = () => new URLSearchParams(location.hash.slice(1));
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
  function shareText(node) {
    const [before, after] = [nodes.before[node], nodes.after[node]];
    if (!before || !after) return before ? "gone" : "new";
    if (after >= before * 10) return `\xD7${Math.round(after / before)}`;
    return `${after < before ? "\u2212" : "+"}${Math.abs(100 * (after - before) / before).toFixed(1)}%`;
  }
  function describe(event, node) {
    const [name, place] = nodes.functions[nodes.methods[node]];
    const difference = nodes.after[node] - nodes.before[node];
    const signed = `${difference < 0 ? "\u2212" : "+"}${figureText(Math.abs(difference))}`;
    showTip(
      event,
      h("b", name),
      h(".place", place),
      tipFigures([
        ["Before", figureText(nodes.before[node]), ""],
        ["After", figureText(nodes.after[node]), ""],
        ["Change", signed, shareText(node)]
      ]),
      h(".hint", MARK_TEXTS[nodes.marks[node]])
    );
  }
  function fitted(name, room) {
    const shorter = name.replace(/(?:[A-Z]\w*::)+/, "");
    return [name, shorter].find(({ length }) => length <= room) ?? shorter.replace(/[A-Z]\w*[#.]/, "");
  }
  function boxElement({ node, depth, left, width }, pixels, wanted) {
    const [name] = nodes.functions[nodes.methods[node]];
    const [before, after] = [nodes.before[node], nodes.after[node]];
    const strength = Math.min(Math.abs(after - before) / (Math.max(before, after) * FULL_CHANGE), 1) || 0;
    const figure = width * pixels >= LEAST_FIGURED_WIDTH && before !== after ? shareText(node) : "";
    const room = width * pixels / LETTER_WIDTH - figure.length - 2;
    const element = h(
      `button.box.${MARKS[nodes.marks[node]]}.${after < before ? "less" : "more"}`,
      width * pixels >= LEAST_NAMED_WIDTH && h("span", fitted(name, room)),
      figure && h("b", figure)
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
      onmouseleave: hideTip
    });
  }
  function draw() {
    const state = parameters();
    const side = SIDES.find((name) => name === state.get("side")) ?? "both";
    const asked = Number.parseInt(state.get("zoom") ?? "");
    const zoomed = asked in nodes.parents ? asked : ROOT;
    const pixels = graph.clientWidth || 1e3;
    const boxes = layOut(nodes, children, side, zoomed, LEAST_WIDTH / pixels);
    search.value = state.get("find") ?? "";
    reset.hidden = zoomed === ROOT;
    sideButtons.forEach((button, index) => button.setAttribute("aria-pressed", `${SIDES[index] === side}`));
    graph.style.height = `${boxes.reduce((rows, { depth }) => Math.max(rows, depth + 1), 1) * ROW_HEIGHT}px`;
    fill(
      graph,
      boxes.map((box) => boxElement(box, pixels, search.value.toLowerCase())),
      !boxes.length && h(".hint", "Nothing was measured.")
    );
    status.textContent = search.value && !graph.querySelector(".found") ? "No box that is drawn has this name." : "";
    hideTip();
  }
  var flame = fill(
    /** @type {HTMLElement} */
    document.getElementById("flame"),
    h(
      ".tools",
      h("h2", "Flame graph"),
      h("span.hint", "Width"),
      h(".sides", sideButtons),
      search,
      reset,
      status,
      h(".legend", "less", h("i"), "more", h("span.hint", "pale: within noise"))
    ),
    scroller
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
  var cause = widestNode(nodes, (node) => MARKS[nodes.marks[node]] === "cause");
  var widestRoot = widestNode(nodes, () => true);
  reveal(cause === ROOT ? widestNode(nodes, (node) => nodes.after[node] < nodes.after[widestRoot] * NEARLY_ALL) : cause);
})();
