/**
 * @import { Context, State } from "../types.js"
 * @import { Dimension } from "./dimensions.js"
 * @import { Model } from "./model.js"
 */
import { isWorking, stateOf } from "./dimensions.js";
import { Memo, sumOf } from "./memo.js";
import { sumBy } from "./tree.js";

/**
 * The parts of the amount that can be asked for like a metric.
 * @type {Record<string, ((context: Context) => boolean) | undefined>}
 */
const SHARES = {
  working: isWorking,
  gc: (context) => stateOf(context) === "gc",
  gvl_wait: (context) => context.state === "gvl_wait",
  cpu_wait: (context) => context.state === "cpu_wait",
  blocked: (context) => context.state === "blocked",
  jit: (context) => context.tier === "jit",
  compiler: (context) => context.tier === "compiler",
  side_exit: (context) => context.tier === "side_exit",
};

/** What the filters keep of a profile, and its figures, each worked out when first asked for. */
export class Slice {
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
    this.range =
      model.spans.start.length && from < to && from < model.endNs ? { from, to: Math.min(to, model.endNs) } : null;
    this.took = model.entries.choiceIn(state);
    /** The rows of the entries that took so long. */
    this.entries = this.took && model.entries.chosen(this.took, this.range);
    this.withoutGems = state.gems === "hide";
    this.calls = model.calls(this.withoutGems);
    this.tree = this.calls.tree;

    const chosen = model.dimensions.filter(({ key }) => state[key] !== undefined);
    /** @param {Dimension[]} dimensions */
    const keptBy = (dimensions) =>
      contexts.map((context, id) => {
        // As with --thread, a thread that was asked for is shown whole.
        if (context.idle && !state.idle && !state.thread) return false;
        return dimensions.every(({ key, values, others }) => values[id] === state[key] || others[id] === state[key]);
      });
    this.kept = keptBy(chosen);
    /** The same by process, thread and label alone. */
    this.keptPlaces = keptBy(chosen.filter(({ activity }) => !activity));
    this.byActivity = chosen.some(({ activity }) => activity);
    this.narrowed = chosen.length > 0 || this.range !== null || this.took !== null;
    /** Whether it holds what the reports do without options, of which the page carries some ready made. */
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
      count,
    );
  }

  /** By node of the tree, without what it calls. @returns {Float64Array} */
  own(metric = this.amount) {
    if (metric === "working" && this.sum(metric) === this.whole) return this.own();
    return this.memo.get(`own ${metric}`, () => {
      const { hidden, nodeOf } = this.calls;
      const nodes =
        hidden && metric === "calls" ? nodeOf.map((node, stack) => (hidden[stack] > 0 ? -1 : node)) : nodeOf;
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
    return this.memo.get(`function own ${metric}`, () =>
      sumBy(this.own(metric), this.tree.key, this.model.functionCount),
    );
  }

  totalByFunction(metric = this.amount) {
    return this.memo.get(`function total ${metric}`, () =>
      sumBy(this.total(metric), this.calls.outermost, this.model.functionCount),
    );
  }

  /**
   * Gives each amount to the innermost function on its stack that has one of these origins.
   * @param {string[]} origins
   */
  reachByFunction(origins, metric = this.amount) {
    return this.memo.get(`reach ${origins} ${metric}`, () =>
      sumBy(this.own(metric), this.innermost(origins), this.model.functionCount),
    );
  }

  /**
   * For each node, the innermost function on its path that has one of these origins, or -1.
   * @param {string[]} origins
   */
  innermost(origins) {
    const ids = this.model.functions.origin.map((origin, fn) => (origins.includes(origin) ? fn : -1));
    return this.tree.inherit(this.tree.lookUp(ids));
  }

  /** The amount on stacks through any of the flagged functions. @param {Uint8Array} flags */
  through(flags) {
    const marks = this.tree.inherit(this.tree.lookUp(Array.from(flags, (flag) => flag - 1)));
    return sumBy(this.own(), marks, 1)[0];
  }

  /** Hottest first. @param {Dimension} dimension @returns {[value: string, sum: number][]} */
  split({ values }, metric = this.amount) {
    /** @type {Map<string, number>} */
    const sums = new Map();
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
    if (values)
      for (let row = 0; row < values.length; row++)
        if (kept[context[row]] && keys[row] >= 0) sums[keys[row]] += values[row];
    return sums;
  }

  /** @param {string} metric */
  #values(metric) {
    const { entries, range } = this;
    if (!this.#holds(metric)) return undefined;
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
}
