/** @import { EventRow } from "../types.js" @import { Slice } from "./slice.js" */
import { labelOf } from "./dimensions.js";
import { entriesOf } from "./groups.js";
import { grouped, sumOf } from "./memo.js";

/**
 * `repeats` is how often it occurs in an average request or job, of the route or class where that is highest.
 * @typedef {{ id: number, kind: string, name: string, file: number, line: number, times: number, durationNs: number,
 *   repeats: number, looped: boolean }} EventSum
 */

/** How often something that starts at a moment on a thread counts. @param {Slice} slice @param {number} thread */
function weightAt(slice, thread, /** @type {number} */ moment) {
  const { range, entries, model } = slice;
  if (range && (moment < range.from || moment >= range.to)) return 0;
  if (!entries) return 1;
  const { start, duration, weight, context } = model.entries;
  const byThread = slice.memo.get("entries by thread", () =>
    grouped(
      entries.filter((row) => weight[row] > 0).sort((a, b) => start[a] - start[b]),
      (row) => model.rows.contexts[context[row]].thread,
    ),
  );
  const rows = byThread.get(thread) ?? [];
  let low = 0;
  for (let high = rows.length; low < high;) {
    const middle = (low + high) >> 1;
    if (start[rows[middle]] <= moment) low = middle + 1;
    else high = middle;
  }
  return low && moment < start[rows[low - 1]] + duration[rows[low - 1]] ? weight[rows[low - 1]] : 0;
}

/** An event counts in the range or entry in which it starts. @param {Slice} slice @param {EventRow} event */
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

/** @param {Slice} slice @param {{ context: number, times: number }[]} events */
function repeatsOf(slice, events) {
  const { contexts, rules } = slice.model.rows;
  const keyOf = (/** @type {number} */ id) => rules.units.find((key) => labelOf(contexts[id], key) !== undefined);
  let most = 0;
  for (const [key, some] of grouped(events, ({ context }) => keyOf(context))) {
    if (key === undefined) continue;
    for (const [value, own] of grouped(some, ({ context }) => labelOf(contexts[context], key))) {
      const entered = entriesOf(slice, key).get(value)?.times;
      if (entered) most = Math.max(most, sumOf(own, ({ times }) => times) / entered);
    }
  }
  return most;
}

/** The ids of the events that differ only in their contexts. @param {EventRow[]} events */
export function alikeEvents(events) {
  const keyOf = (/** @type {EventRow} */ { file, line, kind, name }) => [file, line, kind, name].join("\n");
  return [...grouped(events.keys(), (id) => keyOf(events[id])).values()];
}

/** A row for each kind, name and calling line, hottest first. @param {Slice} slice @returns {EventSum[]} */
export function eventsOf(slice) {
  return slice.memo.get("events", () => {
    const { events, rules } = slice.model.rows;
    return alikeEvents(events)
      .map((ids) => {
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
          durationNs: sumOf(kept, (one) => one.durationNs),
        };
      })
      .filter(({ times }) => times > 0)
      .sort((a, b) => b.durationNs - a.durationNs);
  });
}
