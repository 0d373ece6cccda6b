/**
 * @import { Changes, Child } from "../types.js"
 * @import { App } from "../app/app.js"
 * @import { Painter } from "../ui/painter.js"
 * @import { Range } from "../ui/time_axis.js"
 */
import { STATE_NAMES, isWorking, stateOf, threadNames } from "../data/dimensions.js";
import { alikeEvents } from "../data/events.js";
import { grouped, sumOf } from "../data/memo.js";
import { h, set } from "../ui/dom.js";
import { dot, methodName } from "../ui/parts.js";
import { occupancy, paintLayers } from "../ui/time_axis.js";
import { durationText, instantText } from "../ui/units.js";
import { stackTrack } from "./timeline_stacks.js";

/**
 * A band of the timeline. `at` tells what is under the pointer, and what a click there does.
 * @typedef {object} Track
 * @property {Child} name
 * @property {number} height
 * @property {number} [threads] how many it stands for
 * @property {(painter: Painter, top: number, canvasHeight: number) => void} paint
 * @property {(x: number, y: number) => { tip: Child, changes?: Changes } | undefined} at
 *
 * @typedef {{ app: App, range: Range, width: number }} Scene
 * @typedef {{ start: number, duration: number, title: Child, changes?: Changes }} Interval
 */

const THREAD_HEIGHT = 30;
const LANE_HEIGHT = 18;
const FEW_THREADS = 8;
/** Spans that are this close are one stretch. */
const GAP_NS = 100_000;

/** @param {App} app */
const forked = ({ model }) => model.dimensions.some(({ key }) => key === "process");

/** For each pixel, the span at its middle, or -1. @param {Scene} scene @param {number[]} spans */
function spansByPixel({ app, range: { from, to }, width }, spans) {
  const { start, duration } = app.model.spans;
  const scale = width / (to - from);
  const found = new Int32Array(width).fill(-1);
  const pixel = (/** @type {number} */ time) => Math.max(Math.round((time - from) * scale), 0);
  for (const span of spans) found.fill(span, pixel(start[span]), pixel(start[span] + duration[span]));
  return found;
}

/** @param {App} app */
const namesOfThreads = ({ slice, model }) => slice.memo.get("thread names", () => threadNames(model.rows.threads));

/** How long a thread stayed in a span's state, whatever its stacks. @param {App} app @param {number} span */
function stretchOf({ slice, model }, span) {
  const { start, duration, context } = model.spans;
  const contextOf = (/** @type {number} */ id) => model.rows.contexts[context[id]];
  const { thread } = contextOf(span);
  const own = slice.memo.get(`spans of ${thread}`, () =>
    Array.from(context.keys())
      .filter((id) => contextOf(id).thread === thread)
      .sort((a, b) => start[a] - start[b]),
  );
  /** @param {number | undefined} a @param {number | undefined} b */
  const joined = (a, b) =>
    a !== undefined &&
    b !== undefined &&
    stateOf(contextOf(a)) === stateOf(contextOf(b)) &&
    Math.abs(start[b] - start[a] - duration[a]) <= GAP_NS;
  let first = own.indexOf(span);
  let last = first;
  while (joined(own[first - 1], own[first])) first--;
  while (joined(own[last], own[last + 1])) last++;
  return start[own[last]] + duration[own[last]] - start[own[first]];
}

/** @param {Scene} scene @param {number} id @param {number[]} spans @param {boolean} open @returns {Track} */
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
        h("b.clipped", count > 1 ? `${name} ×${count}` : name),
        forked(app) && h("span.hint", `${pid}`),
      ),
      { title: name, "aria-expanded": `${open}` },
    ),
    paint(painter, top) {
      const layers = occupancy(app, spans, range, width);
      const most =
        count > 1
          ? layers[0].reduce(
              (peak, _, x) =>
                Math.max(
                  peak,
                  sumOf(layers, (layer) => layer[x]),
                ),
              1,
            )
          : 1;
      paintLayers(painter, layers, { bottom: top + THREAD_HEIGHT - 4, height: THREAD_HEIGHT - 8, most });
    },
    at(x) {
      const span = spansByPixel(scene, spans)[x];
      if (!(span >= 0)) return undefined;
      const context = model.rows.contexts[model.spans.context[span]];
      const fn = slice.tree.key[slice.calls.nodeOf[model.spans.stack[span]]];
      const tip = [
        h(
          "b",
          dot(stateOf(context)),
          `${STATE_NAMES[stateOf(context)] ?? context.state} for ${durationText(stretchOf(app, span))}`,
        ),
        methodName(app, fn),
        context.labels.map((label) => h(".place", label.join(" = "))),
      ];
      return { tip, changes: { fn, track: id } };
    },
  };
}

/** @param {Scene} scene @param {string} name @param {string} colour @param {Interval[]} intervals @returns {Track} */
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
          LANE_HEIGHT - 8,
        );
      }
    },
    at(x) {
      const [hit] = shown
        .filter(({ start, duration }) => (start - from) * scale <= x + 2 && (start + duration - from) * scale >= x - 1)
        .sort((a, b) => a.duration - b.duration);
      const when = hit && h(".place", `${durationText(hit.duration)} at ${instantText(hit.start, 1 / scale)}`);
      return hit && { tip: [hit.title && h("code.block", hit.title), when], changes: hit.changes };
    },
  };
}

/** A lane for each kind of event. @param {Scene} scene @param {number} thread */
function eventTracks(scene, thread) {
  const { model, slice } = scene.app;
  const { events, contexts } = model.rows;
  const firsts = slice.memo.get("first events", () => {
    const all = new Int32Array(events.length);
    for (const ids of alikeEvents(events)) ids.forEach((id) => (all[id] = ids[0]));
    return all;
  });
  const byKind = Array.from(events.keys()).sort((a, b) => events[a].kind.localeCompare(events[b].kind));
  const ids = byKind.filter(
    (id) => contexts[events[id].context].thread === thread && slice.keptPlaces[events[id].context],
  );
  return Array.from(
    grouped(ids, (id) => events[id].kind),
    ([kind, all]) =>
      laneTrack(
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
            changes,
          }));
        }),
      ),
  );
}

/** A lane of the thread's requests, jobs or tests. @param {Scene} scene @param {number} thread */
function entryTracks(scene, thread) {
  const { model, slice } = scene.app;
  const { start, duration, weight, context, series } = model.entries;
  const byThread = slice.memo.get("entries on the timeline", () =>
    grouped(
      (slice.entries ?? Array.from(series.keys())).filter(
        (row) => weight[row] > 0 && model.rows.series[series[row]].listed && slice.keptPlaces[context[row]],
      ),
      (row) => model.rows.contexts[context[row]].thread,
    ),
  );
  const rows = byThread.get(thread) ?? [];
  const intervals = rows.map((row) => ({
    start: start[row],
    duration: duration[row],
    title: model.rows.series[series[row]].value,
    changes: { range: `${start[row]}-${start[row] + duration[row]}`, track: thread },
  }));
  return rows.length ? [laneTrack(scene, model.rows.series[series[rows[0]]].noun, "app", intervals)] : [];
}

/** @param {Scene} scene @param {number} pid */
function pauseTracks(scene, pid) {
  const {
    pauses,
    rows: { processes },
  } = scene.app.model;
  const intervals = Array.from(pauses.process.keys())
    .filter((id) => processes[pauses.process[id]].pid === pid)
    .map((id) => ({ start: pauses.start[id], duration: pauses.duration[id], title: "GC pause" }));
  return intervals.length
    ? [laneTrack(scene, forked(scene.app) ? `GC pauses of ${pid}` : "GC pauses", "gc", intervals)]
    : [];
}

/**
 * By process. Of a few threads, the busiest is open at first.
 * @param {App} app
 * @param {Range} range
 * @param {number} width
 */
export function tracksOf(app, range, width) {
  const {
    slice,
    model: {
      spans,
      rows: { contexts, threads },
    },
  } = app;
  const scene = { app, range, width };
  const kept = Array.from(spans.context.keys()).filter((span) => slice.kept[spans.context[span]]);
  const byThread = grouped(kept, (span) => contexts[spans.context[span]].thread);
  const ids = [...byThread.keys()].sort((a, b) => a - b);
  const working = new Float64Array(threads.length);
  // Over the whole run, so that a zoom keeps the same thread open.
  for (const span of kept) {
    const context = contexts[spans.context[span]];
    if (isWorking(context)) working[context.thread] += spans.duration[span];
  }
  const chosen = app.id("track", threads.length);
  const busiest =
    ids.length > FEW_THREADS || app.state.track === "none" ? -1 : [...ids].sort((a, b) => working[b] - working[a])[0];
  const open = byThread.has(chosen) ? chosen : busiest;
  // The open thread's stacks come last, unless that would put them out of sight.
  const stacksLast = ids.length <= FEW_THREADS;
  const stacks =
    open >= 0 ? [stackTrack(scene, namesOfThreads(app)[open], spansByPixel(scene, byThread.get(open) ?? []))] : [];
  const tracks = Array.from(
    grouped(ids, (id) => threads[id].pid),
    ([pid, own]) => [
      ...pauseTracks(scene, pid),
      ...own.flatMap((id) => [
        threadTrack(scene, id, byThread.get(id) ?? [], id === open),
        ...entryTracks(scene, id),
        ...eventTracks(scene, id),
        ...(id === open && !stacksLast ? stacks : []),
      ]),
    ],
  ).flat();
  return stacksLast ? [...tracks, ...stacks] : tracks;
}
