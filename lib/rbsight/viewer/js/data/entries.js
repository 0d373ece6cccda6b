/** @import { Model } from "./model.js" @import { State } from "../types.js" */
import { grouped, sumOf } from "./memo.js";

/**
 * The entries of one series whose durations are in a range.
 * @typedef {{ series: number, from: number, to: number }} Choice
 */

/**
 * Single requests, jobs and tests, and the buckets of a histogram of the rest, which have a weight of 0. The rows of
 * each series go from the fastest. The arithmetic is that of profile/latencies.rb and profile/entry_samples.rb.
 */
export class Entries {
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
      exact: take("entry_samples.exact"),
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
      (row) =>
        this.duration[row] >= from &&
        this.duration[row] <= to &&
        (!range || (this.weight[row] > 0 && this.start[row] >= range.from && this.start[row] < range.to)),
    );
  }

  /** @param {number[]} rows @param {number} percent @param {Float64Array} times what each row counts for */
  percentile(rows, percent, times) {
    let left = Math.ceil((sumOf(rows, (row) => times[row]) * percent) / 100);
    return this.duration[rows.find((row) => (left -= times[row]) <= 0) ?? 0];
  }

  /** What each sample is worth: timed waits their length, and the others a share of the rest. */
  worth(/** @type {number[]} */ rows, /** @type {boolean} */ singlesOnly) {
    const weighted = (/** @type {Float64Array} */ column) => sumOf(rows, (row) => column[row] * this.weight[row]);
    const total = singlesOnly ? weighted(this.duration) : sumOf(rows, (row) => this.total[row]);
    const standsFor = total / (weighted(this.duration) || 1);
    const rest = Math.max(total - weighted(this.timed) * standsFor, 0) / (weighted(this.sampled) || 1);
    const factors = [this.model.rows.measure === "wall" ? rest : standsFor, standsFor];
    const weights = new Float64Array(this.weight.length);
    for (const row of rows) weights[row] = this.weight[row];
    const { entry, time, exact } = this.samples;
    return time.map((length, sample) => Math.round(length * weights[entry[sample]] * factors[exact[sample]]));
  }
}
