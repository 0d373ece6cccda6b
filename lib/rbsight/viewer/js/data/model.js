/** @import { Rows } from "../types.js" */
import { dimensionsOf } from "./dimensions.js";
import { Entries } from "./entries.js";
import { Memo } from "./memo.js";
import { Tree } from "./tree.js";
import { fromSteps } from "./unpack.js";
import { unpackSites } from "./unpack_sites.js";

/** @param {Float64Array} column */
function idsOf(column, offset = 0) {
  const ids = new Int32Array(column.length);
  for (let row = 0; row < ids.length; row++) ids[row] = column[row] + offset;
  return ids;
}

/** The whole profile, which never changes. Stacks are numbered from 1, under a common root. */
export class Model {
  #memo = new Memo();
  #columns;
  #unnamed;
  #waitRows;

  /** @param {Rows} rows @param {Map<string, Float64Array>} columns */
  constructor(rows, columns) {
    const take = (/** @type {string} */ name) => {
      const column = /** @type {Float64Array} */ (columns.get(name));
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
      context: idsOf(take("measurements.context")),
    };

    const timed = (/** @type {string} */ table) => {
      const duration = take(`${table}.duration_ns`);
      return { duration, start: fromSteps(take(`${table}.start_ns`), duration) };
    };
    this.spans = {
      stack: idsOf(take("timeline.stack"), 1),
      context: idsOf(take("timeline.context")),
      ...timed("timeline"),
    };
    this.pauses = { process: idsOf(take("gc_pauses.process")), ...timed("gc_pauses") };
    this.spans.context.forEach((context, span) => (this.spans.start[span] += this.processOf(context).startNs));
    this.pauses.process.forEach((process, pause) => (this.pauses.start[pause] += rows.processes[process].startNs));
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
      // In a trace, each function has one frame.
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
      /** @param {Int32Array} column @param {Float64Array | undefined} values */
      const byThread = (column, values) => {
        const sums = new Float64Array(threads.length);
        values?.forEach((value, row) => (sums[contexts[column[row]].thread] += value));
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
    const marks = this.functions.origin.map((origin) => (origin === "gem" ? 1 : origin === "app" ? 0 : -1));
    return this.stacks.inherit(this.stacks.lookUp(this.frames.fn.map((fn) => marks[fn])));
  }

  /** @param {Float64Array} stacks @param {Float64Array} contexts @param {Float64Array} rows */
  #waitRowsOf(stacks, contexts, rows) {
    /** @type {(Map<number, number> | undefined)[]} */
    const byContext = [];
    rows.forEach((row, at) => (byContext[contexts[at]] ??= new Map()).set(stacks[at] + 1, row));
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
}
