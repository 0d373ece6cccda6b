// Made by `bin/rake viewer:bundle`.
"use strict";
(() => {
  // lib/rbsight/viewer/js/data/memo.js
  var Memo = class {
    /** @type {Map<string, unknown>} */
    #known = /* @__PURE__ */ new Map();
    /** @template T @param {string} name @param {() => T} compute @returns {T} */
    get(name, compute) {
      if (!this.#known.has(name)) this.#known.set(name, compute());
      return (
        /** @type {T} */
        this.#known.get(name)
      );
    }
  };
  var Latest = class {
    /** @type {{ inputs: unknown[], value: T } | undefined} */
    #last;
    /** @param {unknown[]} inputs @param {() => T} compute */
    get(inputs, compute) {
      if (!this.#last?.inputs.every((input, index) => input === inputs[index])) this.#last = { inputs, value: compute() };
      return this.#last.value;
    }
  };
  function grouped(items, keyOf) {
    const groups = /* @__PURE__ */ new Map();
    for (const item of items) {
      const key = keyOf(item);
      const group = groups.get(key);
      if (group) group.push(item);
      else groups.set(key, [item]);
    }
    return groups;
  }
  function sumOf(items, valueOf) {
    let sum = 0;
    for (const item of items) sum += valueOf(item);
    return sum;
  }

  // lib/rbsight/viewer/js/data/search.js
  var Search = class {
    /** @param {Model} model @param {string} query */
    constructor(model, query) {
      const source = /^\/(.+)\/$/.exec(query)?.[1] ?? query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
      this.active = query !== "";
      try {
        this.pattern = new RegExp(source, "i");
      } catch {
        this.pattern = null;
      }
      this.hits = Uint8Array.from(
        model.functions.name,
        (name, fn) => Number(this.active && this.admits(name, model.placeOf(fn)))
      );
    }
    /** Whether a row with these texts is to be shown. @param {string[]} texts */
    admits(...texts) {
      return !this.active || texts.some((text) => this.pattern?.test(text));
    }
  };

  // lib/rbsight/viewer/js/data/dimensions.js
  var NO_VALUE = "(none)";
  var WORKING = "working";
  var STATE_NAMES = {
    running: "Running",
    gc: "GC",
    gvl_wait: "Waiting for the GVL",
    cpu_wait: "Waiting for a CPU",
    blocked: "Blocked or asleep",
    [WORKING]: "Running or in GC"
  };
  var TIER_NAMES = {
    jit: "JIT code",
    interpreter: "Interpreter",
    side_exit: "Interpreter after a side exit",
    vm: "VM and core methods",
    lookup: "Method lookup",
    extension: "C extensions",
    compiler: "JIT compiler",
    gc: "GC",
    running: "Not known",
    [NO_VALUE]: "Waiting"
  };
  var stateOf = (context) => context.state?.startsWith("gc") ? "gc" : context.state ?? "running";
  var isWorking = (context) => ["running", "gc"].includes(stateOf(context));
  var labelOf = ({ labels }, key) => labels.find(([own]) => own === key)?.[1];
  function valueFor(text) {
    if (text === null || text === void 0) return NO_VALUE;
    return text === "" || text === NO_VALUE || text.startsWith('"') ? JSON.stringify(text) : text;
  }
  function threadNames(threads) {
    const alike = grouped(threads, ({ pid, name }) => `${pid} ${name}`);
    return threads.map(
      ({ pid, name, number }) => number && alike.get(`${pid} ${name}`)?.length !== 1 ? `#${number} ${name}` : name
    );
  }
  function dimensionsOf({ contexts, threads, processes, dispatch }) {
    const dimension = (key, title, valueOf, name, otherOf) => ({
      key,
      title,
      activity: ["state", "tier", "class"].includes(key),
      values: contexts.map((context) => valueFor(valueOf(context))),
      others: contexts.map((context) => otherOf?.(context) ?? null),
      describe: (value) => name?.(value) ?? value
    });
    const processNames = new Map(
      processes.map(({ pid, main, command }) => [`${pid}`, `${pid} ${main ? "(main)" : command}`])
    );
    const names = threadNames(threads);
    const collects = contexts.some((context) => stateOf(context) === "gc") && !contexts.every(isWorking);
    const tiered = contexts.some(({ tier }) => tier);
    const labelKeys = [...new Set(contexts.flatMap(({ labels }) => labels.map(([key]) => key)))].sort();
    return [
      dimension(
        "process",
        "Process",
        ({ thread }) => `${threads[thread].pid}`,
        (pid) => processNames.get(pid)
      ),
      // Threads share their inline caches.
      dimension(
        "thread",
        "Thread",
        ({ thread }) => dispatch ? null : threads[thread].name,
        void 0,
        ({ thread }) => dispatch || names[thread] === threads[thread].name ? null : names[thread]
      ),
      dimension(
        "state",
        "State",
        stateOf,
        (state) => STATE_NAMES[state],
        (context) => collects && isWorking(context) ? WORKING : null
      ),
      dimension(
        "tier",
        "Tier",
        (context) => tiered ? context.tier ?? (isWorking(context) ? stateOf(context) : null) : null,
        (tier) => TIER_NAMES[tier]
      ),
      dimension("class", "Class", ({ className }) => className),
      ...labelKeys.map((key) => dimension(`label.${key}`, key, (context) => labelOf(context, key)))
    ].filter(({ values, others }) => values.some((value, id) => value !== values[0] || others[id] !== others[0]));
  }

  // lib/rbsight/viewer/js/data/tree.js
  var Tree = class _Tree {
    /** @param {Int32Array} parent @param {Int32Array} key */
    constructor(parent, key) {
      this.size = parent.length;
      this.parent = parent;
      this.key = key;
      this.first = new Int32Array(this.size);
      this.next = new Int32Array(this.size);
      for (let node = this.size - 1; node > 0; node--) {
        this.next[node] = this.first[parent[node]];
        this.first[parent[node]] = node;
      }
    }
    /**
     * The same nodes under other keys, which must keep siblings apart; what `merge` gives in that case.
     * @param {Int32Array} keys
     */
    renamed(keys) {
      const movedTo = new Int32Array(this.size);
      for (let node = 1; node < this.size; node++) movedTo[node] = node;
      return { tree: new _Tree(this.parent, keys), movedTo };
    }
    /** @param {number} node */
    children(node) {
      const children = [];
      for (let child = this.first[node]; child; child = this.next[child]) children.push(child);
      return children;
    }
    /** From the outermost down to the node, without the root. @param {number} node */
    pathTo(node) {
      const path = [];
      for (let at = node; at > 0; at = this.parent[at]) path.push(at);
      return path.reverse();
    }
    /** Each node's value with those of all below it. @param {Float64Array} values */
    sumUp(values) {
      const sums = values.slice();
      for (let node = this.size - 1; node > 0; node--) sums[this.parent[node]] += sums[node];
      return sums;
    }
    /** Gives each node whose value is negative that of its parent, in place. @param {Int32Array} values */
    inherit(values) {
      for (let node = 1; node < this.size; node++) if (values[node] < 0) values[node] = values[this.parent[node]];
      return values;
    }
    /** Each node's entry in a table by key; -1 for the root. @param {ArrayLike<number>} table */
    lookUp(table) {
      const values = new Int32Array(this.size);
      values[0] = -1;
      for (let node = 1; node < this.size; node++) values[node] = table[this.key[node]];
      return values;
    }
    /**
     * The keys, but -1 wherever an ancestor has the same one: what counts recursion once.
     * @param {Int32Array} keys @param {number} count
     */
    outermost(keys, count) {
      const { first, next, parent } = this;
      const result = new Int32Array(this.size).fill(-1);
      const open = new Uint8Array(count);
      let node = first[0];
      while (node) {
        const key = keys[node];
        if (key >= 0 && !open[key]) {
          open[key] = 1;
          result[node] = key;
        }
        if (first[node]) {
          node = first[node];
          continue;
        }
        for (; node; node = parent[node]) {
          if (result[node] >= 0) open[result[node]] = 0;
          if (next[node]) break;
        }
        node = next[node];
      }
      return result;
    }
    /**
     * Joins the nodes whose paths of keys are equal. One with a negative key becomes its parent.
     * @param {Int32Array} keys
     */
    merge(keys) {
      const mask = 2 ** Math.ceil(Math.log2(this.size * 2)) - 1;
      const slots = new Int32Array(mask + 1);
      const movedTo = new Int32Array(this.size);
      const parent = new Int32Array(this.size);
      const key = new Int32Array(this.size);
      let count = 1;
      key[0] = -1;
      for (let node = 1; node < this.size; node++) {
        const above = movedTo[this.parent[node]];
        const wanted = keys[node];
        if (wanted < 0) {
          movedTo[node] = above;
          continue;
        }
        const hash = Math.imul(above, 2654435761) ^ Math.imul(wanted, 2246822507);
        let slot = (hash ^ hash >>> 15) & mask;
        while (slots[slot] && (parent[slots[slot]] !== above || key[slots[slot]] !== wanted)) slot = slot + 1 & mask;
        if (!slots[slot]) {
          parent[count] = above;
          key[count] = wanted;
          slots[slot] = count++;
        }
        movedTo[node] = slots[slot];
      }
      return { tree: new _Tree(parent.subarray(0, count), key.subarray(0, count)), movedTo };
    }
  };
  function sumBy(values, keys, count) {
    const sums = new Float64Array(count);
    for (let row = 0; row < values.length; row++) if (keys[row] >= 0) sums[keys[row]] += values[row];
    return sums;
  }
  function ranking(values) {
    const ids = [];
    for (let id = 0; id < values.length; id++) if (values[id] > 0) ids.push(id);
    return ids.sort((a, b) => values[b] - values[a]);
  }

  // lib/rbsight/viewer/js/data/slice.js
  var SHARES = {
    working: isWorking,
    gc: (context) => stateOf(context) === "gc",
    gvl_wait: (context) => context.state === "gvl_wait",
    cpu_wait: (context) => context.state === "cpu_wait",
    blocked: (context) => context.state === "blocked",
    jit: (context) => context.tier === "jit",
    compiler: (context) => context.tier === "compiler",
    side_exit: (context) => context.tier === "side_exit"
  };
  var Slice = class {
    memo = new Memo();
    /** The part of a state that a slice depends on. @param {Model} model @param {State} state */
    static keyOf(model, state) {
      const keys = ["amount", "range", "took", "gems", "idle", ...model.dimensions.map(({ key }) => key)];
      return JSON.stringify(keys.map((key) => state[key]));
    }
    /** @param {Model} model @param {State} state */
    constructor(model, state) {
      const { amounts, amount, contexts } = model.rows;
      const [from, to] = (state.range ?? "").split("-").map(Number);
      this.model = model;
      this.amount = amounts.find((name) => name === state.amount) ?? amount;
      this.range = model.spans.start.length && from < to && from < model.endNs ? { from, to: Math.min(to, model.endNs) } : null;
      this.took = model.entries.choiceIn(state);
      this.entries = this.took && model.entries.chosen(this.took, this.range);
      this.withoutGems = state.gems === "hide";
      this.calls = model.calls(this.withoutGems);
      this.tree = this.calls.tree;
      const chosen = model.dimensions.filter(({ key }) => state[key] !== void 0);
      const keptBy = (dimensions) => contexts.map((context, id) => {
        if (context.idle && !state.idle && !state.thread) return false;
        return dimensions.every(({ key, values, others }) => values[id] === state[key] || others[id] === state[key]);
      });
      this.kept = keptBy(chosen);
      this.keptPlaces = keptBy(chosen.filter(({ activity }) => !activity));
      this.byActivity = chosen.some(({ activity }) => activity);
      this.narrowed = chosen.length > 0 || this.range !== null || this.took !== null;
      this.usual = !this.narrowed && !(state.idle && contexts.some(({ idle }) => idle));
      this.whole = this.sum(this.amount);
    }
    /** @param {string} metric */
    has(metric) {
      const share = SHARES[metric];
      if (share) return this.model.rows.contexts.some((context, id) => this.kept[id] && share(context));
      return this.#holds(metric) && this.model.has(metric);
    }
    /** @param {string} metric */
    sum(metric) {
      return sumOf(this.byContext(metric), (value) => value);
    }
    /** @param {string} metric */
    byContext(metric) {
      return this.memo.get(`context ${metric}`, () => this.#gather(metric, this.#table.context, this.kept.length));
    }
    /** @param {string} metric */
    byStack(metric) {
      return this.memo.get(`stack ${metric}`, () => this.#gather(metric, this.#table.stack, this.model.stacks.size));
    }
    /**
     * The amount by the key of each stack and context, which may be -1.
     * @param {(stack: number, context: number) => number} keyOf @param {number} count
     */
    byKey(keyOf, count) {
      const { stack, context } = this.#table;
      return this.#gather(
        this.amount,
        stack.map((own, row) => keyOf(own, context[row])),
        count
      );
    }
    /** By node of the tree, without what it calls. @returns {Float64Array} */
    own(metric = this.amount) {
      if (metric === "working" && this.sum(metric) === this.whole) return this.own();
      return this.memo.get(`own ${metric}`, () => {
        const { hidden, nodeOf } = this.calls;
        const nodes = hidden && metric === "calls" ? nodeOf.map((node, stack) => hidden[stack] > 0 ? -1 : node) : nodeOf;
        return sumBy(this.#gather(metric, this.#table.stack, nodeOf.length), nodes, this.tree.size);
      });
    }
    /** The self amount, which leaves out a trace's waits for other threads. */
    self() {
      return this.own(this.has("wait") ? "working" : this.amount);
    }
    /** What to rank by: the amount, less a trace's waits for other threads where they are many. */
    get heat() {
      const crowded = this.has("wait") && this.sum("wait") * 10 > this.whole;
      return crowded && this.sum("working") > 0 ? "working" : this.amount;
    }
    total(metric = this.amount) {
      return this.memo.get(`total ${metric}`, () => this.tree.sumUp(this.own(metric)));
    }
    selfByFunction() {
      return this.memo.get("function self", () => sumBy(this.self(), this.tree.key, this.model.functionCount));
    }
    ownByFunction(metric = this.amount) {
      return this.memo.get(
        `function own ${metric}`,
        () => sumBy(this.own(metric), this.tree.key, this.model.functionCount)
      );
    }
    totalByFunction(metric = this.amount) {
      return this.memo.get(
        `function total ${metric}`,
        () => sumBy(this.total(metric), this.calls.outermost, this.model.functionCount)
      );
    }
    /**
     * Gives each amount to the innermost function on its stack that has one of these origins.
     * @param {string[]} origins
     */
    reachByFunction(origins, metric = this.amount) {
      return this.memo.get(
        `reach ${origins} ${metric}`,
        () => sumBy(this.own(metric), this.innermost(origins), this.model.functionCount)
      );
    }
    /**
     * For each node, the innermost function on its path that has one of these origins, or -1.
     * @param {string[]} origins
     */
    innermost(origins) {
      const ids = this.model.functions.origin.map((origin, fn) => origins.includes(origin) ? fn : -1);
      return this.tree.inherit(this.tree.lookUp(ids));
    }
    /** The amount on stacks through any of the flagged functions. @param {Uint8Array} flags */
    through(flags) {
      const marks = this.tree.inherit(this.tree.lookUp(Array.from(flags, (flag) => flag - 1)));
      return sumBy(this.own(), marks, 1)[0];
    }
    /** Hottest first. @param {Dimension} dimension @returns {[value: string, sum: number][]} */
    split({ values }, metric = this.amount) {
      const sums = /* @__PURE__ */ new Map();
      this.byContext(metric).forEach((sum, context) => sums.set(values[context], (sums.get(values[context]) ?? 0) + sum));
      return [...sums].filter(([, sum]) => sum > 0).sort((a, b) => b[1] - a[1]);
    }
    /** The node with the greatest total among a function's, or 0. @param {number} fn */
    hottestNode(fn) {
      const total = this.total();
      const { key } = this.tree;
      let best = 0;
      for (let node = 1; node < key.length; node++)
        if (key[node] === fn && (!best || total[node] > total[best])) best = node;
      return best;
    }
    /** Within a range, figures come from the timeline; and for some durations, from the samples of single entries. */
    get #table() {
      if (this.entries) return this.model.entries.samples;
      return this.range ? this.model.spans : this.model.measured;
    }
    /** The timeline and the samples of entries have only time, and a call has no state. @param {string} metric */
    #holds(metric) {
      if (metric === "calls" && this.byActivity) return false;
      return !(this.entries || this.range) || metric in SHARES || metric === this.amount;
    }
    /** @param {string} metric @param {Int32Array} keys @param {number} count */
    #gather(metric, keys, count) {
      const share = SHARES[metric];
      const { contexts } = this.model.rows;
      const kept = Uint8Array.from(this.kept, (keep, id) => Number(keep && (!share || share(contexts[id]))));
      const values = kept.includes(1) && this.#values(metric);
      const { context } = this.#table;
      const sums = new Float64Array(count);
      if (values) {
        for (let row = 0; row < values.length; row++)
          if (kept[context[row]] && keys[row] >= 0) sums[keys[row]] += values[row];
      }
      return sums;
    }
    /** @param {string} metric */
    #values(metric) {
      const { entries, range } = this;
      if (!this.#holds(metric)) return void 0;
      if (entries) return this.memo.get("worth", () => this.model.entries.worth(entries, range !== null));
      return range ? this.#overlaps(range) : this.#column(metric);
    }
    /** A trace has no states, but knows how much of each amount was a wait. @param {string} metric */
    #column(metric) {
      const values = this.model.metric(SHARES[metric] ? this.amount : metric);
      const waits = this.model.metric("wait");
      return metric === "working" && waits && this.has("wait") ? values?.map((value, row) => value - waits[row]) : values;
    }
    /** @param {{ from: number, to: number }} range */
    #overlaps({ from, to }) {
      return this.memo.get("overlaps", () => {
        const { start, duration, context } = this.model.spans;
        const { factors } = this.model.spanWorth();
        return duration.map((length, span) => {
          const inside = Math.min(start[span] + length, to) - Math.max(start[span], from);
          return Math.floor(Math.max(inside, 0) * factors[this.model.rows.contexts[context[span]].thread]);
        });
      });
    }
  };

  // lib/rbsight/viewer/js/ui/dom.js
  var UNSAFE = /[\p{Cc}\u2028\u2029\u202A-\u202E\u2066-\u2069]/gu;
  function visible(text) {
    return text.replace(
      UNSAFE,
      (character) => ({ "\n": "\\n", "	": "\\t", "\r": "\\r" })[character] ?? `\\u${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}`
    );
  }
  function appendAll(parent, children) {
    for (const child of children) {
      if (Array.isArray(child)) appendAll(parent, child);
      else if (child) parent.append(typeof child === "string" ? visible(child) : child);
    }
  }
  function fill(parent, ...children) {
    parent.replaceChildren();
    appendAll(parent, children);
    return parent;
  }
  function h(selector, ...children) {
    const [tag, ...classes] = selector.split(".");
    const element = document.createElement(tag || "div");
    if (classes.length) element.className = classes.join(" ");
    appendAll(element, children);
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
  function cannotShow(error) {
    fill(
      document.body,
      h("p.empty", `This profile cannot be shown: the file is damaged, or the browser too old. (${error})`)
    );
    throw error;
  }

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
  var AMOUNT_NAMES = {
    time: "Time",
    cycles: "Cycles",
    invalidations: "Invalidations",
    bytes: "Allocated bytes",
    allocations: "Allocated objects",
    retained_bytes: "Retained bytes",
    retained_objects: "Retained objects"
  };
  var amountName = (amount) => AMOUNT_NAMES[amount] ?? spaced(amount);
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
  var callsText = (calls) => calls ? countText(calls) : "\u2013";
  var plural = (number, one, many = `${one}s`) => `${countText(number)} ${number === 1 ? one : many}`;
  var durationText = (ns) => scaled(ns, TIME_UNITS) ?? (ns ? `${Math.round(ns)} ns` : "0");
  var percent = (part, whole) => `${fixed(whole ? 1e3 * part / whole : 0, 1)}%`;
  function amountText(number, unit) {
    if (unit === "nanoseconds") return durationText(number);
    if (unit === "cycles") return scaled(number, LARGE_UNITS) ?? `${number}`;
    if (unit === "bytes") return scaled(number, BYTE_UNITS) ?? (number ? `${number} B` : "0");
    return unit === "count" ? countText(number) : `${countText(number)} ${unit}`;
  }
  function instantText(ns, step) {
    if (!ns) return "0";
    const [size, unit] = TIME_UNITS.find(([least]) => Math.max(ns, step) >= least) ?? [1, "ns"];
    return `${(ns / size).toFixed(Math.min(Math.max(Math.ceil(Math.log10(size / step) - 1e-9), 0), 9))} ${unit}`;
  }
  var spaced = (name) => name.replaceAll("_", " ");

  // lib/rbsight/viewer/js/app/app.js
  var DEPENDENTS = {
    fn: ["path", "at", "code"],
    at: ["code"],
    gems: ["path", "zoom", "open", "invalidation"],
    q: ["open"],
    invert: ["zoom"],
    only: ["zoom"]
  };
  var App = class {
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
    #onChange = () => {
    };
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
        if (value === null || value === void 0) fields.delete(key);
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
  };

  // lib/rbsight/viewer/js/ui/parts.js
  var ORIGIN_NAMES = {
    app: "App",
    gem: "Gems and stdlib",
    core: "Ruby core",
    native: "Native",
    jit: "JIT code",
    gc: "GC",
    vm: "VM"
  };
  var dot = (colour) => set(h("i.dot"), { "--colour": `var(--${colour})` });
  function nameParts(name) {
    const [, owner, own] = /^(.+::)(.+)$/s.exec(name) ?? [name, "", name];
    return [owner && h("span.owner", owner), h("span.own", own)];
  }
  var shortCommand = (command) => command.replace(/(?<=^|\s)\/\S*\/(?=[^\s/])/g, "");
  function methodName({ model }, fn) {
    const name = model.functions.name[fn];
    const label = h("span.method", dot(model.functions.origin[fn]), nameParts(model.labelOf(fn)));
    return set(label, { title: [name, model.placeOf(fn)].join("\n").trim() });
  }
  var methodLink = (app, fn) => app.link({ view: "graph", fn, path: null }, methodName(app, fn));
  function placeLink(app, file, line) {
    const place = set(h("span.place", h("bdi", app.model.place(file, line))), {
      title: app.model.rows.files[file]?.path ?? false
    });
    return app.model.hasSource(file) ? app.link({ view: "source", at: `${file}.${line}` }, place) : place;
  }
  function placeOfMethod(app, fn) {
    const { file, line, library } = app.model.functions;
    return file[fn] < 0 ? h("span.place", h("bdi", library[fn])) : placeLink(app, file[fn], line[fn]);
  }
  var meter = (part, whole, colour = "meter") => set(h("span.meter"), { "--share": whole ? Math.min(part / whole, 1) : 0, "--colour": `var(--${colour})` });
  var shareCell = (part, whole) => h("span.share", h("span", part ? percent(part, whole) : "\u2013"), meter(part, whole));
  var figure = (label, value, aside) => h(".figure", h("small", label), h("b", value), aside && h("span", aside));
  var card = (title, aside, ...content) => h("section.card", h("header", h("h2", title), h("span", aside)), content);
  var button = (label, onclick, title) => set(h("button", label), { type: "button", onclick, title });
  var segments = (links, chosen) => h(
    ".segments",
    links.map((link, index) => set(link, { "aria-current": index === chosen }))
  );
  var legend = (entries) => h(
    ".legend",
    entries.map(([colour, name]) => h("span", dot(colour), name))
  );
  var emptyNote = (...content) => h("p.empty", content);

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

  // lib/rbsight/viewer/js/app/help.js
  var SHORTCUTS = [
    ["1 \u2013 9", "Go to a tab; again, to its next view"],
    ["/", "Search by name or file; /this/ is a regular expression"],
    ["\u2191 \u2193 \u2190 \u2192", "Move through a table, the call tree or the flame graph"],
    ["Enter", "Open the selected row"],
    ["g c t s m", "Show the selected method's flame graph, callers, place in the tree, source or machine code"],
    ["i", "Invert the flame graph"],
    ["f", "Fold or unfold the flame graph's chains of library frames"],
    ["+ \u2212 \u2190 \u2192", "Zoom and pan the timeline"],
    ["h", "Follow the hot path in the call tree"],
    ["Esc", "Zoom out, then clear the search, the selection and the range"],
    ["Alt \u2190", "Go back; the address always links to what you see"]
  ];
  function helpDialog() {
    const dialog = document.createElement("dialog");
    dialog.append(
      h("h2", "Keyboard shortcuts"),
      h(
        "dl",
        SHORTCUTS.map(([keys, what]) => [h("dt", h("kbd", keys)), h("dd", what)])
      ),
      button("Close", () => dialog.close(), "Esc")
    );
    dialog.addEventListener("click", ({ offsetX, offsetY, target }) => {
      const inside = offsetX >= 0 && offsetX <= dialog.offsetWidth && offsetY >= 0 && offsetY <= dialog.offsetHeight;
      if (target === dialog && !inside) dialog.close();
    });
    return dialog;
  }

  // lib/rbsight/viewer/js/ui/painter.js
  var BOX_HEIGHT = 20;
  var FADED = 0.28;
  var LABEL_PADDING = 5;
  var NARROWEST_LABEL = 26;
  function scatter(text) {
    let hash = 0;
    for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 16777619);
    return (hash >>> 8) % 201 / 100 - 1;
  }
  var Painter = class {
    #memo = new Memo();
    #style;
    /** The opacity of boxes. Their names stay readable. */
    strength = 1;
    /** @param {HTMLCanvasElement} canvas @param {number} width @param {number} height */
    constructor(canvas, width, height) {
      canvas.width = Math.round(width * devicePixelRatio);
      canvas.height = Math.round(height * devicePixelRatio);
      canvas.style.width = `${width}px`;
      canvas.style.height = `${height}px`;
      this.#style = getComputedStyle(document.body);
      this.context = /** @type {CanvasRenderingContext2D} */
      canvas.getContext("2d");
      this.context.scale(devicePixelRatio, devicePixelRatio);
      this.context.font = `11.5px ${this.#style.fontFamily}`;
      this.context.textBaseline = "middle";
    }
    /** @param {string} name a variable of theme.css */
    colour(name) {
      return this.#memo.get(name, () => this.#style.getPropertyValue(`--${name}`).trim());
    }
    /** Each gem has a hue of its own, and neighbours differ a little. @param {Model} model @param {number} fn */
    colourOf({ functions, rows }, fn) {
      return this.#memo.get(`${fn}`, () => {
        const origin = functions.origin[fn];
        const [hue, saturation, lightness] = this.colour(`${origin}-box`).split(" ").map(parseFloat);
        const library = origin === "gem" ? rows.files[functions.file[fn]]?.short.split(/[/.]/)[0] ?? "" : null;
        const own = scatter(functions.name[fn]);
        const turn = library === null ? own * 5 : scatter(library) * 13;
        return `hsl(${hue + turn} ${saturation}% ${lightness + own * 3}%)`;
      });
    }
    /** @param {string} colour @param {number} x @param {number} y @param {number} width @param {number} height */
    rectangle(colour, x, y, width, height) {
      this.context.fillStyle = colour;
      this.context.fillRect(x, y, width, height);
    }
    /** @param {string} text @param {number} x @param {number} y */
    text(text, x, y, colour = "muted") {
      this.context.fillStyle = this.colour(colour);
      this.context.fillText(text, x, y);
    }
    /**
     * A box with as much of its name as fits, and `detail` at its right end where there is room to spare.
     * @param {string} colour @param {number} x @param {number} y @param {number} width @param {string} name
     * @param {() => string} [detail]
     */
    box(colour, x, y, width, name, detail) {
      const { context } = this;
      const drawn = width > 3 ? width - 1 : width * 0.8;
      context.globalAlpha = this.strength;
      context.fillStyle = colour;
      if (width < NARROWEST_LABEL) context.fillRect(x, y, drawn, BOX_HEIGHT - 1);
      else {
        context.beginPath();
        context.roundRect(x, y, drawn, BOX_HEIGHT - 1, 2.5);
        context.fill();
      }
      context.globalAlpha = 1;
      if (width < NARROWEST_LABEL) return;
      const room = drawn - LABEL_PADDING * 2;
      const label = this.#fit(visible(name), room);
      const middle = y + BOX_HEIGHT / 2;
      this.text(label, x + LABEL_PADDING, middle, "box-text");
      const extra = width > 160 && detail?.();
      if (extra && this.#widthOf(label) + this.#widthOf(extra) + 24 < room) {
        this.text(extra, x + LABEL_PADDING + room - this.#widthOf(extra), middle, "box-detail");
      }
    }
    /** Makes a box look like a pile of several. @param {number} x @param {number} y @param {number} width */
    pleats(x, y, width) {
      for (const offset of [1.5, BOX_HEIGHT - 3.5]) this.rectangle(this.colour("surface"), x, y + offset, width, 1);
    }
    /** @param {number} x @param {number} y @param {number} width */
    outline(x, y, width, colour = "text") {
      this.context.strokeStyle = this.colour(colour);
      this.context.lineWidth = 1.5;
      this.context.beginPath();
      this.context.roundRect(x + 0.75, y + 0.75, Math.max(width - 2.5, 0.5), BOX_HEIGHT - 2.5, 2);
      this.context.stroke();
    }
    /** @param {string} text */
    #widthOf(text) {
      return this.context.measureText(text).width;
    }
    /**
     * The end of a name says the most, so modules go first, and then the class.
     * @param {string} name
     * @param {number} room
     */
    #fit(name, room) {
      const shorter = name.replace(/(?:\w+::)+/, "");
      const shortest = shorter.replace(/^(?:block in )?[A-Z]\w*(?=[#.])/, (start) => start.includes(" ") ? "{}" : "");
      const whole = [name, shorter, shortest].find((text) => this.#widthOf(text) <= room);
      if (whole !== void 0) return whole;
      let kept = [...shortest].slice(0, Math.floor(room / 4.5));
      while (kept.length && this.#widthOf(`${kept.join("")}\u2026`) > room)
        kept = kept.slice(0, Math.floor(kept.length * 0.9));
      return kept.length > 2 ? `${kept.join("")}\u2026` : "";
    }
  };
  var newCanvas = () => document.createElement("canvas");

  // lib/rbsight/viewer/js/ui/time_axis.js
  var STATES = ["running", "gc", "gvl_wait", "cpu_wait", "blocked"];
  var TICK_SPACING = 110;
  var LEAST_DRAG = 4;
  var SHORTEST_RANGE_NS = 1e3;
  var rangeText = ({ from, to }) => `${instantText(from, (to - from) / 100)} \u2013 ${instantText(to, (to - from) / 100)}`;
  function ticksOf({ from, to }, width) {
    const rough = (to - from) * TICK_SPACING / width;
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * ([1, 2, 5].find((factor) => power * factor >= rough) ?? 10);
    const ticks = [];
    for (let count = Math.ceil(from / step); count * step < to; count++) {
      ticks.push({ x: (count * step - from) / (to - from) * width, label: instantText(count * step, step) });
    }
    return ticks;
  }
  function occupancy({ model }, spans, { from, to }, width) {
    const { start, duration, context } = model.spans;
    const scale = width / (to - from);
    const layers = STATES.map(() => new Float64Array(width));
    const layerOf = model.rows.contexts.map((one) => layers[STATES.indexOf(stateOf(one))] ?? layers[0]);
    for (const span of spans) {
      const left = Math.max((start[span] - from) * scale, 0);
      const right = Math.min((start[span] + duration[span] - from) * scale, width);
      for (let x = Math.floor(left); x < right; x++)
        layerOf[context[span]][x] += Math.min(right, x + 1) - Math.max(left, x);
    }
    return layers;
  }
  function paintLayers(painter, layers, { bottom, height, most }) {
    const reached = new Float64Array(layers[0].length);
    layers.forEach((layer, index) => {
      const colour = painter.colour(STATES[index]);
      for (let x = 0, end = 1; x < layer.length; x = end++) {
        const tall = Math.min(layer[x] / most * height, height - reached[x]);
        while (end < layer.length && layer[end] === layer[x] && reached[end] === reached[x]) end++;
        if (tall > 0) painter.rectangle(colour, x, bottom - reached[x] - tall, end - x, tall);
        reached.fill(reached[x] + tall, x, end);
      }
    });
  }
  function chooseRangeByDrag(app, element, shown, onClick, choose) {
    const band = set(h(".band"), { hidden: true });
    let anchor = null;
    const xOf = (event) => Math.min(Math.max(event.clientX - element.getBoundingClientRect().left, 0), element.clientWidth);
    const stop = () => {
      anchor = null;
      band.hidden = true;
    };
    element.append(band);
    element.addEventListener("pointercancel", stop);
    element.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      anchor = xOf(event);
      element.setPointerCapture(event.pointerId);
    });
    element.addEventListener("pointermove", (event) => {
      if (anchor === null) return;
      const width = Math.abs(xOf(event) - anchor);
      set(band, { hidden: width < LEAST_DRAG, "--left": `${Math.min(anchor, xOf(event))}px`, "--width": `${width}px` });
    });
    element.addEventListener("pointerup", (event) => {
      if (anchor === null) return;
      const ends = [anchor, xOf(event)].sort((a, b) => a - b);
      const { from, to } = shown();
      const [start, end] = ends.map((x) => Math.round(from + (to - from) * x / element.clientWidth));
      stop();
      if (ends[1] - ends[0] < LEAST_DRAG) onClick?.(event);
      else app.go(choose?.(start, end) ?? { range: `${start}-${Math.max(end, start + SHORTEST_RANGE_NS)}` });
    });
  }

  // lib/rbsight/viewer/js/app/range_strip.js
  var STRIP_HEIGHT = 40;
  var STRIP_LABELS = 15;
  var RangeStrip = class {
    /** @type {Latest<void>} */
    #painted = new Latest();
    #canvas = newCanvas();
    #window = h(".window");
    #area = h(".draggable", this.#canvas, this.#window);
    #caption = h(".range");
    /** @param {App} app */
    constructor(app) {
      this.app = app;
      this.whole = { from: 0, to: app.model.endNs };
      this.element = h(".strip", this.#area, this.#caption);
      set(this.#area, { title: "Drag to choose a range of time" });
      chooseRangeByDrag(
        app,
        this.#area,
        () => this.whole,
        () => app.go({ range: null })
      );
    }
    update() {
      const { app } = this;
      const { range } = app.slice;
      const { endNs } = app.model;
      const theme = matchMedia("(prefers-color-scheme: dark)").matches;
      this.#painted.get([app.slice, this.#area.clientWidth, theme, devicePixelRatio], () => this.#paint());
      this.#window.hidden = this.#caption.hidden = !range;
      if (!range) return;
      set(this.#window, {
        "--left": `${100 * range.from / endNs}%`,
        "--width": `${100 * (range.to - range.from) / endNs}%`
      });
      fill(
        this.#caption,
        h("b", rangeText(range)),
        h("span", `${durationText(range.to - range.from)} of ${durationText(endNs)}`),
        app.link({ range: null }, "Show the whole run"),
        h("span.caveat", this.#caveat())
      );
    }
    #caveat() {
      const { model } = this.app;
      const { grainNs, measure } = model.rows;
      if (model.spanWorth().exact) return null;
      const lack = measure === "cpu" ? "it keeps wall time, not CPU time" : "it lacks some samples";
      const reason = grainNs ? `it joins spans shorter than ${durationText(grainNs)}` : lack;
      return `The timeline is coarser than the totals (${reason}), so the figures for a range are estimates.`;
    }
    /** Threads that are blocked are not drawn: there may be hundreds. */
    #paint() {
      const { app } = this;
      const { context } = app.model.spans;
      const { kept } = app.slice;
      const width = Math.max(this.#area.clientWidth, 1);
      const painter = new Painter(this.#canvas, width, STRIP_HEIGHT);
      const spans = Array.from(context.keys()).filter((span) => kept[context[span]]);
      const layers = occupancy(app, spans, this.whole, width).slice(0, -1);
      const most = layers[0].reduce((peak, _, x) => Math.max(peak, layers[0][x] + layers[1][x] + layers[2][x]), 1);
      for (const { x, label } of ticksOf(this.whole, width)) {
        painter.rectangle(painter.colour("line"), Math.round(x), 2, 1, STRIP_HEIGHT);
        if (x + 50 < width) painter.text(label, x + 5, 8);
      }
      paintLayers(painter, layers, { bottom: STRIP_HEIGHT, height: STRIP_HEIGHT - STRIP_LABELS, most });
    }
  };

  // lib/rbsight/viewer/js/app/selection_bar.js
  function waysTo({ fn, slice, model }, pages) {
    if (fn < 0) return [];
    const total = slice.totalByFunction()[fn];
    const ran = total || slice.ownByFunction("calls")[fn];
    const ways = [
      [total, "g", "Its flame graph", { view: "flame", only: fn, invert: null }],
      [ran, "c", "Callers", { view: "graph" }],
      [ran, "t", "In the tree", { view: "tree" }],
      [model.hasSource(model.functions.file[fn]), "s", "Source", { view: "source", at: null }],
      [model.rows.code.listings.some((one) => one.fn === fn), "m", "Machine code", { view: "source", code: 1 }]
    ];
    return ways.filter(([wanted, , , { view }]) => wanted && pages.some(({ id }) => id === view)).map(([, shortcut, title, changes]) => ({ shortcut, title, changes }));
  }
  function selectionBar(app, pages) {
    const { fn, slice, model } = app;
    if (fn < 0)
      return h(
        "span.hint",
        "Select a method in any view to follow it through the others. Press ",
        h("kbd", "?"),
        " for shortcuts."
      );
    const amountOf = (label, amount) => h("span.stat", `${label} `, h("b", app.amount(amount)), ` ${app.share(amount)}`);
    const total = slice.totalByFunction()[fn];
    const calls = slice.has("calls") ? slice.ownByFunction("calls")[fn] : 0;
    return [
      methodName(app, fn),
      placeOfMethod(app, fn),
      h(
        "span.stats",
        model.rows.dispatch ? amountOf("invalidations", total) : [amountOf("self", slice.selfByFunction()[fn]), amountOf("total", total)],
        slice.has("calls") && h("span.stat", "calls ", h("b", callsText(calls)))
      ),
      h(
        "span.ways",
        waysTo(app, pages).map(
          ({ shortcut, title, changes }) => set(app.link(changes, title), { title: `Key: ${shortcut}`, "aria-keyshortcuts": shortcut })
        ),
        set(app.link({ fn: null }, "\xD7"), { "aria-label": "Clear the selection", title: "Clear the selection" })
      )
    ];
  }

  // lib/rbsight/viewer/js/data/edges.js
  function edgesTo(slice, ends) {
    const count = slice.model.functionCount;
    const total = sumBy(slice.total(), slice.tree.outermost(ends, count), count);
    const self = sumBy(slice.self(), ends, count);
    const calls = slice.has("calls") ? sumBy(slice.own("calls"), ends, count) : new Float64Array(count);
    const edges = [];
    for (let fn = 0; fn < count; fn++) {
      if (total[fn] || calls[fn]) edges.push({ fn, total: total[fn], self: self[fn], calls: calls[fn] });
    }
    return edges.sort((a, b) => b.total - a.total);
  }
  function callersOf(slice, fn) {
    const { key, parent } = slice.tree;
    return edgesTo(
      slice,
      key.map((own, node) => own === fn ? key[parent[node]] : -1)
    );
  }
  function calleesOf(slice, fn) {
    const { key, parent } = slice.tree;
    return edgesTo(
      slice,
      key.map((own, node) => key[parent[node]] === fn ? own : -1)
    );
  }

  // lib/rbsight/viewer/js/views/call_graph.js
  var NEIGHBOURS = 6;
  var CallGraphView = class {
    element = h(".view.scrolling");
    /** The lists that are shown in full, and for which method. */
    #opened = { fn: -1, nouns: /* @__PURE__ */ new Set() };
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
      if (fn === void 0) return void fill(this.element, emptyNote("No method is left by the search and the filters."));
      if (!slice.totalByFunction()[fn] && !slice.ownByFunction("calls")[fn])
        return void fill(this.element, emptyNote("The filters leave nothing of ", methodName(app, fn), "."));
      if (this.#opened.fn !== fn) {
        this.#opened = { fn, nouns: /* @__PURE__ */ new Set() };
        this.element.scrollTop = 0;
      }
      const callers = callersOf(slice, fn);
      const callees = calleesOf(slice, fn);
      const total = slice.totalByFunction()[fn];
      const other = (edges) => edges.find((edge) => edge.fn !== fn)?.fn;
      const recursive = [callers, callees].some((edges) => edges.reduce((sum, edge) => sum + edge.total, 0) > total);
      this.#nearest = { ArrowUp: other(callers), ArrowDown: other(callees) };
      const matches = search.active ? ranking(slice.totalByFunction()).filter((id) => search.hits[id]).slice(0, NEIGHBOURS) : [];
      fill(
        this.element,
        h(
          ".column.graph",
          matches.length > 0 && h(
            ".matches",
            h("span.hint", "Matches"),
            matches.map((id) => h("span.chip", methodLink(app, id)))
          ),
          this.#neighbours("caller", callers, total),
          h(".arrow"),
          this.#subject(fn),
          h(".arrow"),
          this.#neighbours("callee", callees, total),
          h(
            "p.hint",
            "Each row has the figures of those calls alone, and their share of this method's total.",
            recursive && " Under recursion the rows overlap, so they add up to more than it."
          )
        )
      );
    }
    /** @param {string} key */
    press(key) {
      if (key !== "ArrowUp" && key !== "ArrowDown") return false;
      const fn = this.#nearest[key];
      if (fn !== void 0) this.app.go({ fn });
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
      const amountOf = (label, amount) => figure(label, app.amount(amount), app.share(amount));
      return h(
        "section.card.subject",
        h(".title", h("h1", methodName(app, fn)), placeOfMethod(app, fn)),
        h(
          ".figures",
          amountOf("Total", slice.totalByFunction()[fn]),
          amountOf("Self", slice.selfByFunction()[fn]),
          slice.ownByFunction("wait")[fn] > 0 && amountOf("Wait", slice.ownByFunction("wait")[fn]),
          slice.has("calls") && figure("Calls", callsText(slice.ownByFunction("calls")[fn]))
        )
      );
    }
    /** @param {"caller" | "callee"} noun @param {Edge[]} edges @param {number} whole */
    #neighbours(noun, edges, whole) {
      const { app } = this;
      const counted = app.slice.has("calls");
      const shown = this.#opened.nouns.has(noun) || edges.length <= NEIGHBOURS + 1 ? edges : edges.slice(0, NEIGHBOURS);
      const rows = shown.map(
        ({ fn, total, self, calls }) => set(
          h(
            ".edge",
            h("span.number", app.amount(total)),
            shareCell(total, whole),
            h("span.number.spare", self ? app.amount(self) : "\u2013"),
            counted && h("span.number", callsText(calls)),
            methodLink(app, fn),
            placeOfMethod(app, fn)
          ),
          { "data-hit": app.search.hits[fn] > 0 }
        )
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
            ""
          )
        );
      }
      const head = h(
        ".edge.head",
        h("span.number", "Total"),
        h("span.share"),
        h("span.number.spare", "Self"),
        counted && h("span.number", "Calls"),
        h("span", edges.length ? plural(edges.length, noun) : `No ${noun}s`)
      );
      return h(`section.card.${noun}s${counted ? ".counted" : ""}`, head, noun === "caller" ? rows.reverse() : rows);
    }
  };

  // lib/rbsight/viewer/js/ui/table.js
  var ROW_HEIGHT = 26;
  var NUMBER_WIDTH = "92px";
  var ROW_PADDING = 16;
  var leastWidth = (columns) => sumOf(columns, ({ width = NUMBER_WIDTH }) => Number(/\d+/.exec(width))) + ROW_PADDING;
  function fitted(all, room) {
    if (leastWidth(all) <= room) return all;
    const columns = all.filter(({ title }) => title);
    const name = columns.find(({ width: width2 }) => width2?.includes("fr"));
    if (leastWidth(columns) <= room || !name) return columns;
    const [first, ...rest] = columns.filter((column) => column !== name);
    const width = `minmax(${Math.min(room - leastWidth([first]), 320)}px, 3fr)`;
    const names = { ...name, width };
    return name === columns[0] ? [names, first, ...rest] : [first, names, ...rest];
  }
  var classOf = ({ width, numeric = !width }) => numeric ? "cell number" : "cell";
  var Table = class {
    /** @type {T[]} */
    rows = [];
    /** @type {Column<T>[]} */
    columns = [];
    selected = -1;
    /** The indexes of the rows in sight. */
    sight = { from: 0, to: 0 };
    #head = set(h(".row.head"), { role: "row" });
    #body = set(h(".rows"), { role: "rowgroup" });
    #hooks;
    #emptyText = "";
    #staying = false;
    /**
     * @param {string} label
     * @param {{ select(row: T, byKey: boolean): void, open?(row: T): void, beforeDraw?(): void,
     *   attributes?(row: T): Record<string, string | number | boolean> }} hooks
     */
    constructor(label, hooks, role = "grid") {
      this.#hooks = hooks;
      this.element = set(h(".table", this.#head, this.#body), {
        role,
        "aria-label": label,
        tabindex: 0,
        onscroll: () => this.#draw()
      });
      this.#body.addEventListener("click", (event) => this.#click(event));
    }
    /**
     * @param {Column<T>[]} all @param {T[]} rows @param {number} selected
     * @param {{ empty: string, heading?(column: Column<T>): HTMLElement }} looks
     */
    show(all, rows, selected, { empty, heading = (column) => h("span", column.title) }) {
      const columns = fitted(all, this.element.clientWidth);
      const moved = selected !== this.selected;
      const reordered = rows !== this.rows;
      Object.assign(this, { columns, rows, selected });
      this.#emptyText = empty;
      set(this.element, {
        "--columns": columns.map(({ width }) => width ?? NUMBER_WIDTH).join(" "),
        "--least": `${leastWidth(columns)}px`,
        "aria-rowcount": rows.length + 1
      });
      fill(
        this.#head,
        columns.map(
          (column) => set(heading(column), { role: "columnheader", class: classOf(column), title: column.hint ?? false })
        )
      );
      this.#body.style.height = `${Math.max(rows.length, 4) * ROW_HEIGHT}px`;
      if (selected >= 0 && (moved || reordered) && !this.#staying) this.#reveal(selected);
      this.#staying = false;
      this.#draw();
    }
    /** The next rows are shown where the user is looking, wherever the selection goes. */
    keepPlace() {
      this.#staying = true;
    }
    /** @param {string} key */
    press(key) {
      const page = Math.max(Math.floor(this.element.clientHeight / ROW_HEIGHT) - 2, 1);
      const all = this.rows.length;
      const step = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: all, Home: -all }[key];
      if (step && all) this.#hooks.select(this.rows[Math.min(Math.max(this.selected + step, 0), all - 1)], true);
      else if (key === "Enter" && this.selected >= 0) this.#hooks.open?.(this.rows[this.selected]);
      else return false;
      return true;
    }
    /** The first click redraws the rows, so there is no element left for a dblclick event. @param {MouseEvent} event */
    #click(event) {
      if (
        /** @type {Element} */
        event.target.closest("a, button")
      ) return;
      const row = this.rows[Math.floor((event.clientY - this.#body.getBoundingClientRect().top) / ROW_HEIGHT)];
      if (row === void 0) return;
      if (event.detail === 2) this.#hooks.open?.(row);
      else this.#hooks.select(row, false);
    }
    /** A row nearby is scrolled to the edge, and a distant one to the middle. @param {number} index */
    #reveal(index) {
      const { scrollTop } = this.element;
      const room = this.element.clientHeight - this.#head.offsetHeight - ROW_HEIGHT;
      const top = index * ROW_HEIGHT;
      const nearest = Math.min(Math.max(scrollTop, top - room), top);
      this.element.scrollTop = Math.abs(nearest - scrollTop) > ROW_HEIGHT * 2 ? top - room / 2 : nearest;
    }
    #draw() {
      const from = Math.floor(this.element.scrollTop / ROW_HEIGHT);
      this.sight = { from, to: Math.min(from + Math.ceil(this.element.clientHeight / ROW_HEIGHT) + 1, this.rows.length) };
      this.#hooks.beforeDraw?.();
      const rows = this.rows.slice(from, this.sight.to).map(
        (row, offset) => set(
          h(
            ".row",
            this.columns.map((column) => set(h("", column.cell(row)), { role: "gridcell", class: classOf(column) }))
          ),
          {
            role: "row",
            "aria-rowindex": from + offset + 2,
            "aria-selected": from + offset === this.selected,
            "--top": `${(from + offset) * ROW_HEIGHT}px`,
            ...this.#hooks.attributes?.(row)
          }
        )
      );
      fill(this.#body, this.rows.length ? rows : h("p.empty", this.#emptyText));
      for (const link of this.#body.querySelectorAll("a")) link.tabIndex = -1;
    }
  };

  // lib/rbsight/viewer/js/ui/sorted_table.js
  var SortedTable = class {
    /** @type {Latest<T[]>} */
    #sorted = new Latest();
    #caption = h(".bar");
    #panel = h("aside.panel");
    /** @param {App} app @param {Listing<T>} listing */
    constructor(app, listing) {
      this.app = app;
      this.listing = listing;
      this.searchesRows = listing.searchesRows;
      this.table = new Table(listing.noun, {
        select: (row, byKey) => app.go(listing.select(row), { step: byKey }),
        open: (row) => app.go({ ...listing.select(row), ...listing.open(row) })
      });
      this.element = h(".view", this.#caption, h(".split.paneled", this.table.element, listing.detail && this.#panel));
    }
    update() {
      const { app, listing, table } = this;
      const columns = listing.columns();
      const stateKey = `sort.${listing.key}`;
      const order = app.state[stateKey] ?? listing.sort;
      const reversed = order.startsWith("-");
      const sorter = columns.find(({ key }) => key === order.replace("-", "")) ?? columns[0];
      const rows = this.#sorted.get([app.slice, app.search, order], () => {
        table.element.scrollTop = 0;
        return this.#sort(sorter, reversed);
      });
      const selected = rows.findIndex(listing.isSelected);
      const ascending = (rows.length > 0 && typeof sorter.value?.(rows[0]) === "string") !== reversed;
      fill(this.#caption, listing.caption(rows));
      if (rows.length) fill(this.#panel, listing.detail?.(rows[Math.max(selected, 0)]));
      this.#panel.hidden = !rows.length;
      table.show(columns, rows, selected, {
        empty: `No ${listing.noun} ${app.search.active ? "match the search" : "are left by the filters"}.`,
        heading: (column) => {
          if (!column.value) return h("span", column.title);
          const sorts = column.key === sorter.key;
          const link = app.link({ [stateKey]: sorts && !reversed ? `-${column.key}` : column.key }, column.title);
          return set(h("span", link), { "aria-sort": sorts && (ascending ? "ascending" : "descending") });
        }
      });
    }
    /** @param {string} key */
    press(key) {
      return this.table.press(key);
    }
    /** Numbers go from the greatest, and texts from A. @param {Column<T>} column @param {boolean} reversed */
    #sort(column, reversed) {
      const { compare } = new Intl.Collator("en", { numeric: true });
      const keyed = this.listing.rows().map((row) => ({ row, value: column.value?.(row) ?? 0 }));
      keyed.sort(
        ({ value: a }, { value: b }) => (typeof a === "string" ? compare(a, `${b}`) : Number(b) - a) * (reversed ? -1 : 1)
      );
      return keyed.slice(0, this.listing.limit ?? keyed.length).map(({ row }) => row);
    }
  };

  // lib/rbsight/viewer/js/views/methods.js
  function amountColumns(app, key, title, values, hint) {
    return [
      { key, title, hint, value: (row) => values[row], cell: (row) => values[row] ? app.amount(values[row]) : "\u2013" },
      { key: `${key}%`, title: "", width: "112px", cell: (row) => shareCell(values[row], app.slice.whole) }
    ];
  }
  var callsColumn = (calls) => ({
    key: "calls",
    title: "Calls",
    value: (row) => calls[row],
    cell: (row) => callsText(calls[row])
  });
  function perCallColumn(app) {
    const [total, calls] = [app.slice.totalByFunction(), app.slice.ownByFunction("calls")];
    const value = (fn) => calls[fn] && Math.round(total[fn] / calls[fn]);
    const cell = (fn) => value(fn) ? app.amount(value(fn)) : "\u2013";
    return { key: "each", title: "Per call", hint: "The total for each call", value, cell };
  }
  function methodColumns(app) {
    const { slice, model } = app;
    const extra = (wanted, key, title, metric, hint) => wanted ? [amountColumns(app, key, title, slice.ownByFunction(metric), hint)[0]] : [];
    const matters = (metric) => slice.has(metric) && slice.sum(metric) * 200 > slice.whole;
    return [
      ...amountColumns(app, "self", "Self", slice.selfByFunction(), "In the method itself"),
      ...amountColumns(app, "total", "Total", slice.totalByFunction(), "With all that it calls; recursion counts once"),
      ...extra(
        slice.has("gvl_wait") || slice.has("cpu_wait") || slice.has("blocked"),
        "running",
        "Running",
        "working",
        "Self time without waiting"
      ),
      ...extra(slice.has("jit"), "jit", "JIT", "jit", "Self time in JIT code"),
      ...extra(matters("wait"), "wait", "Wait", "wait", "Waiting for other threads"),
      ...extra(matters("suspended"), "suspended", "Suspended", "suspended", "While its fiber was suspended"),
      ...slice.has("calls") ? [callsColumn(slice.ownByFunction("calls"))] : [],
      ...slice.has("calls") && slice.amount === "time" ? [perCallColumn(app)] : [],
      {
        key: "name",
        title: "Method",
        width: "minmax(240px, 3fr)",
        value: (fn) => model.functions.name[fn],
        cell: (fn) => methodName(app, fn)
      },
      {
        key: "file",
        title: "Location",
        width: "minmax(120px, 2fr)",
        value: (fn) => model.placeOf(fn),
        cell: (fn) => placeOfMethod(app, fn)
      }
    ];
  }
  function methodRows({ slice, search, model }) {
    const total = slice.totalByFunction();
    const calls = slice.has("calls") ? slice.ownByFunction("calls") : total;
    const least = slice.whole * model.rows.minPercent / 100;
    return Array.from(total.keys()).filter((fn) => (total[fn] || calls[fn]) && total[fn] >= least && (!search.active || search.hits[fn])).sort((a, b) => total[b] - total[a]);
  }
  function methodsView(app) {
    const { sort, limit, minPercent } = app.model.rows;
    return new SortedTable(app, {
      key: "methods",
      noun: "methods",
      sort,
      limit,
      columns: () => methodColumns(app),
      rows: () => methodRows(app),
      isSelected: (fn) => fn === app.fn,
      select: (fn) => ({ fn }),
      open: () => ({ view: "graph" }),
      caption: (rows) => [
        h("b", plural(rows.length, "method")),
        h(
          "span.hint",
          limit || minPercent ? "The report was written with --limit or --min-percent." : "Double-click a method for its callers."
        )
      ]
    });
  }

  // lib/rbsight/viewer/js/views/call_tree.js
  var INDENT = 14;
  var NAME_WIDTH = 360;
  var CRUMBS = 12;
  var MATCHES_OPENED = 200;
  var HOT_SHARE = 0.25;
  var TRUNK_SHARE = 2 / 3;
  var LONGEST_TRUNK = 12;
  var CallTreeView = class {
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
      this.table = new Table(
        "Call tree",
        {
          select: (node, byKey) => this.#select(node, byKey),
          open: (node) => this.#toggle(node),
          beforeDraw: () => this.#fitIndentation(),
          attributes: (node) => ({
            "aria-level": this.depth[node],
            "data-hit": app.search.hits[this.tree.key[node]] > 0,
            "aria-expanded": this.#children(node).length > 0 && `${this.open.has(node)}`
          })
        },
        "treegrid"
      );
      const bar = h(
        ".bar",
        button("Follow the hot path", () => this.#followHotPath(), "h"),
        button("Collapse all", () => this.#collapse(), ""),
        this.#crumbs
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
          ...found.matches.map((node) => tree.parent[node])
        ];
        const open = /* @__PURE__ */ new Set();
        for (const end of [...ends.filter((node) => node in tree.parent), tree.parent[selected]])
          for (let node = end; node > 0 && !open.has(node); node = tree.parent[node]) open.add(node);
        return open;
      });
    }
    /** The nodes from the root on that each have nearly all of the amount, and so tell nothing by themselves. */
    #trunk() {
      const { slice } = this.app;
      const total = slice.total();
      const carries = (node2) => total[node2] > slice.whole * TRUNK_SHARE;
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
        const least = slice.whole * model.rows.minPercent / 100;
        const wanted = new Uint8Array(size);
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
          path.slice(cut).map(
            (node) => app.link(
              { fn: tree.key[node], path: node },
              app.model.functions.name[tree.key[node]].replace(/(?:\w+::)+/, "")
            )
          )
        )
      );
      this.table.show(this.#columns(), rows, rows.indexOf(selected), {
        empty: "No call path is left by the search and the filters."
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
      return this.tree.children(node).filter((child) => wanted[child]).sort((a, b) => total[b] - total[a]);
    }
    #flatten() {
      const rows = [];
      const pending = this.#children(0).reverse();
      const { open } = this;
      for (let node = pending.pop(); node; node = pending.pop()) {
        rows.push(node);
        if (open.has(node))
          this.#children(node).reverse().forEach((child) => pending.push(child));
      }
      return rows;
    }
    /** @param {number} node */
    #toggle(node) {
      const { tree, selected } = this;
      const open = new Set(this.table.rows.filter((row) => this.open.has(row)));
      this.table.keepPlace();
      if (!open.has(node)) return this.#go(open.add(node), selected, true);
      const gone = /* @__PURE__ */ new Set([node]);
      for (const row of open) if (gone.has(row) || gone.has(tree.parent[row])) gone.add(row);
      gone.forEach((row) => open.delete(row));
      this.#go(open, gone.has(tree.parent[selected]) ? node : selected, true);
    }
    #collapse() {
      this.#go(/* @__PURE__ */ new Set(), this.tree.pathTo(this.selected)[0] ?? 0, false);
    }
    /** @param {Set<number>} open @param {number} node the one to select, or 0 @param {boolean} step */
    #go(open, node, step) {
      const { key, parent } = this.tree;
      const outer = new Set(Array.from(open, (row) => parent[row]));
      const ends = [...open].filter((row) => !outer.has(row)).join(".");
      this.app.go({ ...node ? { fn: key[node], path: node } : {}, open: ends || 0 }, { step });
    }
    #followHotPath() {
      const { slice } = this.app;
      const total = slice.total(slice.heat);
      const hottest = (node2) => this.#children(node2).sort((a, b) => total[b] - total[a])[0];
      let node = hottest(this.selected) ?? this.selected;
      for (let child = hottest(node); node && child && total[child] > total[node] * HOT_SHARE; child = hottest(node))
        node = child;
      if (!node) return;
      this.#go(/* @__PURE__ */ new Set([...this.open, ...this.tree.pathTo(node)]), node, false);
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
        ...slice.heat === "working" ? [this.#waitColumn()] : [],
        ...slice.has("calls") ? [callsColumn(slice.own("calls"))] : [],
        { key: "path", title: "Call path", width: "minmax(320px, 1fr)", cell: (node) => this.#pathCell(node) }
      ];
    }
    #waitColumn() {
      const { app } = this;
      return amountColumns(
        app,
        "wait",
        "Wait",
        app.slice.total("wait"),
        "How much of the total was a wait for other threads"
      )[0];
    }
    /** Where indentation is left out, a row says its level. @param {number} node */
    #pathCell(node) {
      const fn = this.tree.key[node];
      const depth = this.depth[node];
      const { shift, step } = this.#indent;
      const twisty = this.#children(node).length ? set(h("button.twisty"), { "aria-label": "Expand or collapse", tabindex: -1, onclick: () => this.#toggle(node) }) : h("span.twisty");
      return [
        shift > 0 && set(h("span.level", `${depth}`), { title: `Level ${depth}` }),
        set(h("span.rails"), { "--width": `${(depth - 1 - shift) * step}px`, "--step": `${step}px` }),
        twisty,
        methodName(this.app, fn),
        placeOfMethod(this.app, fn)
      ];
    }
  };

  // lib/rbsight/viewer/js/views/classes.js
  function classRows({
    slice,
    search,
    model: {
      rows: { amounts, contexts }
    }
  }) {
    return Array.from(
      grouped(contexts.keys(), (id) => contexts[id].className ?? "(none)"),
      ([name, ids]) => ({ name, sums: amounts.map((amount) => sumOf(ids, (id) => slice.byContext(amount)[id])) })
    ).filter(({ name, sums }) => sums.some((sum) => sum > 0) && search.admits(name));
  }
  function classColumns(app, amount, index) {
    const whole = app.slice.sum(amount);
    return [
      {
        key: amount,
        title: amountName(amount),
        width: "136px",
        numeric: true,
        value: ({ sums }) => sums[index],
        cell: ({ sums }) => sums[index] ? amountText(sums[index], app.model.rows.units[amount]) : "\u2013"
      },
      { key: `${amount}%`, title: "", width: "112px", cell: ({ sums }) => shareCell(sums[index], whole) }
    ];
  }
  var shownFirst = ({ slice, model }) => [.../* @__PURE__ */ new Set([slice.amount, ...model.rows.amounts])];
  function classesView(app) {
    return new SortedTable(app, {
      key: "classes",
      noun: "classes",
      searchesRows: true,
      get sort() {
        return app.slice.amount;
      },
      columns: () => [
        {
          key: "name",
          title: "Class",
          width: "minmax(200px, 1fr)",
          value: ({ name }) => name,
          cell: ({ name }) => set(app.link({ class: name, view: "flame", invert: 1 }, h("span.method", nameParts(name))), { title: name })
        },
        ...shownFirst(app).flatMap((amount) => classColumns(app, amount, app.model.rows.amounts.indexOf(amount)))
      ],
      rows: () => classRows(app),
      isSelected: ({ name }) => name === app.state.row,
      select: ({ name }) => ({ row: name }),
      open: ({ name }) => ({ class: name, view: "flame", invert: 1 }),
      caption: (rows) => [
        h("b", plural(rows.length, "class", "classes")),
        h("span.hint", "Click a class to see where its objects were made.")
      ]
    });
  }

  // lib/rbsight/viewer/js/data/sites.js
  function addUpSite({ causes, ways, mostPolymorphic }, row, parts) {
    const calls = sumOf(parts, (part) => part.calls);
    const byCause = causes.map((_, cause) => sumOf(parts, ({ misses: misses2 }) => misses2[cause]));
    const misses = sumOf(byCause, (count) => count);
    const alike = grouped(
      parts.flatMap((part) => part.receivers),
      (receiver) => JSON.stringify(receiver.slice(0, 3))
    );
    const receivers = Array.from(
      alike.values(),
      (all) => (
        /** @type {Receiver} */
        [...all[0].slice(0, 3), sumOf(all, (receiver) => receiver[3])]
      )
    ).sort((a, b) => b[3] - a[3]);
    const distinct = Math.min(new Set(receivers.map(([name]) => name)).size, ways + 1);
    const classes = parts.reduce((most, part) => Math.max(most, part.classes), distinct);
    const state = classes === 1 ? "monomorphic" : classes <= mostPolymorphic ? "polymorphic" : "megamorphic";
    return {
      calls,
      misses,
      receivers,
      classes,
      state: calls ? state : row.state,
      cause: misses ? causes[byCause.indexOf(Math.max(...byCause))] : "",
      judged: calls > 0 && !row.via && row.kind !== "operator"
    };
  }
  function sitesOf(slice) {
    const {
      rows: { dispatch },
      functions,
      sites
    } = slice.model;
    return slice.memo.get(
      "sites",
      () => sites.flatMap((row, id) => {
        const parts = row.parts.filter(({ context }) => slice.keptPlaces[context]);
        if (!dispatch || !parts.length || slice.withoutGems && functions.origin[row.fn] !== "app") return [];
        return [{ ...row, id, parts, file: functions.file[row.fn], ...addUpSite(dispatch, row, parts) }];
      })
    );
  }
  var estimateOf = ({ model, withoutGems }) => model.rows.dispatch?.[withoutGems ? "withoutGems" : "all"];
  function invalidationsOf(slice) {
    return slice.memo.get(
      "invalidations",
      () => (estimateOf(slice)?.invalidations ?? []).map((row, id) => ({
        ...row,
        id,
        times: sumOf(row.byContext, ([context, times]) => slice.keptPlaces[context] ? times : 0)
      })).filter(({ times }) => times > 0).sort((a, b) => b.times - a.times)
    );
  }

  // lib/rbsight/viewer/js/data/groups.js
  var entryTimes = ({ model, range }) => range ? model.entries.weight : model.entries.times;
  function timedEntries({ model: { entries }, range, keptPlaces }, series) {
    return entries.chosen({ series, from: 0, to: Infinity }, range).filter((row) => keptPlaces[entries.context[row]]);
  }
  function entriesOf(slice, key) {
    return slice.memo.get(`entries ${key}`, () => {
      const { model, range, took, keptPlaces } = slice;
      const { contexts, entries, series } = model.rows;
      const found = /* @__PURE__ */ new Map();
      series.forEach((one, id) => {
        if (one.key !== key || !(took ? id === took.series : one.whole)) return;
        const timed = slice.entries?.filter((row) => keptPlaces[model.entries.context[row]]) ?? timedEntries(slice, id);
        found.set(one.value, { timed, times: sumOf(timed, (row) => entryTimes(slice)[row]) });
      });
      if (range || took) return found;
      const counted = entries.filter((row) => row.key === key && keptPlaces[row.context]);
      for (const [value, rows] of grouped(counted, ({ context }) => labelOf(contexts[context], key)))
        found.set(value, { timed: found.get(value)?.timed ?? [], times: sumOf(rows, ({ times }) => times) });
      return found;
    });
  }
  function groupsOf(slice, { key, title, values }) {
    const { contexts, dispatch } = slice.model.rows;
    const calls = dispatch ? new Float64Array(contexts.length) : slice.byContext("calls");
    const misses = new Float64Array(contexts.length);
    for (const part of sitesOf(slice).flatMap(({ parts }) => parts)) {
      calls[part.context] += part.calls;
      misses[part.context] += sumOf(part.misses, (count) => count);
    }
    const entries = key.startsWith("label.") ? entriesOf(slice, title) : null;
    const groups = Array.from(
      grouped(values.keys(), (id) => values[id]),
      ([value, ids]) => {
        const sum = (byContext) => sumOf(ids, (id) => byContext[id]);
        return {
          value,
          total: sum(slice.byContext(slice.amount)),
          running: sum(slice.byContext("working")),
          calls: sum(calls),
          misses: sum(misses),
          ...entries?.get(labelOf(contexts[ids[0]], title)) ?? { times: 0, timed: [] }
        };
      }
    );
    const last = ({ value }) => Number(value === NO_VALUE);
    return groups.filter((group) => group.total + group.calls + group.times > 0).sort((a, b) => last(a) - last(b) || b.misses - a.misses || b.total - a.total || (a.value < b.value ? -1 : 1));
  }

  // lib/rbsight/viewer/js/data/events.js
  function weightAt(slice, thread, moment) {
    const { range, entries, model } = slice;
    if (range && (moment < range.from || moment >= range.to)) return 0;
    if (!entries) return 1;
    const { start, duration, weight, context } = model.entries;
    const byThread = slice.memo.get(
      "entries by thread",
      () => grouped(
        entries.filter((row) => weight[row] > 0).sort((a, b) => start[a] - start[b]),
        (row) => model.rows.contexts[context[row]].thread
      )
    );
    const rows = byThread.get(thread) ?? [];
    let low = 0;
    for (let high = rows.length; low < high; ) {
      const middle = low + high >> 1;
      if (start[rows[middle]] <= moment) low = middle + 1;
      else high = middle;
    }
    return low && moment < start[rows[low - 1]] + duration[rows[low - 1]] ? weight[rows[low - 1]] : 0;
  }
  function within(slice, event) {
    const { range, entries, model } = slice;
    if (!range && !entries) return event;
    const { spans } = event;
    const offset = model.processOf(event.context).startNs;
    let times = 0;
    let durationNs = 0;
    for (let i = 0; i + 1 < spans.length; i += 2) {
      const weight = weightAt(slice, model.rows.contexts[event.context].thread, offset + spans[i]);
      times += weight;
      durationNs += spans[i + 1] * weight;
    }
    return { times, durationNs };
  }
  function repeatsOf(slice, events) {
    const { contexts, rules } = slice.model.rows;
    const keyOf = (id) => rules.units.find((key) => labelOf(contexts[id], key) !== void 0);
    let most = 0;
    for (const [key, some] of grouped(events, ({ context }) => keyOf(context))) {
      if (key === void 0) continue;
      for (const [value, own] of grouped(some, ({ context }) => labelOf(contexts[context], key))) {
        const entered = entriesOf(slice, key).get(value)?.times;
        if (entered) most = Math.max(most, sumOf(own, ({ times }) => times) / entered);
      }
    }
    return most;
  }
  function alikeEvents(events) {
    const keyOf = ({ file, line, kind, name }) => [file, line, kind, name].join("\n");
    return [...grouped(events.keys(), (id) => keyOf(events[id])).values()];
  }
  function eventsOf(slice) {
    return slice.memo.get("events", () => {
      const { events, rules } = slice.model.rows;
      return alikeEvents(events).map((ids) => {
        const rows = ids.map((id) => events[id]).filter(({ context }) => slice.keptPlaces[context]);
        const kept = rows.map((row) => ({ ...within(slice, row), context: row.context }));
        const repeats = repeatsOf(slice, kept);
        const { kind, name, file, line, read } = events[ids[0]];
        return {
          id: ids[0],
          kind,
          name,
          file,
          line,
          repeats,
          looped: read && repeats >= rules.nPlusOne,
          times: sumOf(kept, (one) => one.times),
          durationNs: sumOf(kept, (one) => one.durationNs)
        };
      }).filter(({ times }) => times > 0).sort((a, b) => b.durationNs - a.durationNs);
    });
  }

  // lib/rbsight/viewer/js/views/events.js
  var someUntimed = ({ model }) => model.rows.events.some(({ times, spans }) => spans.length < times * 2);
  var eventName = (name) => name.startsWith("/") ? h("span.place.path", h("bdi", name)) : h("code.clipped", name);
  function eventsView(app) {
    const { model } = app;
    return new SortedTable(app, {
      key: "events",
      noun: "events",
      searchesRows: true,
      sort: "time",
      columns: () => [
        {
          key: "time",
          title: "Time",
          value: (event) => event.durationNs,
          cell: (event) => durationText(event.durationNs)
        },
        { key: "count", title: "Count", value: (event) => event.times, cell: (event) => countText(event.times) },
        {
          key: "mean",
          title: "Mean",
          value: (event) => event.durationNs / event.times,
          cell: (event) => durationText(Math.floor(event.durationNs / event.times))
        },
        {
          key: "kind",
          title: "Kind",
          width: "104px",
          value: (event) => event.kind,
          cell: (event) => h("span.badge", event.kind)
        },
        {
          key: "name",
          title: "Name",
          width: "minmax(200px, 3fr)",
          value: (event) => event.name,
          cell: ({ name, looped }) => [looped && h("span.badge.alert", "N+1"), eventName(name)]
        },
        {
          key: "file",
          title: "Called from",
          width: "minmax(160px, 2fr)",
          value: ({ file, line }) => model.place(file, line),
          cell: ({ file, line }) => placeLink(app, file, line)
        }
      ],
      rows: () => eventsOf(app.slice).filter(
        ({ kind, name, file, line }) => app.search.admits(kind, name, model.place(file, line))
      ),
      isSelected: ({ id }) => `${id}` === app.state.event,
      select: ({ id }) => ({ event: id }),
      open: ({ file, line }) => model.hasSource(file) ? { view: "source", at: `${file}.${line}` } : {},
      caption: (rows) => [
        Array.from(
          grouped(rows, ({ kind }) => kind),
          ([kind, all]) => h("span", h("b", `${countText(sumOf(all, ({ times }) => times))} ${kind}`))
        ),
        h("span.hint", "An event's time includes the events inside it."),
        app.slice.byActivity && h("span.caveat", "Events are kept by thread and label only."),
        app.slice.range && someUntimed(app) && h("span.caveat", "Not every event's start was kept, so a range counts too few.")
      ],
      detail: (event) => [
        h("h2", event.kind),
        placeLink(app, event.file, event.line),
        h("code.block", event.name),
        h(".figures", figure("Time", durationText(event.durationNs)), figure("Count", countText(event.times))),
        event.looped && h("p", `A likely N+1 query: it runs about ${countText(event.repeats)} times in one request or job.`)
      ]
    });
  }

  // lib/rbsight/viewer/js/data/branches.js
  var Branches = class {
    /** @param {Slice} slice @param {boolean} inverted @param {number} only the method to start from, or -1 */
    constructor(slice, inverted, only) {
      const { tree } = slice;
      this.tree = tree;
      this.inverted = inverted;
      this.weights = inverted && only < 0 ? slice.own() : slice.total();
      this.counts = new Int32Array(slice.model.functionCount);
      const nodes = only < 0 && !inverted ? new Int32Array(1) : this.#starts(slice.calls.outermost, only);
      const cursors = only < 0 ? nodes : nodes.map((node) => tree.parent[node]);
      this.root = { fn: only, total: this.#weigh(nodes), depth: 0, parent: null, nodes, cursors };
    }
    /** Widest first. @param {Branch} branch */
    children(branch) {
      branch.children ??= (this.inverted ? this.#callers(branch) : this.#callees(branch)).sort(
        (a, b) => b.total - a.total
      );
      return branch.children;
    }
    /** Names a box in a few characters, however deep it is. @param {Branch} branch */
    token(branch) {
      return branch.depth ? `${branch.nodes[0]}.${branch.depth}` : null;
    }
    /** The box that a token names, or as near as the filters allow. @param {string | undefined} token */
    find(token) {
      const [node, depth] = (token ?? "").split(".").map(Number);
      if (!(node < this.tree.size && depth > 0)) return this.root;
      const path = this.tree.pathTo(node);
      const skipped = this.root.fn < 0 ? 0 : 1;
      let branch = this.root;
      for (const step of this.inverted ? path.reverse().slice(skipped, skipped + depth) : path.slice(-depth)) {
        const child = this.children(branch).find(({ fn }) => fn === this.tree.key[step]);
        if (!child) break;
        branch = child;
      }
      return branch;
    }
    /** @param {Int32Array} outermost @param {number} only */
    #starts(outermost, only) {
      const nodes = new Int32Array(this.tree.size);
      let count = 0;
      for (let node = 1; node < nodes.length; node++) {
        if (this.weights[node] > 0 && (only < 0 || outermost[node] === only)) nodes[count++] = node;
      }
      return nodes.slice(0, count);
    }
    /** @param {Int32Array | number[]} nodes */
    #weigh(nodes) {
      return sumOf(nodes, (node) => this.weights[node]);
    }
    /** @param {Branch} parent @returns {Branch[]} */
    #callees(parent) {
      const { first, next, key } = this.tree;
      const below = [];
      for (const node of parent.nodes) {
        for (let child = first[node]; child; child = next[child]) if (this.weights[child] > 0) below.push(child);
      }
      return Array.from(
        grouped(below, (node) => key[node]),
        ([fn, nodes]) => ({ fn, total: this.#weigh(nodes), depth: parent.depth + 1, parent, nodes })
      );
    }
    /** A counting sort, as one box may hold a million nodes. @param {Branch} parent @returns {Branch[]} */
    #callers(parent) {
      const { key, parent: above } = this.tree;
      const { counts, weights } = this;
      const from = (
        /** @type {Int32Array} */
        parent.cursors
      );
      const seen = [];
      for (let i = 0; i < from.length; i++) if (from[i] && !counts[key[from[i]]]++) seen.push(key[from[i]]);
      let size = 0;
      for (const fn of seen) counts[fn] = (size += counts[fn]) - counts[fn];
      const nodes = new Int32Array(size);
      const cursors = new Int32Array(size);
      for (let i = 0; i < from.length; i++) {
        if (!from[i]) continue;
        const slot = counts[key[from[i]]]++;
        nodes[slot] = parent.nodes[i];
        cursors[slot] = above[from[i]];
      }
      parent.nodes = [parent.nodes[0]];
      delete parent.cursors;
      let at = 0;
      return seen.map((fn) => {
        const start = at;
        let total = 0;
        for (; at < counts[fn]; at++) total += weights[nodes[at]];
        counts[fn] = 0;
        return {
          fn,
          total,
          depth: parent.depth + 1,
          parent,
          nodes: nodes.subarray(start, at),
          cursors: cursors.subarray(start, at)
        };
      });
    }
  };

  // lib/rbsight/viewer/js/views/flame_layout.js
  var NARROWEST_BOX = 1;
  var CALLERS_SHOWN = 3;
  var SHORTEST_CHAIN = 4;
  var PASSED_ON = 0.98;
  function framesOf({ kind, branch, count }) {
    const fns = [branch.fn];
    for (let link = branch.parent; kind === "chain" && link && fns.length < count; link = link.parent) fns.push(link.fn);
    return fns.reverse();
  }
  var FlameLayout = class {
    /** @type {Box[][]} */
    rows = [];
    #branches;
    #looks;
    /** @param {Branches} branches @param {Branch} zoom @param {Looks} looks */
    constructor(branches, zoom, looks) {
      const { width } = looks;
      this.#branches = branches;
      this.#looks = looks;
      this.zoom = zoom;
      this.width = width;
      if (!zoom.total) return;
      const path = [];
      for (let branch = (
        /** @type {Branch | null} */
        zoom
      ); branch; branch = branch.parent) path.push(branch);
      path.reverse();
      const skipped = path.length > CALLERS_SHOWN + 3 ? path.length - CALLERS_SHOWN - 2 : 0;
      if (skipped) path.splice(1, skipped - 1);
      this.rows = path.map((branch, row) => {
        const kind = skipped && row === 1 ? "callers" : "frame";
        return [{ kind, branch, row, x: 0, width, total: branch.total, count: skipped }];
      });
    }
    /** @param {number} count */
    extendTo(count) {
      while (this.rows.length && this.rows.length < count) {
        const row = this.rows[this.rows.length - 1].filter(({ kind }) => kind === "frame" || kind === "chain").flatMap((box) => this.#below(box));
        if (!row.length) return;
        this.rows.push(row);
      }
    }
    /**
     * The last of the frames from this one down that only pass the amount on, as middleware does.
     * @param {Branch} first
     */
    #endOfChain(first) {
      let last = first;
      for (let link = first; this.#looks.foldable(link); ) {
        const [next] = this.#branches.children(link);
        if (!next || next.total < first.total * PASSED_ON) break;
        last = link;
        link = next;
      }
      return last;
    }
    /** @param {Box} above */
    #below({ branch, row, x, total: whole }) {
      const scale = this.width / this.zoom.total;
      const children = this.#branches.children(branch);
      const boxes = [];
      const place = (kind, owner, total, count = 1) => {
        const width = total * scale;
        if (width >= NARROWEST_BOX) boxes.push({ kind, branch: owner, row: row + 1, x, width, total, count });
        x += width;
      };
      const firstNarrow = children.findIndex(({ total }) => total * scale < NARROWEST_BOX);
      const narrow = firstNarrow < 0 ? [] : children.slice(firstNarrow);
      for (const child of children.slice(0, children.length - narrow.length)) {
        const last = this.#endOfChain(child);
        const count = last.depth - child.depth + 1;
        if (count >= SHORTEST_CHAIN) place("chain", last, child.total, count);
        else place("frame", child, child.total);
      }
      place(
        "narrow",
        branch,
        sumOf(narrow, ({ total }) => total),
        narrow.length
      );
      place("rest", branch, whole - branch.total);
      for (const [part, values] of this.#looks.selfParts)
        place(
          part,
          branch,
          sumOf(branch.nodes, (node) => values[node])
        );
      return boxes;
    }
  };

  // lib/rbsight/viewer/js/views/flame.js
  var SELF_PARTS = {
    jit: ORIGIN_NAMES.jit,
    gvl_wait: STATE_NAMES.gvl_wait,
    cpu_wait: STATE_NAMES.cpu_wait,
    blocked: STATE_NAMES.blocked,
    wait: "Waiting for other threads"
  };
  var CHAIN_ENDS = 5;
  var ROWS_AHEAD = 150;
  var FlameView = class {
    /** @type {Latest<Branches>} */
    #branches = new Latest();
    /** @type {Latest<FlameLayout>} */
    #layout = new Latest();
    /** @type {Latest<number>} */
    #scrolled = new Latest();
    #bar = h(".bar");
    #canvas = newCanvas();
    #hover = set(h(".hover"), { hidden: true });
    #sheet = h(".sheet", this.#canvas, this.#hover);
    #scroller = set(h(".flame", this.#sheet), { tabindex: 0, "aria-label": "Flame graph" });
    #nothing = emptyNote("The filters leave nothing to draw.");
    /** @param {App} app */
    constructor(app) {
      this.app = app;
      this.element = h(".view", this.#bar, this.#nothing, this.#scroller);
      set(this.#scroller, { onscroll: () => this.#paint() });
      set(this.#canvas, {
        onmousemove: (event) => this.#point(event),
        onmouseleave: () => this.#unpoint(),
        onclick: (event) => this.#zoom(this.#boxAt(event)?.branch)
      });
    }
    get branches() {
      const { slice, state, model } = this.app;
      const only = this.app.id("only", model.functionCount);
      return this.#branches.get([slice, state.invert, only], () => new Branches(slice, Boolean(state.invert), only));
    }
    get layout() {
      const { branches, app } = this;
      const zoom = branches.find(app.state.zoom);
      const width = this.#sheet.clientWidth;
      this.#scrolled.get([zoom], () => this.#scroller.scrollTop = 0);
      return this.#layout.get([zoom, width, app.state.fold, app.search, app.fn], () => {
        const parts = branches.inverted ? [] : Object.keys(SELF_PARTS).filter((part) => app.slice.has(part));
        const selfParts = new Map(parts.map((part) => [part, app.slice.own(part)]));
        return new FlameLayout(branches, zoom, { width, selfParts, foldable: this.#foldable() });
      });
    }
    /** Library code and direct recursion, unless it is being looked for. @returns {(branch: Branch) => boolean} */
    #foldable() {
      const { model, search, state, fn: selected } = this.app;
      const leaves = this.branches.inverted ? 1 : 0;
      return ({ fn, parent, depth }) => state.fold !== "off" && depth > leaves && (fn === parent?.fn || ["gem", "core"].includes(model.functions.origin[fn]) && !search.hits[fn] && fn !== selected);
    }
    update() {
      const { app, branches } = this;
      const { origin } = app.model.functions;
      const totals = app.slice.totalByFunction();
      const present = new Set(
        /** @type {string[]} */
        origin.filter((_, fn) => totals[fn] > 0)
      );
      if (app.slice.has("jit")) present.add("jit");
      fill(
        this.#bar,
        segments(
          [app.link({ invert: null }, "Top down"), app.link({ invert: 1 }, "Inverted")],
          Number(branches.inverted)
        ),
        set(
          segments(
            [app.link({ fold: null }, "Folded"), app.link({ fold: "off" }, "Every frame")],
            Number(app.state.fold === "off")
          ),
          { title: "A chain of library frames that only pass the work on can take one row" }
        ),
        branches.root.fn >= 0 && h(
          "span.chip",
          branches.inverted ? "Callers of" : "All calls of",
          methodName(app, branches.root.fn),
          set(app.link({ only: null }, "\xD7"), { "aria-label": "Show the whole profile" })
        ),
        this.layout.zoom.depth ? app.link({ zoom: null }, "Reset zoom") : h("span.hint", "Click a frame to zoom in."),
        legend(Object.entries(ORIGIN_NAMES).filter(([name]) => present.has(name)))
      );
      this.#nothing.hidden = branches.root.total > 0;
      this.#paint();
    }
    /** @param {string} key */
    press(key) {
      const { app, branches } = this;
      const { zoom } = this.layout;
      const siblings = zoom.parent ? branches.children(zoom.parent) : [];
      const place = siblings.indexOf(zoom);
      const moves = {
        ArrowUp: zoom.parent,
        ArrowDown: branches.children(zoom)[0],
        ArrowLeft: siblings[place - 1],
        ArrowRight: siblings[place + 1]
      };
      if (key in moves) this.#zoom(moves[
        /** @type {keyof typeof moves} */
        key
      ], true);
      else if (key === "i") app.go({ invert: branches.inverted ? null : 1 });
      else if (key === "f") app.go({ fold: app.state.fold ? null : "off" });
      else if (key === "Enter" && app.fn >= 0) app.go({ view: "graph" });
      else if (key === "Escape" && zoom.depth) app.go({ zoom: null });
      else if (key === "Escape" && branches.root.fn >= 0) app.go({ only: null });
      else return false;
      return true;
    }
    /** @param {Branch | null | undefined} branch */
    #zoom(branch, step = false) {
      if (!branch) return;
      const { branches } = this;
      const fn = branch.fn < 0 ? null : branch.fn;
      this.app.go(
        { zoom: branches.token(branch), fn, path: branches.inverted || fn === null ? null : branch.nodes[0] },
        { step }
      );
    }
    #paint() {
      const { layout } = this;
      const { scrollTop, clientHeight } = this.#scroller;
      const first = Math.floor(scrollTop / BOX_HEIGHT);
      const last = Math.ceil((scrollTop + clientHeight) / BOX_HEIGHT);
      layout.extendTo(last + ROWS_AHEAD);
      this.#sheet.style.height = `${Math.max(layout.rows.length * BOX_HEIGHT + BOX_HEIGHT, clientHeight)}px`;
      this.#unpoint();
      const painter = new Painter(this.#canvas, layout.width, clientHeight);
      for (const box of layout.rows.slice(first, last).flat())
        this.#paintBox(painter, box, box.row * BOX_HEIGHT - scrollTop, box.branch.depth < layout.zoom.depth);
    }
    /** @param {Painter} painter @param {Box} box @param {number} y @param {boolean} above the zoom */
    #paintBox(painter, box, y, above) {
      const { app } = this;
      const { search } = app;
      const { branch, x, width, kind } = box;
      const named = kind === "frame" && branch.fn >= 0;
      const hit = named && search.hits[branch.fn] > 0;
      const colour = named || kind === "chain" ? painter.colourOf(app.model, framesOf(box)[0]) : painter.colour(kind in SELF_PARTS ? `${kind}-soft` : "neutral-box");
      painter.strength = search.active && !hit ? FADED : above ? 0.6 : 1;
      painter.box(
        colour,
        x,
        y,
        width,
        this.#nameOf(box),
        kind === "callers" ? void 0 : () => `${app.amount(box.total)}  ${app.share(box.total)}`
      );
      if (kind === "chain") painter.pleats(x, y, width);
      if (named && branch.fn === app.fn) painter.outline(x, y, width);
    }
    /** @param {Box} box */
    #nameOf(box) {
      const { kind, branch, count } = box;
      const { model } = this.app;
      if (kind === "callers") return `\u2026 ${plural(count, "more frame")}`;
      if (kind === "narrow") return plural(count, "narrow frame");
      if (kind === "rest") return "Inside the folded frames";
      if (kind === "chain") return `${model.labelOf(framesOf(box)[0])}  +${count - 1}`;
      return SELF_PARTS[kind] ?? (branch.fn < 0 ? "All" : model.labelOf(branch.fn));
    }
    /** @param {MouseEvent} event */
    #boxAt({ offsetX, offsetY }) {
      const row = this.layout.rows[Math.floor((offsetY + this.#scroller.scrollTop) / BOX_HEIGHT)];
      return row?.findLast(({ x, width }) => offsetX >= Math.floor(x) && offsetX < x + width);
    }
    /** @param {MouseEvent} event */
    #point(event) {
      const box = this.#boxAt(event);
      if (!box) return this.#unpoint();
      set(this.#hover, {
        hidden: false,
        "--left": `${box.x}px`,
        "--top": `${box.row * BOX_HEIGHT}px`,
        "--width": `${box.width}px`
      });
      this.#canvas.style.cursor = "pointer";
      showTip(event, this.#describe(box));
    }
    #unpoint() {
      this.#hover.hidden = true;
      this.#canvas.style.cursor = "";
      hideTip();
    }
    /** Its first and last few frames. @param {Box} box */
    #listChain(box) {
      const { count } = box;
      const fns = framesOf(box);
      const rows = (some) => some.map((fn) => h(".place", this.app.model.labelOf(fn)));
      return count > CHAIN_ENDS * 2 + 1 ? [rows(fns.slice(0, CHAIN_ENDS)), h(".place", "\u22EE"), rows(fns.slice(-CHAIN_ENDS))] : rows(fns);
    }
    /** @param {Box} box @returns {Child} */
    #describe(box) {
      const { app } = this;
      const { slice } = app;
      const { branch, total } = box;
      const { zoom } = this.layout;
      const named = box.kind === "frame" && branch.fn >= 0;
      const exact = named && !this.branches.inverted;
      const sum = (values) => sumOf(branch.nodes, (node) => values[node]);
      return [
        named ? [methodName(app, branch.fn), h(".place", app.model.placeOf(branch.fn))] : h("b", box.kind === "chain" ? `${plural(box.count, "frame")}, folded` : this.#nameOf(box)),
        box.kind === "chain" && this.#listChain(box),
        box.kind !== "callers" && tipFigures([
          ["Total", app.amount(total), app.share(total)],
          exact && ["Self", app.amount(sum(slice.self())), app.share(sum(slice.self()))],
          exact && slice.has("calls") && ["Calls", callsText(sum(slice.own("calls")))],
          zoom.depth > 0 && branch.depth > zoom.depth && ["Of the zoom", "", percent(total, zoom.total)]
        ])
      ];
    }
  };

  // lib/rbsight/viewer/js/views/latency.js
  var BARS = 60;
  var TICKS = 6;
  var SERIES_SHOWN = 30;
  var STEPS = 1e4;
  var PERCENTILES = [
    ["p50", 50],
    ["p95", 95],
    ["p99", 99],
    ["max", 100]
  ];
  function histogram(app, series, rows, times) {
    const { duration } = app.model.entries;
    const least = Math.max(duration[rows[0]], 1) / 1.05;
    const span = Math.log(Math.max(duration[rows[rows.length - 1]], 1) * 1.05 / least);
    const at = (share) => least * Math.exp(span * share);
    const counts = new Float64Array(BARS);
    for (const row of rows)
      counts[Math.floor(Math.log(Math.max(duration[row], 1) / least) / span * BARS)] += times[row];
    const most = Math.log1p(Math.max(...counts));
    const { took } = app.slice;
    const bars = Array.from(counts, (count, bar) => {
      const [from, to] = [at(bar / BARS), at((bar + 1) / BARS)];
      const left = took && (took.series !== series || to < took.from || from > took.to);
      return set(h(left ? "i.left-out" : "i"), {
        "--share": Math.log1p(count) / most,
        title: `${countText(count)} from ${durationText(from)} to ${durationText(to)}`
      });
    });
    const element = h(".histogram.draggable", bars);
    chooseRangeByDrag(
      app,
      element,
      () => ({ from: 0, to: STEPS }),
      () => app.go({ took: null }),
      (from, to) => ({ took: `${series}-${Math.floor(at(from / STEPS))}-${Math.ceil(at(to / STEPS))}` })
    );
    const ticks = Array.from({ length: TICKS }, (_, tick) => h("span", durationText(at(tick / (TICKS - 1)))));
    return [element, h(".histogram-axis", ticks)];
  }
  function latencyView(app) {
    const column = h(".column");
    const update = () => {
      const { slice, model, search } = app;
      const { entries } = model;
      const times = entryTimes(slice);
      const cards = model.rows.series.map((row, series) => ({ ...row, series, rows: row.listed ? timedEntries(slice, series) : [] })).filter(({ rows, value }) => rows.length > 0 && search.admits(value)).map((one) => ({ ...one, total: sumOf(one.rows, (row) => entries.duration[row] * times[row]) })).sort((a, b) => b.total - a.total).map(({ series, rows, value, noun }) => () => {
        const figures = PERCENTILES.map(([name, p]) => `${name} ${durationText(entries.percentile(rows, p, times))}`);
        const count = `${countText(sumOf(rows, (row) => times[row]))} ${noun}`;
        return card(value, [count, ...figures].join(" \xB7 "), histogram(app, series, rows, times));
      });
      fill(
        column,
        h("p.hint", "Drag across a histogram to keep only those durations in every view. Click it to keep all."),
        cards.slice(0, SERIES_SHOWN).map((make) => make()),
        cards.length > SERIES_SHOWN && h("p.hint", `${countText(cards.length - SERIES_SHOWN)} more: search for them.`),
        cards.length === 0 && emptyNote("The filters and the search leave nothing that was timed.")
      );
    };
    return { element: h(".view.scrolling", column), update, searchesRows: true };
  }

  // lib/rbsight/viewer/js/views/holders.js
  var FLAME_DEPTH = 14;
  var LEAST_WIDTH = 4e-3;
  var bytes = (number) => amountText(number, "bytes");
  function figuresOf({ reached, retained, grown }) {
    const shared = reached - retained > reached / 20 ? `, and shares ${bytes(reached - retained)}` : "";
    return `keeps ${bytes(retained)}${grown ? ` (+${bytes(grown)})` : ""}${shared}`;
  }
  function treeOf(branch, open) {
    const line = [h("b", bytes(branch.reached)), h("span", branch.label), h("small", figuresOf(branch))];
    if (!branch.children.length) return h(".holder", line);
    const element = set(h("details", h("summary.holder", line)), { open });
    const addChildren = () => {
      if (element.childElementCount > 1) return;
      const leads = (child) => open && child.reached * 2 > branch.reached;
      element.append(...branch.children.map((child) => treeOf(child, leads(child))));
    };
    if (open) addChildren();
    return set(element, { ontoggle: addChildren });
  }
  var HoldersView = class {
    element = h(".view.scrolling");
    searchesRows = true;
    #flame = h(".holder-flame");
    /** @param {App} app */
    constructor(app) {
      const { listed, tree } = (
        /** @type {Holders} */
        app.model.rows.holders
      );
      const findings = listed.map(
        ({ path, retained, grown, details }) => set(
          h(
            ".finding",
            h("b", bytes(retained)),
            h(
              "",
              h("", path),
              [...grown ? [`+${bytes(grown)} while recording`] : [], ...details].map((text) => h(".note", text))
            )
          ),
          { "--colour": grown * 2 > retained ? "var(--gc)" : "var(--meter)" }
        )
      );
      fill(
        this.element,
        h(
          ".column",
          card("Holders", "what would be freed without each; the filters do not apply here", findings),
          card("Flame graph", "by the shortest path from a root; a click zooms", this.#flame),
          card("Tree", "", h(".holder-tree", treeOf(tree, true)))
        )
      );
      this.#zoom([tree]);
    }
    update() {
    }
    /** @param {HolderBranch[]} path */
    #zoom(path) {
      const top = path[path.length - 1];
      fill(
        this.#flame,
        path.slice(0, -1).map((_, index) => this.#box(path.slice(0, index + 1))),
        this.#boxes(path, top.reached * LEAST_WIDTH, FLAME_DEPTH)
      );
    }
    /** @param {HolderBranch[]} path */
    #box(path) {
      const branch = path[path.length - 1];
      return set(h(branch.grown * 2 > branch.reached ? "button.grown" : "button", branch.label), {
        type: "button",
        title: `${branch.label}: ${figuresOf(branch)}`,
        onclick: () => this.#zoom(path)
      });
    }
    /** @param {HolderBranch[]} path @param {number} least @param {number} depth @returns {HTMLElement} */
    #boxes(path, least, depth) {
      const { children, reached } = path[path.length - 1];
      const below = children.filter((child) => depth > 1 && child.reached >= least).map((child) => set(this.#boxes([...path, child], least, depth - 1), { "--share": child.reached / reached }));
      return h("", this.#box(path), h(".below", below));
    }
  };

  // lib/rbsight/viewer/js/ui/ranked_card.js
  var FEW = 8;
  var MOST = 500;
  var cellTag = ({ spare }) => spare ? "span.number.spare" : "span.number";
  function moreLink(app, key, count, few = FEW) {
    const all = app.state.more === key;
    const more = count > MOST ? `Show ${MOST} of ${countText(count)}` : `Show all ${countText(count)}`;
    return count > few && set(app.link({ more: all ? null : key }, all ? "Show fewer" : more), { class: "more" });
  }
  function headings(app, { key, figures }, sorter) {
    const [first, ...rest] = figures.map(
      (figure2) => set(h(cellTag(figure2), app.link({ [`sort.${key}`]: figure2.title }, figure2.title)), {
        "aria-sort": figure2 === sorter && "descending"
      })
    );
    return rest.length > 0 && h(".ranks.head", h("span"), first, h("span.number"), rest, h("span.no-meter"));
  }
  function rankedCard(app, ranking2) {
    const { key, rows, figures, whole, pick = (all, count) => all.slice(0, count) } = ranking2;
    if (!rows.length) return null;
    const sorter = figures.find(({ title }) => title === app.state[`sort.${key}`]);
    const sorted = sorter ? rows.toSorted((a, b) => sorter.value(b) - sorter.value(a)) : rows;
    const lines = pick(sorted, app.state.more === key ? MOST : FEW).map((row) => {
      const [first, ...rest] = figures.map((one) => h(cellTag(one), one.value(row) ? one.text(one.value(row)) : "\u2013"));
      const part = figures[0].value(row);
      const share = h("b.number", percent(part, whole));
      const cells = [h("span.placed", ranking2.name(row)), first, share, rest, meter(part, whole, ranking2.colour?.(row))];
      const changes = ranking2.leadsTo(row);
      return [set(changes ? app.link(changes, cells) : h("", cells), { class: "ranks rank" }), ranking2.below?.(row)];
    });
    const element = card(
      ranking2.title,
      ranking2.aside,
      headings(app, ranking2, sorter),
      lines,
      moreLink(app, key, rows.length)
    );
    return set(element, { class: figures.length > 3 ? "card wide" : "card" });
  }

  // lib/rbsight/viewer/js/data/lines.js
  var isMethod = (origin) => ["app", "gem", "core"].includes(origin);
  var totalByStack = (slice) => slice.memo.get("stack totals", () => slice.model.stacks.sumUp(slice.byStack(slice.amount)));
  function shownFrames({ model, calls: { hidden } }) {
    return model.stacks.key.map((frame, stack) => hidden && hidden[stack] > 0 ? -1 : frame);
  }
  function innermostFrames(slice, isWanted) {
    const { stacks, frames, functions } = slice.model;
    const wanted = functions.name.map((_, fn) => isWanted(fn));
    return stacks.inherit(shownFrames(slice).map((frame) => wanted[frames.fn[frame]] ? frame : -1));
  }
  function reachByFrame(slice) {
    return slice.memo.get("frame reach", () => {
      const { model } = slice;
      const { origin, file, wrappers } = model.functions;
      const hasLines = (fn) => origin[fn] === "native" ? !slice.withoutGems && model.hasSource(file[fn]) : ["app", "gem"].includes(origin[fn]);
      const shown = innermostFrames(slice, (fn) => hasLines(fn) && !wrappers.includes(fn));
      return sumBy(slice.byStack(slice.amount), shown, model.frames.fn.length);
    });
  }
  function hottestLines(slice) {
    return slice.memo.get("hottest lines", () => {
      const { frames, functions } = slice.model;
      const reach = reachByFrame(slice);
      const alike = grouped(ranking(reach), (frame) => `${functions.file[frames.fn[frame]]}.${frames.line[frame]}`);
      return Array.from(alike.values(), (all) => ({
        fn: frames.fn[all[0]],
        file: functions.file[frames.fn[all[0]]],
        line: frames.line[all[0]],
        total: sumOf(all, (frame) => reach[frame])
      })).sort((a, b) => b.total - a.total);
    });
  }
  function commonestLine(slice, byStack) {
    const { frames, functions } = slice.model;
    const own = new Set(functions.own);
    const lines = slice.memo.get("own lines", () => {
      const methods = innermostFrames(slice, (fn2) => isMethod(functions.origin[fn2]));
      return innermostFrames(slice, (fn2) => own.has(fn2)).map((frame2, stack) => frame2 < 0 ? methods[stack] : frame2);
    });
    const sums = sumBy(byStack, lines, frames.fn.length);
    const [frame] = ranking(sums);
    if (frame === void 0) return null;
    const fn = frames.fn[frame];
    return {
      own: own.has(fn),
      file: functions.file[fn],
      line: frames.line[frame] || functions.line[fn],
      part: sums[frame]
    };
  }
  function callingFrame(slice, fn) {
    const { model } = slice;
    const { stacks, frames, functions } = model;
    const count = frames.fn.length;
    const nearest = innermostFrames(slice, (id) => model.hasSource(functions.file[id]));
    const callers = nearest.map((frame, stack) => frames.fn[stacks.key[stack]] === fn ? frame : -1);
    return ranking(sumBy(totalByStack(slice), stacks.outermost(callers, count), count)).at(0) ?? -1;
  }
  function lineCosts(slice, file) {
    const { stacks, frames, functions, functionCount } = slice.model;
    const ids = /* @__PURE__ */ new Map();
    const pairIds = /* @__PURE__ */ new Map();
    const idOf = (known, thing) => known.get(thing) ?? known.set(thing, known.size).size - 1;
    const idOfFrame = frames.fn.map((fn, frame) => functions.file[fn] === file ? idOf(ids, frames.line[frame]) : -1);
    const idsOf2 = (some) => some.map((frame) => idOfFrame[frame] ?? -1);
    const keys = idsOf2(shownFrames(slice));
    const totals = totalByStack(slice);
    const self = sumBy(slice.byStack(slice.amount), idsOf2(stacks.inherit(shownFrames(slice))), ids.size);
    const total = sumBy(totals, stacks.outermost(keys, ids.size), ids.size);
    const reach = sumBy(reachByFrame(slice), idOfFrame, ids.size);
    const costs = Array.from(ids.values(), (id) => ({
      self: self[id],
      total: total[id],
      reach: reach[id],
      callees: /* @__PURE__ */ new Map()
    }));
    const pairs = stacks.parent.map(
      (caller, stack) => keys[caller] < 0 || !totals[stack] ? -1 : idOf(pairIds, keys[caller] * functionCount + frames.fn[stacks.key[stack]])
    );
    const pairTotals = sumBy(totals, stacks.outermost(pairs, pairIds.size), pairIds.size);
    for (const [pair, id] of pairIds)
      costs[Math.floor(pair / functionCount)].callees.set(pair % functionCount, pairTotals[id]);
    return new Map([...ids].filter(([, id]) => total[id] > 0).map(([line, id]) => [line, costs[id]]));
  }

  // lib/rbsight/viewer/js/data/findings.js
  var standsOut = (slice, kind, part, whole = slice.whole) => part > 0 && part * slice.model.rows.rules.oneIn[kind] >= whole;
  var isTime = ({ model, amount }) => model.rows.units[amount] === "nanoseconds";
  var isFelt = (slice, amount) => !isTime(slice) || amount >= slice.model.rows.rules.noticeableNs;
  function blamedLine(slice, byStack) {
    const line = commonestLine(slice, byStack);
    return line?.own && standsOut(
      slice,
      "blame",
      line.part,
      sumOf(byStack, (part) => part)
    ) ? line : null;
  }
  function hotMethod(slice) {
    const costs = slice.ownByFunction("working");
    const fn = ranking(costs).find((id) => id !== slice.model.gems && isMethod(slice.model.functions.origin[id]));
    if (fn === void 0 || !isFelt(slice, costs[fn]) || !standsOut(slice, "hot_method", costs[fn])) return null;
    const { tree, nodeOf } = slice.calls;
    const own = slice.byStack(slice.amount).map((amount, stack) => tree.key[nodeOf[stack]] === fn ? amount : 0);
    return { fn, part: slice.selfByFunction()[fn], whole: slice.whole, blamed: blamedLine(slice, own) };
  }
  function muchGc(slice) {
    const [part, whole] = [slice.sum("gc"), slice.sum("working")];
    if (!isFelt(slice, part) || !standsOut(slice, "gc", part, whole)) return null;
    return { part, whole, blamed: blamedLine(slice, slice.byStack("gc")) };
  }
  function loopedQueries(slice) {
    const shared = isTime(slice) && !slice.byActivity;
    return eventsOf(slice).filter(({ looped, durationNs }) => looped && (!shared || standsOut(slice, "n_plus_one", durationNs))).map((event) => ({ ...event, whole: shared ? slice.whole : null }));
  }

  // lib/rbsight/viewer/js/data/waits.js
  function waitsOf(slice) {
    return slice.memo.get("waits", () => {
      const { model } = slice;
      const { waits } = model.rows;
      const sums = waits.length ? slice.byKey((stack, context) => model.waitOf(stack, context), waits.length) : null;
      return sums ? ranking(sums).map((id) => ({ ...waits[id], total: sums[id] })) : [];
    });
  }

  // lib/rbsight/viewer/js/ui/ruby_syntax.js
  var KEYWORDS = "alias and begin break case class def defined\\? do else elsif end ensure false for if in module next nil not or redo rescue retry return self super then true undef unless until when while yield";
  var TOKEN = new RegExp(
    [
      /(?<comment>(?<!\S)#(?!\{).*)/.source,
      /(?<string>"(?:\\.|#\{[^{}]*\}|[^"\\])*"|'(?:\\.|[^'\\])*')/.source,
      /(?<symbol>(?<![:\w]):[a-zA-Z_]\w*[?!=]?|\b[a-z_]\w*:(?=\s)|\b\d[\w.]*\b)/.source,
      `(?<keyword>(?<![.@$\\w])(?:${KEYWORDS.replaceAll(" ", "|")})(?![\\w?!]))`,
      /(?<constant>\b[A-Z]\w*|@@?\w+)/.source,
      /\w+/.source
    ].join("|"),
    "g"
  );
  var LONGEST_COLOURED = 400;
  function tokensOf(text) {
    return Array.from(text.length > LONGEST_COLOURED ? [] : text.matchAll(TOKEN)).flatMap(
      ({ 0: token, index, groups }) => {
        const kind = Object.keys(groups ?? {}).find((name) => groups?.[name]);
        return kind ? [{ kind, from: index, to: index + token.length }] : [];
      }
    );
  }
  function codeOnly(text) {
    return tokensOf(text).reduce((code, { kind, from, to }) => {
      if (kind !== "comment" && kind !== "string") return code;
      const blank = text.slice(from, to).replace(/#\{[^{}]*\}|./gs, (part) => part.length > 1 && kind === "string" ? part : " ".repeat(part.length));
      return code.slice(0, from) + blank + code.slice(to);
    }, text);
  }
  function wrapped(text, start, end, stretches) {
    const parts = [];
    let reached = start;
    for (const { from, to, wrap } of stretches) {
      if (from < reached || to > end) continue;
      parts.push(text.slice(reached, from), wrap(text.slice(from, to)));
      reached = to;
    }
    return [...parts, text.slice(reached, end)];
  }
  function coloured(text, marks = []) {
    const tokens = tokensOf(text).map(({ kind, from, to }) => ({
      from,
      to,
      wrap: () => h(`span.${kind}`, wrapped(text, from, to, marks))
    }));
    return wrapped(
      text,
      0,
      text.length,
      [...tokens, ...marks].sort((a, b) => a.from - b.from)
    );
  }

  // lib/rbsight/viewer/js/views/source_text.js
  function linesOf(file) {
    return new Map(
      file?.runs.flatMap(
        ([first, text]) => text.replaceAll("	", "  ").split("\n").map((line, index) => (
          /** @type {const} */
          [first + index, line]
        ))
      )
    );
  }
  function sourceLine({ model }, file, line) {
    const text = linesOf(model.rows.files[file]).get(line)?.trim();
    return text && h("code.block", coloured(text));
  }

  // lib/rbsight/viewer/js/views/findings.js
  var RUBY_CODE = ["app", "gem"];
  var QUERIES_NAMED = 3;
  var LOADING = /^Kernel[#.]require(?:_relative)?$/;
  var withCode = (text) => text.split(/`([^`]+)`/).map((part, index) => index % 2 ? h("code", part) : part);
  function withPlaces(app, text) {
    return text.split(/(\S+:\d+)/).map((part) => {
      const [, name, line] = /^(\S+):(\d+)$/.exec(part) ?? [];
      const file = app.model.rows.files.findIndex(({ short }) => short === name);
      return file < 0 ? part : placeLink(app, file, Number(line));
    });
  }
  function blame(app, metric, verb) {
    const reach = app.slice.reachByFunction(RUBY_CODE, metric);
    const [fn] = ranking(reach);
    return fn !== void 0 && [` ${percent(reach[fn], app.slice.sum(metric))} of that ${verb} `, methodLink(app, fn), "."];
  }
  function rubyCaller({ slice, model }, fn) {
    const callers = slice.innermost(RUBY_CODE).map((caller, node) => slice.tree.key[node] === fn ? caller : -1);
    const sums = sumBy(slice.self(), callers, model.functionCount);
    return ranking(sums).find((caller) => sums[caller] * 2 > slice.selfByFunction()[fn]);
  }
  function hotSpot(app) {
    const { slice, model } = app;
    const hot = hotMethod(slice);
    if (!hot) return false;
    const { fn, part, whole, blamed } = hot;
    const what = slice.amount === "time" ? "time is spent in" : `${amountName(slice.amount).toLowerCase()} come from`;
    const caller = blamed || RUBY_CODE.includes(model.functions.origin[fn]) ? void 0 : rubyCaller(app, fn);
    return {
      figure: percent(part, whole),
      colour: model.functions.origin[fn],
      text: [
        `of the ${what} `,
        methodLink(app, fn),
        " itself",
        blamed && [", above all at ", placeLink(app, blamed.file, blamed.line)],
        caller !== void 0 && [", above all under ", methodLink(app, caller)],
        "."
      ]
    };
  }
  function garbage(app) {
    const gc = muchGc(app.slice);
    if (!gc) return false;
    const { part, whole, blamed } = gc;
    return {
      figure: percent(part, whole),
      colour: "gc",
      text: [
        "of the running time goes to collecting garbage",
        blamed && [`, ${percent(blamed.part, part)} of it set off at `, placeLink(app, blamed.file, blamed.line)],
        ".",
        !blamed && blame(app, "gc", "was set off by")
      ]
    };
  }
  function longestWait(app) {
    const wait = waitsOf(app.slice).find(({ name: name2 }) => name2 !== null);
    if (!wait) return null;
    const { total, doing, name, file, line } = wait;
    const where = file < 0 ? `in ${name}` : ["at ", placeLink(app, file, line)];
    return [` ${percent(total, app.slice.sum("blocked"))} of that is ${doing} `, where, "."];
  }
  function states(app) {
    const { slice } = app;
    const sum = (share) => slice.has(share) ? slice.sum(share) : 0;
    return [
      sum("blocked") > slice.whole / 4 && {
        figure: app.share(sum("blocked")),
        colour: "blocked",
        text: ["of the time is spent blocked or asleep.", longestWait(app)]
      },
      standsOut(slice, "gvl", sum("gvl_wait")) && !explained(app).some(({ colour }) => colour === "gvl_wait") && {
        figure: app.share(sum("gvl_wait")),
        colour: "gvl_wait",
        text: "of the time, a thread was ready but waited for the GVL, which lets only one run Ruby at once."
      },
      sum("cpu_wait") > slice.whole / 10 && {
        figure: app.share(sum("cpu_wait")),
        colour: "cpu_wait",
        text: "of the time, a thread was ready but waited for a CPU: the machine was busy, or the process was throttled."
      },
      sum("compiler") > sum("working") / 10 && {
        figure: percent(sum("compiler"), sum("working")),
        colour: "compiler",
        text: "of the running time goes to the JIT compiler, so this is largely a profile of warming up."
      },
      sum("side_exit") > sum("working") / 20 && {
        figure: percent(sum("side_exit"), sum("working")),
        colour: "jit",
        text: ["of the running time is interpreted after a side exit from JIT code.", blame(app, "side_exit", "is in")]
      }
    ];
  }
  function loading(app) {
    const amount = app.slice.through(Uint8Array.from(app.model.functions.name, (name) => Number(LOADING.test(name))));
    const { amount: metric, whole } = app.slice;
    const what = metric === "time" ? "time goes" : `${amountName(metric).toLowerCase()} go`;
    return amount > whole / 5 && {
      figure: app.share(amount),
      colour: "core",
      text: [
        `of the ${what} to `,
        app.link({ view: "flame", q: `/${LOADING.source}/` }, "loading code"),
        " with require."
      ]
    };
  }
  function mostCalled(app) {
    if (!app.slice.has("calls")) return false;
    const calls = app.slice.ownByFunction("calls");
    const [fn] = ranking(calls);
    return fn !== void 0 && calls[fn] > 1 && {
      figure: percent(calls[fn], app.slice.sum("calls")),
      colour: app.model.functions.origin[fn],
      text: ["of the counted calls go to ", methodLink(app, fn), `, which ran ${plural(calls[fn], "time")}.`]
    };
  }
  function retention(app) {
    const bytes2 = app.slice.has("retained_bytes") ? app.slice.sum("retained_bytes") : 0;
    return bytes2 > 0 && {
      figure: amountText(bytes2, "bytes"),
      colour: "gc",
      text: [
        app.link({ view: "flame", amount: "retained_bytes" }, "was still alive"),
        " at the end.",
        blame(app, "retained_bytes", "was made by")
      ]
    };
  }
  function queries(app) {
    return loopedQueries(app.slice).slice(0, QUERIES_NAMED).map(({ id, name, file, line, repeats, durationNs, whole }) => ({
      figure: whole === null ? durationText(durationNs) : percent(durationNs, whole),
      colour: "event",
      text: [
        whole === null ? "goes to " : "of the time goes to ",
        app.link({ view: "events", event: id, q: null }, "a likely N+1 query"),
        file >= 0 && [" at ", placeLink(app, file, line)],
        `, which runs ${countText(repeats)} times in one request or job.`,
        set(h("code.block.clipped", name), { title: name })
      ]
    }));
  }
  function explained(app) {
    const { slice, model } = app;
    return (slice.usual ? model.rows.findings : []).map(({ kind, figure: figure2, text }) => ({
      figure: figure2,
      colour: { gvl: "gvl_wait", require: "core" }[kind] ?? "blocked",
      text: withPlaces(app, text.startsWith(figure2) ? text.slice(figure2.length).replace(/^:? /, "") : text)
    }));
  }
  function findingsOf(app) {
    const dispatch = estimateOf(app.slice);
    if (!dispatch) {
      const own = [
        ...queries(app),
        garbage(app),
        hotSpot(app),
        ...states(app),
        retention(app),
        loading(app),
        mostCalled(app)
      ];
      return [...explained(app), ...own.filter((finding) => finding !== false)];
    }
    return dispatch.findings.map(({ file, line, lostNs, cause, remedy }) => ({
      figure: durationText(lostNs),
      colour: lostNs * 100 >= dispatch.runNs ? "megamorphic" : "uncalled",
      text: [
        h("p", withCode(cause), " ", placeLink(app, file, line)),
        sourceLine(app, file, line),
        h("p.remedy", withCode(remedy))
      ]
    }));
  }

  // lib/rbsight/viewer/js/views/rankings.js
  var WAIT_COLOURS = { gvl: "gvl_wait", cpu: "cpu_wait" };
  var amountFigure = (app, title, value, spare = false) => ({ title, value, text: (sum) => app.amount(sum), spare });
  var toSource = ({ model }, file, line) => model.hasSource(file) ? { view: "source", at: `${file}.${line || ""}` } : null;
  var clipped = (text) => set(h("span.clipped", text), { title: text });
  function methodsCard(app, card2, costs, viewOf) {
    const { search, model } = app;
    return rankedCard(app, {
      ...card2,
      rows: ranking(costs).filter((fn) => !search.active || search.hits[fn]),
      name: (fn) => [
        methodName(app, fn),
        !model.labelOf(fn).includes("/") && h("span.place", h("bdi", model.placeOf(fn).replace(/.*\//, "")))
      ],
      leadsTo: (fn) => ({ view: viewOf(fn), fn }),
      figures: [amountFigure(app, "Self", (fn) => costs[fn])],
      colour: (fn) => model.functions.origin[fn]
    });
  }
  function hottestCard(app) {
    const { amount, whole } = app.slice;
    const title = ["time", "cycles"].includes(amount) ? "Hottest methods" : `${amountName(amount)} by method`;
    return methodsCard(app, { key: "hottest", title, aside: "self", whole }, app.slice.selfByFunction(), () => "graph");
  }
  function ownCodeCard(app) {
    const { slice, model } = app;
    const aside = `with its library calls${slice.heat === "working" ? ", waits for other threads aside" : ""}`;
    return methodsCard(
      app,
      { key: "own", title: "Your code", aside, whole: slice.whole },
      slice.reachByFunction(["app"], slice.heat),
      (fn) => model.hasSource(model.functions.file[fn]) ? "source" : "graph"
    );
  }
  function groupFigures(app, { title }, groups) {
    const { slice, model } = app;
    const { entries, dispatch, sampled, measure } = model.rows;
    const entered = groups.some(({ times: times2 }) => times2 > 1);
    const noun = entries.find(({ key }) => key === title)?.noun ?? "entries";
    const count = (name, value, spare = true) => ({ title: name, value, text: countText, spare });
    const times = count(noun, (group) => group.times);
    if (dispatch) {
      const figures = [count("misses", ({ misses }) => misses, false), count("calls", ({ calls }) => calls)];
      return [...figures, count("invalidations", ({ total }) => total, false), ...entered ? [times] : []];
    }
    const each = (group, sum) => group.times && sum / group.times;
    const spread = PERCENTILES.map(([name, percent2]) => ({
      title: name,
      value: ({ timed }) => timed.length && model.entries.percentile(timed, percent2, entryTimes(slice)),
      text: durationText,
      spare: true
    }));
    return [
      amountFigure(app, "total", (group) => group.total),
      ...sampled && measure === "wall" ? [amountFigure(app, "running", (group) => group.running, entered)] : [],
      ...entered ? [times, amountFigure(app, "each", (group) => Math.round(each(group, group.total)))] : [],
      ...entered && slice.has("calls") ? [count("calls each", (group) => each(group, group.calls))] : [],
      ...groups.some(({ timed }) => timed.length > 1) ? spread : []
    ];
  }
  function groupsCard(app, dimension) {
    const { slice, model } = app;
    const { key, title } = dimension;
    const groups = groupsOf(slice, dimension);
    if (groups.length < 2 && !groups[0]?.times) return null;
    return rankedCard(app, {
      key,
      title: `By ${key.startsWith("label.") ? title : key}`,
      aside: model.rows.dispatch && "with operators' misses, and invalidations at boot",
      rows: groups,
      name: ({ value }) => clipped(dimension.describe(value)),
      leadsTo: ({ value }) => ({ [key]: value }),
      figures: groupFigures(app, dimension, groups),
      whole: model.rows.dispatch ? sumOf(groups, ({ misses }) => misses) : slice.whole
    });
  }
  function waitsCard(app) {
    const { slice, model } = app;
    const rows = waitsOf(slice);
    const held = rows.some(({ holders }) => holders.length);
    return rankedCard(app, {
      key: "waits",
      title: "Waits",
      aside: slice.usual || !held ? "by cause and line" : "for their holders, clear the filters",
      rows,
      name: ({ doing, name, file, line }) => {
        const where = file < 0 ? name : model.place(file, line);
        return [h("span.doing", doing), where && set(h("span.place.path", h("bdi", where)), { title: where })];
      },
      leadsTo: ({ file, line }) => toSource(app, file, line),
      figures: [amountFigure(app, "total", (row) => row.total)],
      whole: slice.whole,
      colour: ({ kind }) => WAIT_COLOURS[kind] ?? "meter",
      below: ({ kind, holders }) => slice.usual && holders.map(({ text, totalNs, file, line }) => {
        const changes = toSource(app, file, line);
        const verb = kind === "join" ? "which was in" : "held by";
        return h(".held", `${verb} `, changes ? app.link(changes, text) : text, ` for about ${durationText(totalNs)}`);
      })
    });
  }
  function requiresCard(app) {
    const { slice, model, state } = app;
    const requires = model.rows.requires[slice.amount];
    if (!requires?.total) return null;
    const ways = ["files", "gems", "tree"];
    const way = ways.find((one) => one === state.loaded) ?? "files";
    const files = requires.tree.map((row) => ({ ...row, name: model.place(row.file, 0) }));
    const gems = requires.gems.map(([name, self]) => ({ name, self, total: self, file: -1, depth: 0 }));
    const rows = { tree: files, files: files.toSorted((a, b) => b.self - a.self), gems }[way] ?? [];
    const links = ways.map((one) => app.link({ loaded: one }, one));
    return rankedCard(app, {
      key: "requires",
      title: "Loaded files",
      aside: [
        `shares of ${app.amount(requires.total)}${slice.narrowed ? ", in the whole recording" : ""}`,
        segments(links, ways.indexOf(way))
      ],
      rows,
      name: ({ name, depth }) => set(h("span.place.path", h("bdi", name)), { title: name, "--depth": way === "tree" ? Math.min(depth, 12) : 0 }),
      leadsTo: ({ file }) => toSource(app, file, 0),
      figures: [
        amountFigure(app, "total", (row) => way === "tree" ? row.total : row.self)
      ],
      whole: requires.total,
      // No file is costlier than the one that loaded it, so the costliest form a tree.
      pick: (all, count) => {
        const costliest = new Set(all.toSorted((a, b) => way === "tree" ? b.total - a.total : 0).slice(0, count));
        return all.filter((row) => costliest.has(row));
      }
    });
  }

  // lib/rbsight/viewer/js/views/sites.js
  var SITE_STATES = ["monomorphic", "polymorphic", "megamorphic", "uncalled", "not_observable"];
  function hitRate(sites) {
    const calls = sumOf(sites, (site) => site.calls);
    const hits = calls - sumOf(sites, (site) => site.misses);
    return calls ? `${(Math.floor(hits * 1e4 / calls) / 100).toFixed(2)}%` : "\u2013";
  }
  function sitesByState(sites) {
    const groups = grouped(
      sites.filter(({ via }) => !via),
      ({ state }) => state
    );
    return SITE_STATES.flatMap((state) => groups.has(state) ? [[state, groups.get(state)?.length ?? 0]] : []);
  }
  var classCount = ({ model }, { classes }) => `${classes}${classes > (model.rows.dispatch?.ways ?? classes) ? "+" : ""}`;
  var toSource2 = ({ model }, { file, line }) => model.hasSource(file) ? { view: "source", at: `${file}.${line}` } : {};
  var placeColumn = (app) => ({
    key: "file",
    title: "Location",
    width: "minmax(140px, 2fr)",
    value: ({ file, line }) => app.model.place(file, line),
    cell: ({ file, line }) => placeLink(app, file, line)
  });
  function siteDetail(app, site) {
    return [
      h("h2", site.name),
      h("span.hint", `Kind: ${site.kind}`),
      methodName(app, site.fn),
      placeLink(app, site.file, site.line),
      sourceLine(app, site.file, site.line),
      h(
        ".figures",
        figure("Calls", countText(site.calls)),
        figure("Misses", countText(site.misses)),
        site.judged && figure("Hit rate", hitRate([site]))
      ),
      site.via && h("p.hint", `Called from C, by ${site.via}, through no inline cache.`),
      site.kind === "operator" && site.misses > 0 && h("p.hint", "An operator may miss only because it is being recorded."),
      site.receivers.length > 0 && h("h3", "Receivers"),
      site.receivers.map(
        ([name, singleton, target, calls]) => h(
          ".receiver",
          h("b", singleton ? `singletons of ${name}` : name),
          h("span", `${countText(calls)} \xB7 ${percent(calls, site.calls)}`),
          h("span.place", `\u2192 ${target}`),
          meter(calls, site.calls)
        )
      )
    ];
  }
  function sitesView(app) {
    const matches = ({ fn, name, kind, state, cause, receivers, file, line }) => app.search.hits[fn] || app.search.admits(
      name,
      kind,
      spaced(state),
      cause,
      app.model.place(file, line),
      ...receivers.flatMap(([owner, , target]) => [owner, target])
    );
    return new SortedTable(app, {
      key: "sites",
      noun: "call sites",
      searchesRows: true,
      sort: "misses",
      /** @returns {Column<Site>[]} */
      columns: () => [
        {
          key: "misses",
          title: "Misses",
          hint: "Those of operators and of calls from C come last, and are not in the hit rate",
          value: ({ misses, judged }) => judged ? misses : misses / (misses + 1),
          cell: ({ misses, judged }) => misses ? h(judged ? "span" : "span.hint", countText(misses)) : "\u2013"
        },
        {
          key: "calls",
          title: "Calls",
          value: (site) => site.calls,
          cell: (site) => site.calls ? countText(site.calls) : "\u2013"
        },
        {
          key: "classes",
          title: "Classes",
          value: (site) => site.classes,
          cell: (site) => site.calls ? classCount(app, site) : "\u2013"
        },
        {
          key: "state",
          title: "State",
          width: "140px",
          value: (site) => site.state,
          cell: ({ state }) => [dot(state), spaced(state)]
        },
        { key: "cause", title: "Cause", width: "124px", value: (site) => site.cause, cell: (site) => site.cause },
        {
          key: "name",
          title: "Call",
          width: "minmax(140px, 2fr)",
          value: (site) => site.name,
          cell: ({ name, via, kind }) => [
            h("code.clipped", name),
            (via || kind === "operator") && h("span.badge", via ? "from C" : kind)
          ]
        },
        placeColumn(app)
      ],
      rows: () => sitesOf(app.slice).filter(matches).sort((a, b) => b.calls - a.calls),
      isSelected: ({ id }) => `${id}` === app.state.site,
      select: ({ id, fn }) => ({ site: id, fn }),
      open: (site) => toSource2(app, site),
      caption: (sites) => [
        h("b", plural(sites.filter(({ via }) => !via).length, "site")),
        h("span", `${hitRate(sites.filter(({ judged }) => judged))} hit rate`),
        legend(sitesByState(sites).map(([state, count]) => [state, `${countText(count)} ${spaced(state)}`]))
      ],
      detail: (site) => siteDetail(app, site)
    });
  }
  function invalidationsView(app) {
    const { model } = app;
    return new SortedTable(app, {
      key: "invalidations",
      noun: "invalidations",
      searchesRows: true,
      sort: "count",
      /** @returns {Column<Invalidation>[]} */
      columns: () => [
        { key: "count", title: "Count", value: (row) => row.times, cell: (row) => countText(row.times) },
        { key: "cause", title: "Cause", width: "160px", value: (row) => row.cause, cell: (row) => spaced(row.cause) },
        {
          key: "name",
          title: "What it hit",
          width: "minmax(160px, 2fr)",
          value: (row) => row.names[0][0],
          cell: (row) => h("code.clipped", row.names.map(([name]) => name).join(", "))
        },
        placeColumn(app)
      ],
      rows: () => invalidationsOf(app.slice).filter(
        (row) => app.search.admits(spaced(row.cause), model.place(row.file, row.line), ...row.names.map(([name]) => name))
      ),
      isSelected: ({ id }) => `${id}` === app.state.invalidation,
      select: ({ id }) => ({ invalidation: id }),
      open: (row) => toSource2(app, row),
      caption: (rows) => [
        h(
          "b",
          `${plural(
            sumOf(rows, ({ times }) => times),
            "invalidation"
          )} while running`
        ),
        h("span.hint", `${plural(estimateOf(app.slice)?.atBoot ?? 0, "one-off definition")} at boot left out.`)
      ],
      detail: (row) => [
        h("h2", spaced(row.cause)),
        placeLink(app, row.file, row.line),
        sourceLine(app, row.file, row.line),
        h("h3", app.slice.narrowed ? "What it hit, in the whole recording" : "What it hit"),
        row.names.map(([name, times]) => h(".receiver", h("code", name), h("span", countText(times)))),
        row.nameCount > row.names.length && h("p.hint", `and ${countText(row.nameCount - row.names.length)} more`),
        h("h3", "Commonest stack"),
        row.stack.map(
          ([fn, line]) => h(
            ".frame",
            app.link({ view: "graph", fn }, methodName(app, fn)),
            placeLink(app, model.functions.file[fn], line)
          )
        )
      ]
    });
  }

  // lib/rbsight/viewer/js/views/overview.js
  var FINDINGS_SHOWN = 5;
  var TWO_COLUMNS = 940;
  var FINDINGS_ABOVE = 2;
  var TIER_COLOURS = { vm: "core", running: "vm" };
  function stackedBar(parts) {
    const whole = sumOf(parts, ({ part }) => part);
    const shown = parts.filter(({ part }) => part > 0);
    return [
      h(
        ".stacked",
        shown.map(
          ({ colour, name, part }) => set(h("i"), { "--colour": `var(--${colour})`, "--share": part / whole, title: name })
        )
      ),
      h(
        ".keys",
        shown.map(
          ({ colour, name, part, text }) => h("span", dot(colour), name, h("b", percent(part, whole)), h("small", text))
        )
      )
    ];
  }
  var Overview = class {
    element = h(".view.scrolling");
    /** @param {App} app */
    constructor(app) {
      this.app = app;
    }
    update() {
      const { app } = this;
      const { rows, dimensions } = app.model;
      const measured = app.slice.whole > 0;
      const ranks = measured && !rows.dispatch;
      const rubies = new Set(rows.processes.map(({ ruby, jit }) => `Ruby ${ruby}${jit ? ` with ${jit}` : ""}`));
      const splits = dimensions.filter(({ key }) => app.state[key] === void 0 && !["state", "tier"].includes(key));
      const leading = splits.filter(({ key }) => key === "class" || rows.rules.units.includes(key.replace("label.", "")));
      const others = splits.filter((one) => !leading.includes(one)).reverse();
      fill(
        this.element,
        h(
          ".column.overview",
          h(
            ".headline",
            h(
              ".title",
              set(h("h1", shortCommand(rows.command) || "Profile"), { title: rows.command }),
              h("span.hint", [...rubies].join(", "))
            ),
            h(".figures", this.#totals())
          ),
          rows.warnings.map((warning) => h("p.warning", warning)),
          rows.dispatch ? this.#dispatch() : !measured && emptyNote(this.#whyEmpty()),
          h(
            ".cards",
            this.#findings(),
            ranks && hottestCard(app),
            leading.map((dimension) => groupsCard(app, dimension)),
            ranks && [waitsCard(app), ownCodeCard(app), requiresCard(app)],
            others.map((dimension) => groupsCard(app, dimension))
          ),
          ranks && this.#whereItWent(),
          this.#tiers(),
          card(
            "About the recording",
            !app.slice.usual || app.slice.withoutGems ? "all of it, whatever is filtered out above" : null,
            rows.notes.map((note) => h("p.note", note))
          )
        )
      );
    }
    #whyEmpty() {
      const { slice, model } = this.app;
      if (slice.narrowed) return "The filters leave nothing.";
      return model.rows.sampled ? "No sample was taken: the run was too short. Try --interval 100us, or --mode trace." : "Nothing was measured.";
    }
    #totals() {
      const {
        slice,
        model: { rows }
      } = this.app;
      const { range } = slice;
      const length = figure(range ? "Range" : "Duration", durationText(range ? range.to - range.from : rows.durationNs));
      if (rows.dispatch) {
        const judged = sitesOf(slice).filter((site) => site.judged);
        return [
          length,
          figure("Calls", countText(sumOf(judged, ({ calls }) => calls))),
          figure("Hit rate", hitRate(judged)),
          figure("Invalidations", countText(sumOf(invalidationsOf(slice), ({ times }) => times)))
        ];
      }
      const sums = slice.byContext(slice.amount);
      const threads = sumOf(
        new Set(rows.contexts.filter((_, id) => sums[id] > 0).map(({ thread }) => thread)),
        (id) => rows.threads[id].count
      );
      return [
        length,
        threads > 1 && figure("Threads", countText(threads)),
        rows.amounts.map(
          (amount) => figure(
            amount === "time" && threads > 1 ? "Thread time" : amountName(amount),
            amountText(slice.sum(amount), this.app.model.rows.units[amount])
          )
        ),
        slice.has("calls") && figure("Calls", countText(slice.sum("calls"))),
        slice.has("gc") && figure("GC", durationText(slice.sum("gc")))
      ];
    }
    /** Waits are set apart; the rest goes by the code that was running. */
    #whereItWent() {
      const { app } = this;
      const { slice, model } = app;
      const waits = [
        ["gvl_wait", "Waiting for the GVL"],
        ["cpu_wait", "Waiting for a CPU"],
        ["blocked", "Blocked or asleep"],
        ["wait", "Waiting for other threads"]
      ].filter(([share]) => slice.has(share));
      const self = slice.ownByFunction("working");
      const collecting = slice.ownByFunction("gc");
      const parts = Object.entries(ORIGIN_NAMES).map(([colour, name]) => ({
        colour,
        name,
        part: colour === "gc" ? slice.sum("gc") : sumOf(self.keys(), (fn) => model.functions.origin[fn] === colour ? self[fn] - collecting[fn] : 0)
      }));
      parts.push(...waits.map(([colour, name]) => ({ colour, name, part: slice.sum(colour) })));
      const title = slice.amount === "time" ? "Where the time went" : `${amountName(slice.amount)} by origin`;
      return card(
        title,
        "by the innermost frame",
        stackedBar(parts.map((one) => ({ ...one, text: app.amount(one.part) })))
      );
    }
    #tiers() {
      const { app } = this;
      const tiers = app.model.dimensions.find(({ key }) => key === "tier");
      if (!tiers || !app.slice.sum("working")) return null;
      const parts = app.slice.split(tiers, "working").map(([tier, part]) => ({
        colour: TIER_COLOURS[tier] ?? tier,
        name: tiers.describe(tier),
        part,
        text: app.amount(part)
      }));
      return card("What was running", "by kind of machine code", stackedBar(parts));
    }
    #dispatch() {
      const { slice } = this.app;
      const estimate = estimateOf(slice);
      if (!estimate) return null;
      const { lostNs, runNs, worthChanging } = estimate;
      return card(
        "Dispatch",
        [slice.withoutGems && "in your code", slice.narrowed && "the estimate is for the whole recording"].filter(Boolean).join("; "),
        h(
          "p.verdict",
          worthChanging ? "Misses" : "Dispatch is not worth changing: misses",
          " and invalidations lose an estimated ",
          h("b", `${durationText(lostNs)}, ${percent(Math.min(lostNs, runNs), runNs)}`),
          ` of a run that would take about ${durationText(runNs)} unprofiled.`
        ),
        stackedBar(
          sitesByState(sitesOf(slice)).map(([state, part]) => ({
            colour: state,
            name: spaced(state),
            part,
            text: plural(part, "site")
          }))
        )
      );
    }
    #findings() {
      const { app } = this;
      const estimate = estimateOf(app.slice);
      const all = findingsOf(app);
      const few = innerWidth < TWO_COLUMNS && !estimate ? FINDINGS_ABOVE : FINDINGS_SHOWN;
      const shown = app.state.more === "findings" ? all : all.slice(0, few);
      const scope = estimate && [
        "by estimated time lost",
        shown.length < estimate.findingCount && `, ${shown.length} of ${countText(estimate.findingCount)}`,
        app.slice.narrowed && ", in the whole recording"
      ];
      const rows = shown.map(
        ({ figure: value, colour, text }) => set(h(".finding", h("b", value), h("div", text)), { "--colour": `var(--${colour})` })
      );
      const element = card("Findings", scope, rows, moreLink(app, "findings", all.length, few));
      return all.length > 0 && set(element, { class: estimate ? "card wide" : "card" });
    }
  };

  // lib/rbsight/viewer/js/views/machine_code.js
  var recorded = ({ model }) => model.metric("time")?.reduce((sum, time) => sum + time, 0) ?? 0;
  function listingEntries(app, open) {
    const whole = recorded(app);
    const { functions, rows } = app.model;
    return rows.code.listings.filter(({ fn }) => !app.search.active || app.search.hits[fn] || fn === open?.fn).map(({ fn, amount }) => {
      const kind = functions.origin[fn] === "native" ? functions.library[fn] : "JIT code";
      const link = app.link(
        { fn, code: 1 },
        methodName(app, fn),
        h("span", percent(amount, whole)),
        h("span.place", h("bdi", kind)),
        meter(amount, whole)
      );
      return set(link, { class: "entry", "aria-current": fn === open?.fn });
    });
  }
  function listingHeading(app, { fn }) {
    const unfiltered = app.slice.kept.includes(false) || app.slice.narrowed;
    return [
      methodName(app, fn),
      placeOfMethod(app, fn),
      h("span.hint", "A sample lands after the instruction that took the time."),
      unfiltered && h("span.caveat", "Of the whole recording")
    ];
  }
  function listingLines(app, { fn, stretches }) {
    const { functions, rows } = app.model;
    const source = linesOf(rows.files[functions.file[fn]]);
    const whole = recorded(app);
    const hottest = stretches.flat().reduce((most, [, , amount]) => Math.max(most, amount), 0);
    let lineShown = 0;
    const sourceRow = (line) => {
      const text = source.get(lineShown = line)?.trim() ?? "";
      return h(
        ".line.origin",
        h("span.number"),
        h("span.number"),
        h("span.lineno", `line ${line}`),
        h("span.text", h("code", functions.origin[fn] === "native" ? text : coloured(text)))
      );
    };
    const body = stretches.map((stretch, index) => [
      index > 0 && h(".gap"),
      stretch.map(([address, text, amount, line, mark]) => [
        line !== null && line !== lineShown && sourceRow(line),
        set(
          h(
            ".line",
            h("span.number", amount > 0 && app.amount(amount)),
            h("span.number", amount > 0 && percent(amount, whole)),
            h("span.lineno", address),
            h("span.text", h("code", text), mark && h("span.chip", mark))
          ),
          { "--heat": amount ? 0.08 + 0.92 * amount / hottest : 0, "aria-current": amount === hottest }
        )
      ])
    ]);
    return h(
      ".lines.instructions",
      h(".line.head", h("span.number", "Self"), h("span"), h("span.number", "Address")),
      body
    );
  }

  // lib/rbsight/viewer/js/views/source_marks.js
  var CALLEES_MARKED = 6;
  function callsOf(code, word) {
    const places = [];
    for (let at = word ? code.indexOf(word) : -1; at >= 0; at = code.indexOf(word, at + word.length)) {
      const before = code.slice(0, at);
      const after = code[at + word.length] ?? "";
      const alone = /[\w\P{ASCII}]/u.test(word) ? !/(?:[\w\P{ASCII}@$]|(?<![:&]):|def (?:self\.)?)$/u.test(before) && !/[\w\P{ASCII}?!:]/u.test(after) : before.endsWith(" ") && after === " ";
      if (alone) places.push({ from: at, to: at + word.length });
    }
    return places;
  }
  var SourceMarks = class {
    /** @param {App} app @param {number} file */
    constructor(app, file) {
      const byLine = (rows) => grouped(
        rows.filter((row) => row.file === file),
        ({ line }) => line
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
      const sites = grouped(
        this.sites.get(line) ?? [],
        ({ kind, name }) => kind.endsWith("super") ? "super" : name.replace(/(?<=[\w\P{ASCII}])=$/u, "")
      );
      const marks = this.app.model.rows.dispatch ? Array.from(sites, ([word, all]) => this.#site(word, all)) : this.#callees(cost);
      const code = marks.length ? codeOnly(text) : "";
      const stretches = marks.flatMap(({ word, wrap }) => callsOf(code, word).map((place) => ({ ...place, wrap })));
      return [
        h(
          "code",
          coloured(
            text,
            stretches.sort((a, b) => a.from - b.from)
          )
        ),
        marks.map(({ loud, chip }) => loud && chip),
        this.#otherChips(line)
      ];
    }
    /** @param {LineCost | undefined} cost @returns {Mark[]} */
    #callees(cost) {
      const { app } = this;
      const { name, origin, file } = app.model.functions;
      return [...cost?.callees ?? []].sort((a, b) => b[1] - a[1]).slice(0, CALLEES_MARKED).map(([fn, total], rank) => {
        const word = name[fn].startsWith("block in ") ? "" : /^[^#]*?[#.]([^#.]+)$/s.exec(name[fn])?.[1] ?? "";
        const title = `${name[fn]}: ${app.amount(total)} (${app.share(total)}) from this line`;
        const wrap = (content) => set(app.link({ fn, view: app.model.hasSource(file[fn]) ? "source" : "graph" }, content), {
          title,
          class: "call"
        });
        const chip = set(wrap([dot(origin[fn]), name[fn].replace(/(?:\w+::)+/, ""), h("b", app.share(total))]), {
          class: "chip"
        });
        return { word, wrap, chip, loud: rank < 3 && total * 200 >= app.slice.whole };
      });
    }
    /** The site with the most misses stands for them all. @param {string} word @param {Site[]} sites @returns {Mark} */
    #site(word, sites) {
      const { app } = this;
      const [worst] = sites.sort((a, b) => b.misses - a.misses);
      const { name, state, misses } = worst;
      const title = sites.flatMap((site) => [
        `${site.name}: ${spaced(site.state)}, ${plural(site.calls, "call")}, ${plural(site.misses, "miss", "misses")}`,
        ...new Set(site.receivers.slice(0, CALLEES_MARKED).map(([, , target]) => `  ${target}`))
      ]).join("\n");
      const wrap = (content) => set(app.link({ view: "sites", site: worst.id, q: null }, content), {
        title,
        class: "call site",
        "--colour": `var(--${state})`
      });
      const facts = worst.classes > 1 ? `${classCount(app, worst)} classes` : worst.cause;
      const chip = set(wrap([dot(state), `${name}: ${facts}`, h("b", plural(misses, "miss", "misses"))]), {
        class: "chip"
      });
      return { word, wrap, chip, loud: worst.judged && misses > 1 };
    }
    /** @param {number} line */
    #otherChips(line) {
      const { app } = this;
      return [
        this.invalidations.get(line)?.map(
          ({ id, cause, times }) => set(
            app.link(
              { view: "invalidations", invalidation: id, q: null },
              dot("gc"),
              spaced(cause),
              h("b", `\xD7${countText(times)}`)
            ),
            { class: "chip" }
          )
        ),
        Array.from(
          grouped(this.events.get(line) ?? [], ({ kind }) => kind),
          ([kind, all]) => set(
            app.link(
              { view: "events", event: all[0].id, q: null },
              dot("event"),
              `${kind} \xD7${countText(sumOf(all, ({ times }) => times))}`,
              h("b", durationText(sumOf(all, ({ durationNs }) => durationNs)))
            ),
            { class: "chip", title: all[0].name }
          )
        )
      ];
    }
  };

  // lib/rbsight/viewer/js/views/source.js
  var FILES_LISTED = 300;
  var LINES_LISTED = 5;
  var METHODS_LISTED = 12;
  var SourceView = class {
    #files = h("nav.files");
    #heading = h(".bar");
    #code = set(h(".code"), { tabindex: 0, "aria-label": "Source" });
    /** @type {Latest<void>} */
    #scrolled = new Latest();
    element = h(".view", h(".split", this.#files, h(".view.file", this.#heading, this.#code)));
    /** @param {App} app */
    constructor(app) {
      this.app = app;
      this.bySite = app.model.rows.dispatch !== null;
    }
    update() {
      const { listings } = this.app.model.rows.code;
      const { fn, state, model, search } = this.app;
      const own = listings.find((listing2) => listing2.fn === fn);
      const sourceless = own ? !model.hasSource(model.functions.file[fn]) : !model.rows.files.some(({ runs }) => runs.length);
      const listing = own ?? listings.find((one) => search.hits[one.fn]) ?? listings[0];
      if (listing && (state.code === "1" || sourceless && !state.at && state.code !== "0"))
        this.#showMachineCode(listing, fn >= 0 && !own);
      else this.#showSource();
    }
    /** @param {boolean} machineCode which is being shown */
    #switch(machineCode) {
      const { app } = this;
      const { listings, fault } = app.model.rows.code;
      if (fault) return h("p.hint", `For machine code, ${fault}, and write the report again.`);
      return listings.length > 0 && segments([app.link({ code: 0 }, "Source"), app.link({ code: 1 }, "Machine code")], Number(machineCode));
    }
    /** @param {CodeListing} listing @param {boolean} missing whether the selected method has none */
    #showMachineCode(listing, missing) {
      fill(this.#files, this.#switch(true), listingEntries(this.app, missing ? null : listing));
      if (missing) {
        fill(this.#heading, methodName(this.app, this.app.fn));
        fill(
          this.#code,
          emptyNote("This page has no machine code of this method. --limit 0 keeps all that was sampled.")
        );
        return;
      }
      fill(this.#heading, listingHeading(this.app, listing));
      fill(this.#code, listingLines(this.app, listing));
      this.#scrolled.get([listing, null], () => this.#scrollToCurrent());
    }
    #showSource() {
      const { app } = this;
      const { functions, rows } = app.model;
      const heat = this.#heatByFunction();
      const fileHeat = sumBy(heat, Int32Array.from(functions.file), rows.files.length);
      const matching = new Set(functions.file.filter((_, fn) => app.search.hits[fn]));
      const own = new Set(functions.file.filter((_, fn) => functions.origin[fn] === "app"));
      const files = Array.from(rows.files.keys()).filter(
        (file) => app.model.hasSource(file) && (!app.search.active || matching.has(file)) && (!app.slice.withoutGems || own.has(file))
      ).sort((a, b) => fileHeat[b] - fileHeat[a]);
      const whole = this.bySite ? sumOf(heat, (value) => value) : app.slice.whole;
      const target = this.#target(files[0]);
      fill(
        this.#files,
        this.#switch(false),
        this.#lineEntries(target),
        files.slice(0, FILES_LISTED).map((file) => this.#fileEntry(file, fileHeat[file], whole, file === target.file ? heat : null)),
        rows.sourcesCut && h("p.hint", "The source of the cheapest library methods is left out; --limit 0 keeps it."),
        files.length > FILES_LISTED && h("p.hint", `Search to reach ${plural(files.length - FILES_LISTED, "more file")}.`)
      );
      if (target.file !== void 0) return this.#showFile(target.file, target);
      fill(this.#heading, app.fn >= 0 && methodName(app, app.fn));
      const lack = "This page has no source of this method, nor of a line that calls it.";
      fill(this.#code, emptyNote(app.fn < 0 ? "No file is left by the search and the filters." : lack));
    }
    /** Those with source that match the search, across all files. */
    #hottestLines() {
      const { slice, model, search } = this.app;
      const all = this.bySite ? [] : hottestLines(slice);
      return all.filter(({ fn, file }) => model.hasSource(file) && (!search.active || search.hits[fn]));
    }
    /** @param {{ file?: number, line: number }} target */
    #lineEntries(target) {
      const { app } = this;
      const links = this.#hottestLines().slice(0, LINES_LISTED).map(({ file, line, total }) => {
        const place = app.model.place(file, line);
        return set(
          app.link(
            { at: `${file}.${line}` },
            h("span.clipped", place.replace(/.*\//, "")),
            h("span", app.share(total))
          ),
          { class: "hot", title: place, "aria-current": file === target.file && line === target.line }
        );
      });
      return links.length > 0 && [h("h3", "Hottest lines"), links, h("h3", "Files")];
    }
    /** Misses in a sites profile; else the amount on each function's own lines. */
    #heatByFunction() {
      const { slice, model } = this.app;
      if (!this.bySite) return sumBy(reachByFrame(slice), model.frames.fn, model.functionCount);
      const misses = new Float64Array(model.functionCount);
      for (const site of sitesOf(slice)) if (site.judged) misses[site.fn] += site.misses;
      return misses;
    }
    /** @param {number | undefined} hottestFile @returns {Target} */
    #target(hottestFile) {
      const { fn, slice, model, state } = this.app;
      const { functions, frames } = model;
      const [file, line] = (state.at ?? "").split(".").map(parseFloat);
      if (model.hasSource(file)) return { file, line: line ?? NaN, fn: -1 };
      if (fn < 0) return { ...this.#hottestLines().at(0) ?? { file: hottestFile, line: NaN }, fn: -1 };
      if (model.hasSource(functions.file[fn])) return { file: functions.file[fn], line: NaN, fn };
      const frame = callingFrame(slice, fn);
      return { file: functions.file[frames.fn[frame]], line: frames.line[frame], fn: -1, calling: true };
    }
    /**
     * @param {number} file
     * @param {number} sum
     * @param {number} whole
     * @param {Float64Array | null} heat of its methods, if it is open
     */
    #fileEntry(file, sum, whole, heat) {
      const { app } = this;
      const { functions, rows } = app.model;
      const { path, short } = rows.files[file];
      const cut = short.lastIndexOf("/") + 1;
      const methods = heat ? ranking(heat).filter((fn) => functions.file[fn] === file).slice(0, METHODS_LISTED) : [];
      return [
        set(
          app.link(
            { at: file },
            h("b", short.slice(cut)),
            h("span", percent(sum, whole)),
            h("span.place", h("bdi", short.slice(0, cut))),
            meter(sum, whole)
          ),
          { class: "entry", title: path, "aria-current": heat !== null }
        ),
        methods.map(
          (fn) => set(app.link({ fn }, methodName(app, fn), h("span", percent(heat?.[fn] ?? 0, whole))), {
            class: "member",
            "aria-current": fn === app.fn
          })
        )
      ];
    }
    /** @param {number} file @param {Target} target */
    #showFile(file, { line, fn, calling }) {
      const { app } = this;
      const { model } = app;
      const text = linesOf(model.rows.files[file]);
      const marks = new SourceMarks(app, file);
      const costs = lineCosts(app.slice, file);
      const figures = this.#figures(costs, marks);
      const numbers = [.../* @__PURE__ */ new Set([...text.keys(), ...figures.keys()])].sort((a, b) => a - b);
      const hottest = numbers.reduce((most, number) => Math.max(most, figures.get(number)?.heat ?? 0), 0);
      const ownLines = new Set(model.frames.line.filter((_, frame) => model.frames.fn[frame] === fn));
      marks.sites.forEach((sites, number) => sites.some((site) => site.fn === fn) && ownLines.add(number));
      const [best] = [...figures].filter(([number]) => fn < 0 || ownLines.has(number)).sort((a, b) => b[1].heat - a[1].heat || b[1].weight - a[1].weight);
      const wanted = Number.isNaN(line) ? best?.[0] ?? model.functions.line[fn] : line;
      fill(
        this.#heading,
        h("span.place.path", h("bdi", model.rows.files[file].path)),
        calling ? h("span.caveat", `${model.functions.name[app.fn]} has no source here. This line leads to it most.`) : h(
          "span.hint",
          this.bySite ? "Calls are underlined in the colour of their state." : `Heat is a line's own, with the ${app.slice.withoutGems ? "libraries" : "core methods"} that it calls.`
        )
      );
      const rows = numbers.map((number, index) => {
        const { cells = ["", "", ""], heat = 0 } = figures.get(number) ?? {};
        const row = set(
          h(
            ".line",
            cells.map((cell) => h("span.number", cell)),
            set(app.link({ at: `${file}.${number}` }, `${number}`), { class: "lineno", tabindex: -1 }),
            h(
              "span.text",
              text.has(number) ? null : h("span.hint", "(no source)"),
              marks.decorate(number, text.get(number) ?? "", costs.get(number))
            )
          ),
          { "--heat": heat ? 0.08 + 0.92 * heat / hottest : 0, "aria-current": number === wanted }
        );
        return [index > 0 && number > numbers[index - 1] + 1 && h(".gap"), row];
      });
      const headings2 = this.bySite ? ["Misses", "Calls", ""] : ["Self", "Total", ""];
      fill(
        this.#code,
        h(
          ".lines",
          h(
            ".line.head",
            headings2.map((heading) => h("span.number", heading))
          ),
          rows
        )
      );
      this.#scrolled.get([file, wanted], () => this.#scrollToCurrent());
    }
    #scrollToCurrent() {
      const row = (
        /** @type {HTMLElement | null} */
        this.#code.querySelector(".line[aria-current]")
      );
      const { scrollTop, clientHeight } = this.#code;
      const top = row?.offsetTop ?? 0;
      if (top < scrollTop + 40 || top > scrollTop + clientHeight - 40) this.#code.scrollTop = top - clientHeight / 3;
    }
    /**
     * @param {ReturnType<typeof lineCosts>} costs @param {SourceMarks} marks
     * @returns {Map<number, { cells: string[], heat: number, weight: number }>}
     */
    #figures(costs, marks) {
      const { app } = this;
      if (!this.bySite) {
        return new Map(
          Array.from(costs, ([line, { self, total, reach }]) => [
            line,
            { cells: [self ? app.amount(self) : "", app.amount(total), app.share(total)], heat: reach, weight: total }
          ])
        );
      }
      return new Map(
        Array.from(marks.sites, ([line, sites]) => {
          const misses = sumOf(sites, (site) => site.misses);
          const calls = sumOf(sites, (site) => site.calls);
          const heat = sumOf(sites, (site) => site.judged && site.misses > 1 ? site.misses : 0);
          return [line, { cells: [misses ? countText(misses) : "", countText(calls), ""], heat, weight: calls }];
        })
      );
    }
  };

  // lib/rbsight/viewer/js/views/timeline_stacks.js
  var STACKS_MARGIN = 10;
  var SHARED_FRAMES_SHOWN = 3;
  var DEEPEST_STACK = 1e3;
  function stackTrack({ app, range, width }, name, spans) {
    const {
      model,
      slice: { tree, calls }
    } = app;
    const leaves = Array.from(spans, (span) => span < 0 ? 0 : calls.nodeOf[model.spans.stack[span]]);
    const paths = new Map(Array.from(new Set(leaves), (leaf) => [leaf, tree.pathTo(leaf)]));
    const stacks = [...paths.values()].filter((path) => path.length);
    const columns = leaves.map((leaf) => paths.get(leaf) ?? []);
    let shared = 0;
    while (stacks.length && stacks.every((path) => path[shared] && path[shared] === stacks[0][shared])) shared++;
    const skipped = Math.max(shared - SHARED_FRAMES_SHOWN, 0);
    const depth = Math.max(0, ...stacks.map((path) => path.length)) - skipped;
    const rows = Math.min(depth, DEEPEST_STACK);
    const stretch = (x, level) => {
      const node = columns[x]?.[level];
      let left = x;
      let right = x + 1;
      while (left > 0 && columns[left - 1][level] === node) left--;
      while (right < width && columns[right][level] === node) right++;
      return { node, left, right };
    };
    return {
      height: rows * BOX_HEIGHT + STACKS_MARGIN * 2,
      name: h(
        ".stacks",
        h("span.hint", "Stacks of"),
        h("b.clipped", name),
        skipped > 0 && h("span.hint", `under ${plural(skipped, "shared frame")}`),
        depth > rows && h("span.hint", `cut at ${plural(rows, "frame")}`)
      ),
      paint(painter, top, canvasHeight) {
        for (let row = Math.max(Math.floor(-top / BOX_HEIGHT) - 1, 0); row < rows && top + row * BOX_HEIGHT < canvasHeight; row++) {
          for (let x = 0; x < width; ) {
            const { node, right } = stretch(x, skipped + row);
            const fn = tree.key[node];
            const y = top + STACKS_MARGIN + row * BOX_HEIGHT;
            painter.strength = app.search.active && !app.search.hits[fn] ? FADED : 1;
            if (node) painter.box(painter.colourOf(model, fn), x, y, right - x, model.labelOf(fn));
            if (fn === app.fn && right - x > 3) painter.outline(x, y, right - x);
            x = right;
          }
        }
      },
      at(x, y) {
        if (!columns[x] || y < STACKS_MARGIN) return void 0;
        const { node, left, right } = stretch(x, skipped + Math.floor((y - STACKS_MARGIN) / BOX_HEIGHT));
        const fn = tree.key[node];
        if (!node) return void 0;
        const length = h("span", `About ${durationText((right - left) * (range.to - range.from) / width)} on end`);
        return { tip: [methodName(app, fn), h(".place", model.placeOf(fn)), length], changes: { fn, path: node } };
      }
    };
  }

  // lib/rbsight/viewer/js/views/timeline_tracks.js
  var THREAD_HEIGHT = 30;
  var LANE_HEIGHT = 18;
  var FEW_THREADS = 8;
  var GAP_NS = 1e5;
  var forked = ({ model }) => model.dimensions.some(({ key }) => key === "process");
  function spansByPixel({ app, range: { from, to }, width }, spans) {
    const { start, duration } = app.model.spans;
    const scale = width / (to - from);
    const found = new Int32Array(width).fill(-1);
    const pixel = (time) => Math.max(Math.round((time - from) * scale), 0);
    for (const span of spans) found.fill(span, pixel(start[span]), pixel(start[span] + duration[span]));
    return found;
  }
  var namesOfThreads = ({ slice, model }) => slice.memo.get("thread names", () => threadNames(model.rows.threads));
  function stretchOf({ slice, model }, span) {
    const { start, duration, context } = model.spans;
    const contextOf = (id) => model.rows.contexts[context[id]];
    const { thread } = contextOf(span);
    const own = slice.memo.get(
      `spans of ${thread}`,
      () => Array.from(context.keys()).filter((id) => contextOf(id).thread === thread).sort((a, b) => start[a] - start[b])
    );
    const joined = (a, b) => a !== void 0 && b !== void 0 && stateOf(contextOf(a)) === stateOf(contextOf(b)) && Math.abs(start[b] - start[a] - duration[a]) <= GAP_NS;
    let first = own.indexOf(span);
    let last = first;
    while (joined(own[first - 1], own[first])) first--;
    while (joined(own[last], own[last + 1])) last++;
    return start[own[last]] + duration[own[last]] - start[own[first]];
  }
  function threadTrack(scene, id, spans, open) {
    const { app, range, width } = scene;
    const { model, slice } = app;
    const { count, pid } = model.rows.threads[id];
    const name = namesOfThreads(app)[id];
    const changes = { track: open ? "none" : id };
    return {
      height: THREAD_HEIGHT,
      threads: count,
      name: set(
        app.link(
          changes,
          h("span.twisty"),
          h("b.clipped", count > 1 ? `${name} \xD7${count}` : name),
          forked(app) && h("span.hint", `${pid}`)
        ),
        { title: name, "aria-expanded": `${open}` }
      ),
      paint(painter, top) {
        const layers = occupancy(app, spans, range, width);
        const most = count > 1 ? layers[0].reduce(
          (peak, _, x) => Math.max(
            peak,
            sumOf(layers, (layer) => layer[x])
          ),
          1
        ) : 1;
        paintLayers(painter, layers, { bottom: top + THREAD_HEIGHT - 4, height: THREAD_HEIGHT - 8, most });
      },
      at(x) {
        const span = spansByPixel(scene, spans)[x];
        if (!(span >= 0)) return void 0;
        const context = model.rows.contexts[model.spans.context[span]];
        const fn = slice.tree.key[slice.calls.nodeOf[model.spans.stack[span]]];
        const tip2 = [
          h(
            "b",
            dot(stateOf(context)),
            `${STATE_NAMES[stateOf(context)] ?? context.state} for ${durationText(stretchOf(app, span))}`
          ),
          methodName(app, fn),
          context.labels.map((label) => h(".place", label.join(" = ")))
        ];
        return { tip: tip2, changes: { fn, track: id } };
      }
    };
  }
  function laneTrack({ range: { from, to }, width }, name, colour, intervals) {
    const scale = width / (to - from);
    const shown = intervals.filter(({ start, duration }) => start < to && start + duration > from);
    return {
      height: LANE_HEIGHT,
      name: h("span.lane", dot(colour), h("span.clipped", name)),
      paint(painter, top) {
        for (const { start, duration } of shown) {
          painter.rectangle(
            painter.colour(colour),
            (start - from) * scale,
            top + 4,
            Math.max(duration * scale - 0.5, 0.6),
            LANE_HEIGHT - 8
          );
        }
      },
      at(x) {
        const [hit] = shown.filter(({ start, duration }) => (start - from) * scale <= x + 2 && (start + duration - from) * scale >= x - 1).sort((a, b) => a.duration - b.duration);
        const when = hit && h(".place", `${durationText(hit.duration)} at ${instantText(hit.start, 1 / scale)}`);
        return hit && { tip: [hit.title && h("code.block", hit.title), when], changes: hit.changes };
      }
    };
  }
  function eventTracks(scene, thread) {
    const { model, slice } = scene.app;
    const { events, contexts } = model.rows;
    const firsts = slice.memo.get("first events", () => {
      const all = new Int32Array(events.length);
      for (const ids2 of alikeEvents(events)) ids2.forEach((id) => all[id] = ids2[0]);
      return all;
    });
    const byKind = Array.from(events.keys()).sort((a, b) => events[a].kind.localeCompare(events[b].kind));
    const ids = byKind.filter(
      (id) => contexts[events[id].context].thread === thread && slice.keptPlaces[events[id].context]
    );
    return Array.from(
      grouped(ids, (id) => events[id].kind),
      ([kind, all]) => laneTrack(
        scene,
        kind,
        "event",
        all.flatMap((id) => {
          const { spans, name, context } = events[id];
          const offset = model.processOf(context).startNs;
          const changes = { view: "events", event: firsts[id], q: null };
          return Array.from({ length: spans.length >> 1 }, (_, i) => ({
            start: offset + spans[i * 2],
            duration: spans[i * 2 + 1],
            title: name,
            changes
          }));
        })
      )
    );
  }
  function entryTracks(scene, thread) {
    const { model, slice } = scene.app;
    const { start, duration, weight, context, series } = model.entries;
    const byThread = slice.memo.get(
      "entries on the timeline",
      () => grouped(
        (slice.entries ?? Array.from(series.keys())).filter(
          (row) => weight[row] > 0 && model.rows.series[series[row]].listed && slice.keptPlaces[context[row]]
        ),
        (row) => model.rows.contexts[context[row]].thread
      )
    );
    const rows = byThread.get(thread) ?? [];
    const intervals = rows.map((row) => ({
      start: start[row],
      duration: duration[row],
      title: model.rows.series[series[row]].value,
      changes: { range: `${start[row]}-${start[row] + duration[row]}`, track: thread }
    }));
    return rows.length ? [laneTrack(scene, model.rows.series[series[rows[0]]].noun, "app", intervals)] : [];
  }
  function pauseTracks(scene, pid) {
    const {
      pauses,
      rows: { processes }
    } = scene.app.model;
    const intervals = Array.from(pauses.process.keys()).filter((id) => processes[pauses.process[id]].pid === pid).map((id) => ({ start: pauses.start[id], duration: pauses.duration[id], title: "GC pause" }));
    return intervals.length ? [laneTrack(scene, forked(scene.app) ? `GC pauses of ${pid}` : "GC pauses", "gc", intervals)] : [];
  }
  function tracksOf(app, range, width) {
    const {
      slice,
      model: {
        spans,
        rows: { contexts, threads }
      }
    } = app;
    const scene = { app, range, width };
    const kept = Array.from(spans.context.keys()).filter((span) => slice.kept[spans.context[span]]);
    const byThread = grouped(kept, (span) => contexts[spans.context[span]].thread);
    const ids = [...byThread.keys()].sort((a, b) => a - b);
    const working = new Float64Array(threads.length);
    for (const span of kept) {
      const context = contexts[spans.context[span]];
      if (isWorking(context)) working[context.thread] += spans.duration[span];
    }
    const chosen = app.id("track", threads.length);
    const busiest = ids.length > FEW_THREADS || app.state.track === "none" ? -1 : [...ids].sort((a, b) => working[b] - working[a])[0];
    const open = byThread.has(chosen) ? chosen : busiest;
    const stacksLast = ids.length <= FEW_THREADS;
    const stacks = open >= 0 ? [stackTrack(scene, namesOfThreads(app)[open], spansByPixel(scene, byThread.get(open) ?? []))] : [];
    const tracks = Array.from(
      grouped(ids, (id) => threads[id].pid),
      ([pid, own]) => [
        ...pauseTracks(scene, pid),
        ...own.flatMap((id) => [
          threadTrack(scene, id, byThread.get(id) ?? [], id === open),
          ...entryTracks(scene, id),
          ...eventTracks(scene, id),
          ...id === open && !stacksLast ? stacks : []
        ])
      ]
    ).flat();
    return stacksLast ? [...tracks, ...stacks] : tracks;
  }

  // lib/rbsight/viewer/js/views/timeline.js
  var TimelineView = class {
    #bar = h(".bar");
    #ruler = h(".ruler");
    #names = h(".names");
    #canvas = newCanvas();
    #area = h(".draggable", this.#canvas);
    #scroller = set(h(".tracks", this.#names, this.#area), { tabindex: 0, "aria-label": "Timeline" });
    #nothing = emptyNote("The filters leave no thread.");
    /** @type {{ track: Track, top: number }[]} */
    #placed = [];
    /** @param {App} app */
    constructor(app) {
      this.app = app;
      this.element = h(".view.timeline", this.#bar, this.#ruler, this.#nothing, this.#scroller);
      chooseRangeByDrag(
        app,
        this.#area,
        () => this.range,
        (event) => {
          const changes = this.#under(event)?.changes;
          if (changes) app.go(changes);
        }
      );
      set(this.#scroller, { onscroll: () => this.#paint() });
      set(this.#area, {
        onpointerleave: hideTip,
        onpointermove: (event) => {
          const tip2 = !event.buttons && this.#under(event)?.tip;
          void (tip2 ? showTip(event, tip2) : hideTip());
        }
      });
    }
    get range() {
      return this.app.slice.range ?? { from: 0, to: this.app.model.endNs };
    }
    get #width() {
      return Math.max(this.#area.clientWidth, 1);
    }
    update() {
      const { app, range } = this;
      const tracks = tracksOf(app, range, this.#width);
      const threads = sumOf(tracks, (track) => track.threads ?? 0);
      let top = 0;
      this.#placed = tracks.map((track) => ({ track, top: (top += track.height) - track.height }));
      this.#nothing.hidden = threads > 0;
      fill(
        this.#bar,
        h("b", plural(threads, "thread")),
        h("span.hint", "Drag to zoom in; the range filters every view. Click a thread for its stacks."),
        legend(
          STATES.filter((state) => state === "running" || app.slice.has(state)).map((state) => [
            state,
            STATE_NAMES[state]
          ])
        )
      );
      fill(
        this.#ruler,
        ticksOf(range, this.#width).map(({ x, label }) => set(h("span", label), { "--left": `${x}px` }))
      );
      fill(
        this.#names,
        tracks.map(({ name, height }) => set(h(".name", name), { "--height": `${height}px` }))
      );
      this.#paint();
    }
    /** @param {string} key */
    press(key) {
      const { from, to } = this.range;
      const length = to - from;
      const { endNs } = this.app.model;
      const [shift, grow] = { ArrowLeft: [-0.25, 0], ArrowRight: [0.25, 0], "+": [0.25, -0.5], "=": [0.25, -0.5], "-": [-0.5, 1] }[key] ?? [];
      if (shift === void 0) return false;
      const size = Math.round(Math.min(Math.max(length * (1 + grow), 1e3), endNs));
      const start = Math.round(Math.min(Math.max(from + length * shift, 0), endNs - size));
      this.app.go({ range: size < endNs ? `${start}-${start + size}` : null }, { step: true });
      return true;
    }
    #paint() {
      const { scrollTop, clientHeight } = this.#scroller;
      const painter = new Painter(this.#canvas, this.#width, clientHeight);
      for (const { x } of ticksOf(this.range, this.#width))
        painter.rectangle(painter.colour("line"), Math.round(x), 0, 1, clientHeight);
      for (const { track, top } of this.#placed) {
        if (top + track.height > scrollTop && top < scrollTop + clientHeight)
          track.paint(painter, top - scrollTop, clientHeight);
      }
    }
    /** @param {PointerEvent} event */
    #under({ clientX, clientY }) {
      const box = this.#area.getBoundingClientRect();
      const y = clientY - box.top;
      const placed = this.#placed.find(({ track, top }) => y >= top && y < top + track.height);
      return placed?.track.at(Math.floor(clientX - box.left), y - placed.top);
    }
  };

  // lib/rbsight/viewer/js/app/tabs.js
  var WORK_TITLES = { route: "Requests", job: "Jobs", test: "Tests" };
  function tabsFor(model) {
    const { amounts, code, contexts, dispatch, events, files, holders, series } = model.rows;
    const measured = amounts.some((amount) => model.has(amount));
    const called = measured || model.has("calls");
    const timed = series.filter(({ listed }) => listed);
    const repeated = timed.some(
      (_, id) => sumOf(model.entries.bySeries.get(id) ?? [], (row) => model.entries.times[row]) > 1
    );
    const sourced = files.some(({ runs }) => runs.length) || code.listings.length;
    const all = [
      ["", [true, "overview", "Overview", (app) => new Overview(app)]],
      [
        "Call sites",
        [model.sites.length, "sites", "Call sites", sitesView],
        [dispatch?.all.invalidations.length, "invalidations", "Invalidations", invalidationsView]
      ],
      ["", [measured, "flame", "Flame graph", (app) => new FlameView(app)]],
      [
        "Methods",
        [called, "methods", "Table", methodsView],
        [called, "graph", "Call graph", (app) => new CallGraphView(app)],
        [called, "tree", "Call tree", (app) => new CallTreeView(app)]
      ],
      [
        "Objects",
        [contexts.some(({ className }) => className), "classes", "Classes", classesView],
        [holders, "holders", "Holders", (app) => new HoldersView(app)]
      ],
      ["", [sourced, "source", "Source", (app) => new SourceView(app)]],
      ["", [model.spans.start.length, "timeline", "Timeline", (app) => new TimelineView(app)]],
      [
        timed.map(({ key }) => WORK_TITLES[key]).find(Boolean) ?? "Labels",
        [repeated, "latency", "Latency", latencyView],
        [events.length, "events", "Events", eventsView]
      ]
    ];
    return all.flatMap(([subject, ...offers]) => {
      const pages = offers.filter(([wanted]) => wanted).map(([, id, title, make]) => ({ id, title, make }));
      return pages.length ? [{ title: pages.length > 1 ? subject : pages[0].title, pages }] : [];
    });
  }

  // lib/rbsight/viewer/js/app/toolbar.js
  var UNIT_WORDS = {
    wall: "of wall time",
    cpu: "of CPU time",
    user: "of user CPU time",
    system: "of system CPU time",
    cycles: "cycles",
    invalidations: "invalidations, with those at boot",
    bytes: "allocated",
    allocations: "objects allocated",
    retained_bytes: "retained",
    retained_objects: "objects retained"
  };
  var Toolbar = class {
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
        onkeydown: (event) => this.#leaveSearch(event)
      });
      const amounts = rows.amounts.map((amount) => [amount === rows.amount ? "" : amount, amountName(amount)]);
      const whole = new Slice(app.model, { idle: "1" });
      const filters = h(
        ".filters",
        amounts.length > 1 && this.#choice("amount", "Show", amounts),
        dimensions.map((dimension) => this.#choice(dimension.key, dimension.title, this.#optionsOf(dimension, whole))),
        functions.origin.indexOf("gem") < app.model.gems && this.#toggle("gems", "hide", "Hide gems", "Count gems and the standard library toward their callers"),
        rows.contexts.some(({ idle }) => idle) && this.#toggle("idle", "1", "Idle waits", "Include helper threads, joins, and workers that wait for work")
      );
      const unfold = button(
        "Filters",
        () => set(unfold, { "aria-expanded": `${filters.classList.toggle("unfolded")}` }),
        ""
      );
      this.element = h(
        ".toolbar",
        this.pages,
        h(".search", this.#input, h("kbd", "/")),
        this.#matched,
        filters.hasChildNodes() && set(unfold, { class: "unfold", "aria-expanded": "false" }),
        filters,
        this.#status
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
        search.active && (search.pattern ? ofMethods && `${app.share(slice.through(search.hits))} matches` : "Not a valid pattern")
      );
      const keys = ["range", "took", ...model.dimensions.map(({ key }) => key)];
      const cleared = Object.fromEntries(keys.map((key) => [key, null]));
      const { took } = slice;
      fill(
        this.#status,
        took && h("span", `${model.rows.series[took.series].value}, ${durationText(took.from)} to ${durationText(took.to)}`),
        slice.narrowed && app.link(cleared, "Clear filters"),
        h(
          "span",
          h("b", app.amount(slice.whole)),
          ` ${UNIT_WORDS[slice.amount === "time" ? model.rows.measure : slice.amount] ?? amountName(slice.amount)}`
        )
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
      const holds = (id) => !dimension.activity || amounts.some((one) => whole.byContext(one)[id]);
      const held = new Set(dimension.values.filter((_, id) => holds(id)));
      const ranked = groupsOf(whole, dimension).map(({ value }) => value).filter((value) => held.has(value));
      const values = /* @__PURE__ */ new Set([...ranked, ...held, ...dimension.others.filter((value) => value !== null)]);
      return [["", "All"], ...Array.from(values, (value) => [value, dimension.describe(value)])];
    }
    /** @param {string} key @param {string} title @param {string[][]} options values and names; "" is the default */
    #choice(key, title, options) {
      const select = document.createElement("select");
      const shown = h("b");
      fill(
        select,
        options.map(([value, name]) => new Option(visible(name), value))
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
      this.#refreshers.push(() => box.checked = this.app.state[key] === value);
      return set(h("label.toggle", box, title), { title: hint });
    }
  };

  // lib/rbsight/viewer/js/app/shell.js
  var Shell = class {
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
        button("?", () => this.#help.showModal(), "Keyboard shortcuts")
      );
      fill(root, header, this.toolbar.element, this.strip?.element, this.#footer, this.#main, this.#help);
      addEventListener("keydown", (event) => this.#press(event));
      addEventListener("resize", () => this.update());
      matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.update());
    }
    update() {
      const { app } = this;
      const view = this.#view;
      const focused = [this.#nav, this.toolbar.pages].find((links2) => links2.contains(document.activeElement));
      const { pages } = this.#tab;
      hideTip();
      const links = this.tabs.map(
        (tab) => set(app.link({ view: (tab === this.#tab ? this.#page : tab.pages[0]).id }, tab.title), {
          "aria-current": tab === this.#tab && "page"
        })
      );
      fill(this.#nav, links);
      const choices = pages.map(({ id, title }) => app.link({ view: id }, title));
      fill(this.toolbar.pages, pages.length > 1 && segments(choices, pages.indexOf(this.#page)));
      focused?.querySelector("[aria-current]")?.focus();
      this.toolbar.update(!view.searchesRows);
      this.strip?.update();
      fill(this.#footer, selectionBar(app, this.pages));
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
      const target = (
        /** @type {Element} */
        event.target
      );
      if (event.ctrlKey || event.metaKey || event.altKey || this.#help.open) return;
      const opens = event.key === "Enter" && target.matches("a, button") && !target.matches(".top [aria-current], .pages [aria-current]");
      if (opens || target.matches("select, input[type=search]")) return;
      if (this.#view.press?.(event.key) || this.#pressAnywhere(event.key)) event.preventDefault();
    }
    /** @param {string} key */
    #pressAnywhere(key) {
      const tab = /^[1-9]$/.test(key) && this.tabs[Number(key) - 1];
      const clearable = ["q", "fn", "range", "took"].find((name) => this.app.state[name] !== void 0);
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
      return (pages ?? widths) !== void 0;
    }
  };

  // lib/rbsight/viewer/js/data/entries.js
  var Entries = class {
    /** @param {Model} model @param {(name: string) => Float64Array} take */
    constructor(model, take) {
      this.model = model;
      this.context = take("entries.context");
      this.duration = take("entries.duration");
      this.times = take("entries.times");
      this.total = take("entries.total");
      this.weight = take("entries.weight");
      this.timed = take("entries.timed");
      this.sampled = take("entries.sampled");
      this.series = take("entries.series");
      this.start = take("entries.start").map((start, row) => start + model.processOf(this.context[row]).startNs);
      this.bySeries = grouped(this.series.keys(), (row) => this.series[row]);
      this.samples = {
        entry: take("entry_samples.entry"),
        stack: Int32Array.from(take("entry_samples.stack"), (stack) => stack + 1),
        context: Int32Array.from(take("entry_samples.context")),
        time: take("entry_samples.time"),
        exact: take("entry_samples.exact")
      };
    }
    /** Anyone may have edited the link. @param {State} state @returns {Choice | null} */
    choiceIn(state) {
      const [series, from, to] = (state.took ?? "").split("-").map(Number);
      return this.model.rows.series[series]?.listed && from <= to ? { series, from, to } : null;
    }
    /** Only single entries have a start. @param {Choice} choice @param {{ from: number, to: number } | null} range */
    chosen({ series, from, to }, range) {
      return (this.bySeries.get(series) ?? []).filter(
        (row) => this.duration[row] >= from && this.duration[row] <= to && (!range || this.weight[row] > 0 && this.start[row] >= range.from && this.start[row] < range.to)
      );
    }
    /** @param {number[]} rows @param {number} percent @param {Float64Array} times what each row counts for */
    percentile(rows, percent2, times) {
      let left = Math.ceil(sumOf(rows, (row) => times[row]) * percent2 / 100);
      return this.duration[rows.find((row) => (left -= times[row]) <= 0) ?? 0];
    }
    /** What each sample is worth: timed waits their length, and the others a share of the rest. */
    worth(rows, singlesOnly) {
      const weighted = (column) => sumOf(rows, (row) => column[row] * this.weight[row]);
      const total = singlesOnly ? weighted(this.duration) : sumOf(rows, (row) => this.total[row]);
      const standsFor = total / (weighted(this.duration) || 1);
      const rest = Math.max(total - weighted(this.timed) * standsFor, 0) / (weighted(this.sampled) || 1);
      const factors = [this.model.rows.measure === "wall" ? rest : standsFor, standsFor];
      const weights = new Float64Array(this.weight.length);
      for (const row of rows) weights[row] = this.weight[row];
      const { entry, time, exact } = this.samples;
      return time.map((length, sample) => Math.round(length * weights[entry[sample]] * factors[exact[sample]]));
    }
  };

  // lib/rbsight/viewer/js/data/unpack.js
  async function inflate(id) {
    const element = (
      /** @type {HTMLElement} */
      document.getElementById(id)
    );
    const text = atob(element.textContent ?? "");
    const bytes2 = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes2[i] = text.charCodeAt(i);
    element.remove();
    const stream = new Blob([bytes2]).stream().pipeThrough(new DecompressionStream("gzip"));
    return new Uint8Array(await new Response(stream).arrayBuffer());
  }
  function readColumns(bytes2, sizes) {
    const columns = /* @__PURE__ */ new Map();
    let at = 0;
    for (const [name, size] of Object.entries(sizes)) {
      const column = new Float64Array(size);
      for (let row = 0; row < size; row++) {
        let value = 0;
        while (bytes2[at] > 127) value = (value + (bytes2[at++] & 127)) * 128;
        column[row] = value + bytes2[at++];
      }
      columns.set(name, column);
    }
    return columns;
  }
  function fromSteps(steps, lengths) {
    let reached = -1;
    for (let row = 0; row < steps.length; row++) {
      const step = steps[row];
      steps[row] = reached += step % 2 ? -(step + 1) / 2 : step / 2;
      if (lengths) reached += lengths[row];
    }
    return steps;
  }
  async function unpack() {
    const [json, bytes2] = await Promise.all([inflate("rows"), inflate("columns")]);
    const rows = JSON.parse(new TextDecoder().decode(json));
    return { rows, columns: readColumns(bytes2, rows.columns) };
  }

  // lib/rbsight/viewer/js/data/unpack_sites.js
  function runsOf(items) {
    let at = 0;
    return (count) => items.slice(at, at += count);
  }
  function unpackSites({ texts, causes }, functionNames, take) {
    const textsOf = (name2, known = []) => {
      const all = known.concat(texts[name2]);
      let seen = known.length;
      return Array.from(take(name2), (code) => all[code ? code - 1 : seen++]);
    };
    const [singleton, receiverCalls] = [take("receivers.singleton"), take("receivers.calls")];
    const target = textsOf("receivers.target", functionNames);
    const nextReceivers = runsOf(
      textsOf("receivers.class").map(
        (name2, row) => (
          /** @type {Receiver} */
          [name2, singleton[row] === 1, target[row], receiverCalls[row]]
        )
      )
    );
    const [calls, classes, receivers] = ["calls", "classes", "receivers"].map((name2) => take(`parts.${name2}`));
    const misses = causes.map((cause) => take(`parts.${cause}`));
    const nextParts = runsOf(
      Array.from(take("parts.context"), (context, row) => ({
        context,
        calls: calls[row],
        classes: classes[row],
        misses: misses.map((counts) => counts[row]),
        receivers: nextReceivers(receivers[row])
      }))
    );
    const [name, kind, via, state] = ["name", "kind", "via", "state"].map((field) => textsOf(`sites.${field}`));
    const [line, parts] = [fromSteps(take("sites.line")), take("sites.parts")];
    return Array.from(fromSteps(take("sites.fn")), (fn, row) => ({
      fn,
      line: line[row],
      name: name[row],
      kind: kind[row],
      via: via[row],
      state: state[row],
      parts: nextParts(parts[row])
    }));
  }

  // lib/rbsight/viewer/js/data/model.js
  function idsOf(column, offset = 0) {
    const ids = new Int32Array(column.length);
    for (let row = 0; row < ids.length; row++) ids[row] = column[row] + offset;
    return ids;
  }
  var Model = class {
    #memo = new Memo();
    #columns;
    #unnamed;
    #waitRows;
    /** @param {Rows} rows @param {Map<string, Float64Array>} columns */
    constructor(rows, columns) {
      const take = (name) => {
        const column = (
          /** @type {Float64Array} */
          columns.get(name)
        );
        columns.delete(name);
        return column;
      };
      this.#columns = columns;
      this.rows = rows;
      this.functions = rows.functions;
      this.#unnamed = new Set(rows.functions.unnamed);
      this.sites = rows.dispatch ? unpackSites(rows.dispatch, this.functions.name, take) : [];
      this.gems = this.#addFunction("(gems)");
      this.functionCount = this.functions.name.length;
      this.dimensions = dimensionsOf(rows);
      this.frames = { fn: idsOf(fromSteps(take("frames.function"))), line: fromSteps(take("frames.line")) };
      this.stacks = this.#stacksOf(take("stacks.parent"), take("stacks.frame"));
      this.measured = {
        stack: idsOf(fromSteps(take("measurements.stack")), 1),
        context: idsOf(take("measurements.context"))
      };
      const timed = (table) => {
        const duration = take(`${table}.duration_ns`);
        return { duration, start: fromSteps(take(`${table}.start_ns`), duration) };
      };
      this.spans = {
        stack: idsOf(take("timeline.stack"), 1),
        context: idsOf(take("timeline.context")),
        ...timed("timeline")
      };
      this.pauses = { process: idsOf(take("gc_pauses.process")), ...timed("gc_pauses") };
      this.spans.context.forEach((context, span) => this.spans.start[span] += this.processOf(context).startNs);
      this.pauses.process.forEach((process, pause) => this.pauses.start[pause] += rows.processes[process].startNs);
      this.entries = new Entries(this, take);
      this.#waitRows = this.#waitRowsOf(take("waits.stack"), take("waits.context"), take("waits.row"));
      this.endNs = this.spans.start.reduce((end, start, span) => Math.max(end, start + this.spans.duration[span]), 1);
    }
    /** A column beside `measured`. @param {string} name */
    metric(name) {
      return this.#columns.get(`measurements.${name}`);
    }
    /** @param {string} name */
    has(name) {
      return this.#memo.get(`has ${name}`, () => this.metric(name)?.some((value) => value > 0) ?? false);
    }
    /** @param {number} context */
    processOf(context) {
      return this.rows.processes[this.rows.contexts[context].process];
    }
    /** An index into `rows.waits`, or -1. @param {number} stack @param {number} context */
    waitOf(stack, context) {
      return this.#waitRows[context]?.get(stack) ?? -1;
    }
    /** @param {number} file @param {number} line */
    place(file, line) {
      return file < 0 ? "" : `${this.rows.files[file].short}${line ? `:${line}` : ""}`;
    }
    /** @param {number} fn */
    placeOf(fn) {
      return this.place(this.functions.file[fn], this.functions.line[fn]) || this.functions.library[fn];
    }
    /** A name for where there is no room for a place. Every file has a top level. @param {number} fn */
    labelOf(fn) {
      const name = this.functions.name[fn];
      return this.#unnamed.has(fn) ? `${name} ${this.place(this.functions.file[fn], 0)}` : name;
    }
    /** @param {number} file */
    hasSource(file) {
      return this.rows.files[file]?.runs.length > 0;
    }
    /**
     * The tree of methods: a node for each path, whatever the line. Without gems, it is that of `--hide-gems`, and
     * `hidden` is 1 for the stacks that were folded into their callers.
     * @param {boolean} withoutGems
     */
    calls(withoutGems) {
      return this.#memo.get(`calls ${withoutGems}`, () => {
        const keys = this.stacks.lookUp(this.frames.fn);
        const hidden = withoutGems ? this.#inGems() : null;
        hidden?.forEach((flag, stack) => {
          if (flag > 0) keys[stack] = this.stacks.parent[stack] ? -1 : this.gems;
        });
        const distinct = !hidden && new Set(this.frames.fn).size === this.frames.fn.length;
        const { tree, movedTo } = distinct ? this.stacks.renamed(keys) : this.stacks.merge(keys);
        return { tree, nodeOf: movedTo, hidden, outermost: tree.outermost(tree.key, this.functionCount) };
      });
    }
    /**
     * What each nanosecond of a thread's spans is worth, as in profile/time_filter.rb: they outlast their CPU time.
     * `exact` is whether the timeline gives the very same figures as the totals.
     */
    spanWorth() {
      return this.#memo.get("span worth", () => {
        const { contexts, threads, measure, grainNs } = this.rows;
        const byThread = (column, values) => {
          const sums = new Float64Array(threads.length);
          values?.forEach((value, row) => sums[contexts[column[row]].thread] += value);
          return sums;
        };
        const measured = byThread(this.measured.context, this.metric("time"));
        const spanned = byThread(this.spans.context, this.spans.duration);
        const agrees = measured.every((sum, thread) => Math.abs(sum - spanned[thread]) <= sum / 200);
        const factors = measured.map((sum, thread) => Math.min(sum / (spanned[thread] || 1), 1));
        return { factors, exact: agrees && !grainNs && measure === "wall" };
      });
    }
    /** Core methods belong to whoever called them. */
    #inGems() {
      const marks = this.functions.origin.map((origin) => origin === "gem" ? 1 : origin === "app" ? 0 : -1);
      return this.stacks.inherit(this.stacks.lookUp(this.frames.fn.map((fn) => marks[fn])));
    }
    /** @param {Float64Array} stacks @param {Float64Array} contexts @param {Float64Array} rows */
    #waitRowsOf(stacks, contexts, rows) {
      const byContext = [];
      rows.forEach((row, at) => (byContext[contexts[at]] ??= /* @__PURE__ */ new Map()).set(stacks[at] + 1, row));
      return byContext;
    }
    /** @param {string} name */
    #addFunction(name) {
      this.functions.origin.push("gem");
      this.functions.file.push(-1);
      this.functions.line.push(0);
      this.functions.library.push("");
      return this.functions.name.push(name) - 1;
    }
    /** @param {Float64Array} distances how far back each one's parent is @param {Float64Array} frames */
    #stacksOf(distances, frames) {
      const parent = new Int32Array(frames.length + 1);
      const key = new Int32Array(frames.length + 1);
      key[0] = -1;
      for (let stack = 1; stack < parent.length; stack++) {
        parent[stack] = stack - distances[stack - 1];
        key[stack] = frames[stack - 1];
      }
      return new Tree(parent, key);
    }
  };

  // lib/rbsight/viewer/js/main.js
  unpack().then(({ rows, columns }) => {
    const app = new App(new Model(rows, columns));
    const shell = new Shell(
      app,
      /** @type {HTMLElement} */
      document.getElementById("app")
    );
    app.start(() => shell.update());
  }).catch(cannotShow);
})();
