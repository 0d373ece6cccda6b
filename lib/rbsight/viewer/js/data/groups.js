/** @import { Dimension } from "./dimensions.js" @import { Slice } from "./slice.js" */
import { NO_VALUE, labelOf } from "./dimensions.js";
import { grouped, sumOf } from "./memo.js";
import { sitesOf } from "./sites.js";

/**
 * What has one value of a dimension. `times` is how often a label was entered, and `timed` has the rows of those
 * entries whose durations are known.
 * @typedef {{ value: string, total: number, running: number, calls: number, misses: number, times: number,
 *   timed: number[] }} Group
 */

/** What each row of the entries counts for. @param {Slice} slice */
export const entryTimes = ({ model, range }) => (range ? model.entries.weight : model.entries.times);

/** Whatever durations are chosen. @param {Slice} slice @param {number} series */
export function timedEntries({ model: { entries }, range, keptPlaces }, series) {
  return entries.chosen({ series, from: 0, to: Infinity }, range).filter((row) => keptPlaces[entries.context[row]]);
}

/** By the value of a label. @param {Slice} slice @param {string} key */
export function entriesOf(slice, key) {
  return slice.memo.get(`entries ${key}`, () => {
    const { model, range, took, keptPlaces } = slice;
    const { contexts, entries, series } = model.rows;
    /** @type {Map<string | undefined, { times: number, timed: number[] }>} */
    const found = new Map();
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

/** The rows of `report --by`, in its order. @param {Slice} slice @param {Dimension} dimension @returns {Group[]} */
export function groupsOf(slice, { key, title, values }) {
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
      const sum = (/** @type {Float64Array} */ byContext) => sumOf(ids, (id) => byContext[id]);
      return {
        value,
        total: sum(slice.byContext(slice.amount)),
        running: sum(slice.byContext("working")),
        calls: sum(calls),
        misses: sum(misses),
        ...(entries?.get(labelOf(contexts[ids[0]], title)) ?? { times: 0, timed: [] }),
      };
    },
  );
  const last = (/** @type {Group} */ { value }) => Number(value === NO_VALUE);
  return groups
    .filter((group) => group.total + group.calls + group.times > 0)
    .sort((a, b) => last(a) - last(b) || b.misses - a.misses || b.total - a.total || (a.value < b.value ? -1 : 1));
}
