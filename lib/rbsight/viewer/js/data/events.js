/** @import { EventRow } from "../types.js" @import { Slice } from "./slice.js" */
import { grouped, sumOf } from "./memo.js";

/** @typedef {{ id: number, kind: string, name: string, file: number, line: number, times: number, durationNs: number,
 * repeats: number }} EventSum */

/** An event counts in the range in which it starts. @param {Slice} slice @param {EventRow} event */
function within({ range, model }, event) {
  if (!range) return event;
  const { spans } = event;
  const offset = model.processOf(event.context).startNs;
  let times = 0;
  let durationNs = 0;
  for (let i = 0; i + 1 < spans.length; i += 2) {
    if (offset + spans[i] < range.from || offset + spans[i] >= range.to) continue;
    times++;
    durationNs += spans[i + 1];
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
      const kept = ids.filter((id) => slice.keptPlaces[events[id].context]).map((id) => within(slice, events[id]));
      const { kind, name, file, line, repeats } = events[ids[0]];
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
