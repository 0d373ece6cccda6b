/** @import { View } from "../types.js" @import { App } from "../app/app.js" */
import { entryTimes, timedEntries } from "../data/groups.js";
import { sumOf } from "../data/memo.js";
import { fill, h, set } from "../ui/dom.js";
import { card, emptyNote } from "../ui/parts.js";
import { chooseRangeByDrag } from "../ui/time_axis.js";
import { countText, durationText } from "../ui/units.js";

const BARS = 60;
const TICKS = 6;
const SERIES_SHOWN = 30;
const STEPS = 10000;
/** @type {[name: string, percent: number][]} */
export const PERCENTILES = [
  ["p50", 50],
  ["p95", 95],
  ["p99", 99],
  ["max", 100],
];

/** Both axes are logarithmic, or the tail would not be seen. @param {App} app @param {number} series */
function histogram(app, series, /** @type {number[]} */ rows, /** @type {Float64Array} */ times) {
  const { duration } = app.model.entries;
  const least = Math.max(duration[rows[0]], 1) / 1.05;
  const span = Math.log((Math.max(duration[rows[rows.length - 1]], 1) * 1.05) / least);
  const at = (/** @type {number} */ share) => least * Math.exp(span * share);
  const counts = new Float64Array(BARS);
  for (const row of rows)
    counts[Math.floor((Math.log(Math.max(duration[row], 1) / least) / span) * BARS)] += times[row];
  const most = Math.log1p(Math.max(...counts));
  const { took } = app.slice;
  const bars = Array.from(counts, (count, bar) => {
    const [from, to] = [at(bar / BARS), at((bar + 1) / BARS)];
    const left = took && (took.series !== series || to < took.from || from > took.to);
    return set(h(left ? "i.left-out" : "i"), {
      "--share": Math.log1p(count) / most,
      title: `${countText(count)} from ${durationText(from)} to ${durationText(to)}`,
    });
  });
  const element = h(".histogram.draggable", bars);
  chooseRangeByDrag(
    app,
    element,
    () => ({ from: 0, to: STEPS }),
    () => app.go({ took: null }),
    (from, to) => ({ took: `${series}-${Math.floor(at(from / STEPS))}-${Math.ceil(at(to / STEPS))}` }),
  );
  const ticks = Array.from({ length: TICKS }, (_, tick) => h("span", durationText(at(tick / (TICKS - 1)))));
  return [element, h(".histogram-axis", ticks)];
}

/** A histogram of the durations of each route, class of job or other label. @param {App} app @returns {View} */
export function latencyView(app) {
  const column = h(".column");
  const update = () => {
    const { slice, model, search } = app;
    const { entries } = model;
    const times = entryTimes(slice);
    const cards = model.rows.series
      .map((row, series) => ({ ...row, series, rows: row.listed ? timedEntries(slice, series) : [] }))
      .filter(({ rows, value }) => rows.length > 0 && search.admits(value))
      .map((one) => ({ ...one, total: sumOf(one.rows, (row) => entries.duration[row] * times[row]) }))
      .sort((a, b) => b.total - a.total)
      .map(({ series, rows, value, noun }) => () => {
        const figures = PERCENTILES.map(([name, p]) => `${name} ${durationText(entries.percentile(rows, p, times))}`);
        const count = `${countText(sumOf(rows, (row) => times[row]))} ${noun}`;
        return card(value, [count, ...figures].join(" · "), histogram(app, series, rows, times));
      });
    fill(
      column,
      h("p.hint", "Drag across a histogram to keep only those durations in every view. Click it to keep all."),
      cards.slice(0, SERIES_SHOWN).map((make) => make()),
      cards.length > SERIES_SHOWN && h("p.hint", `${countText(cards.length - SERIES_SHOWN)} more: search for them.`),
      cards.length === 0 && emptyNote("The filters and the search leave nothing that was timed."),
    );
  };
  return { element: h(".view.scrolling", column), update, searchesRows: true };
}
