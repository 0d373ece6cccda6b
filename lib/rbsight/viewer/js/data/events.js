/** @import { EventRow } from "../types.js" @import { Slice } from "./slice.js" */
import { grouped, sumOf } from "./memo.js";

/** @typedef {{ id: number, kind: string, name: string, file: number, line: number, times: number, durationNs: number,
 * repeats: number }} EventSum */

/** How often something that starts at a moment on a thread counts. @param {Slice} slice @param {number} thread */
function weightAt(slice, thread, /** @type {number} */ moment) {
  const { range, entries, model } = slice;
  if (!entries) return Number(!range || (moment >= range.from && moment < range.to));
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

/** A row for each kind, name and calling line, hottest first. @param {Slice} slice @returns {EventSum[]} */
export function eventsOf(slice) {
  return slice.memo.get("events", () => {
    const { events } = slice.model.rows;
    const alike = grouped(events.keys(), (id) =>
      [events[id].file, events[id].line, events[id].kind, events[id].name].join("\n"),
    );
    return Array.from(alike.values(), (ids) => {
      const rows = ids.map((id) => events[id]).filter(({ context }) => slice.keptPlaces[context]);
      const kept = rows.map((row) => within(slice, row));
      const repeats = rows.reduce((most, row, index) => Math.max(most, kept[index].times && row.repeats), 0);
      const { kind, name, file, line } = events[ids[0]];
      return {
        id: ids[0],
        kind,
        name,
        file,
        line,
        repeats,
        times: sumOf(kept, (one) => one.times),
        durationNs: sumOf(kept, (one) => one.durationNs),
      };
    })
      .filter(({ times }) => times > 0)
      .sort((a, b) => b.durationNs - a.durationNs);
  });
}
