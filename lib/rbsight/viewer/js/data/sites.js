/**
 * @import { Dispatch, InvalidationRow, Receiver, SitePart, SiteRow } from "../types.js"
 * @import { Slice } from "./slice.js"
 */
import { grouped, sumOf } from "./memo.js";

/**
 * @typedef {SiteRow & { id: number, file: number, calls: number, misses: number, cause: string, classes: number,
 *   receivers: Receiver[], judged: boolean }} Site
 * @typedef {InvalidationRow & { id: number, times: number }} Invalidation
 */

/** As Ruby's SiteList::Site does. @param {Dispatch} dispatch @param {SiteRow} row @param {SitePart[]} parts */
function addUpSite({ causes, ways, mostPolymorphic }, row, parts) {
  const calls = sumOf(parts, (part) => part.calls);
  const byCause = causes.map((_, cause) => sumOf(parts, ({ misses }) => misses[cause]));
  const misses = sumOf(byCause, (count) => count);
  const alike = grouped(
    parts.flatMap((part) => part.receivers),
    (receiver) => JSON.stringify(receiver.slice(0, 3)),
  );
  const receivers = Array.from(
    alike.values(),
    (all) => /** @type {Receiver} */ ([...all[0].slice(0, 3), sumOf(all, (receiver) => receiver[3])]),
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
    judged: calls > 0 && !row.via && row.kind !== "operator",
  };
}

/** @param {Slice} slice @returns {Site[]} */
export function sitesOf(slice) {
  const {
    rows: { dispatch },
    functions,
    sites,
  } = slice.model;
  return slice.memo.get("sites", () =>
    sites.flatMap((row, id) => {
      const parts = row.parts.filter(({ context }) => slice.keptPlaces[context]);
      if (!dispatch || !parts.length || (slice.withoutGems && functions.origin[row.fn] !== "app")) return [];
      return [{ ...row, id, parts, file: functions.file[row.fn], ...addUpSite(dispatch, row, parts) }];
    }),
  );
}

/** Of a sites profile's whole recording. @param {Slice} slice */
export const estimateOf = ({ model, withoutGems }) => model.rows.dispatch?.[withoutGems ? "withoutGems" : "all"];

/** The most frequent first. @param {Slice} slice @returns {Invalidation[]} */
export function invalidationsOf(slice) {
  return slice.memo.get("invalidations", () =>
    (estimateOf(slice)?.invalidations ?? [])
      .map((row, id) => ({
        ...row,
        id,
        times: sumOf(row.byContext, ([context, times]) => (slice.keptPlaces[context] ? times : 0)),
      }))
      .filter(({ times }) => times > 0)
      .sort((a, b) => b.times - a.times),
  );
}
