// The Overview's cards that rank something.
/**
 * @import { App } from "../app/app.js"
 * @import { Dimension } from "../data/dimensions.js"
 * @import { Group } from "../data/groups.js"
 * @import { Figure } from "../ui/ranked_card.js"
 */
import { entryTimes, groupsOf } from "../data/groups.js";
import { sumOf } from "../data/memo.js";
import { ranking } from "../data/tree.js";
import { waitsOf } from "../data/waits.js";
import { h, set } from "../ui/dom.js";
import { methodName, segments } from "../ui/parts.js";
import { rankedCard } from "../ui/ranked_card.js";
import { amountName, countText, durationText } from "../ui/units.js";
import { PERCENTILES } from "./latency.js";

/** @type {Record<string, string | undefined>} */
const WAIT_COLOURS = { gvl: "gvl_wait", cpu: "cpu_wait" };

/** @template T @param {App} app @param {string} title @param {(row: T) => number} value @returns {Figure<T>} */
const amountFigure = (app, title, value, spare = false) => ({ title, value, text: (sum) => app.amount(sum), spare });

/** @param {App} app @param {number} file @param {number} line */
const toSource = ({ model }, file, line) =>
  model.hasSource(file) ? { view: "source", at: `${file}.${line || ""}` } : null;

/** @param {string} text */
const clipped = (text) => set(h("span.clipped", text), { title: text });

/**
 * @param {App} app @param {{ key: string, title: string, aside: string, whole: number }} card
 * @param {Float64Array} costs @param {(fn: number) => string} viewOf
 */
function methodsCard(app, card, costs, viewOf) {
  const { search, model } = app;
  return rankedCard(app, {
    ...card,
    rows: ranking(costs).filter((fn) => !search.active || search.hits[fn]),
    name: (fn) => [
      methodName(app, fn),
      !model.labelOf(fn).includes("/") && h("span.place", h("bdi", model.placeOf(fn).replace(/.*\//, ""))),
    ],
    leadsTo: (fn) => ({ view: viewOf(fn), fn }),
    figures: [amountFigure(app, "Self", (/** @type {number} */ fn) => costs[fn])],
    colour: (fn) => model.functions.origin[fn],
  });
}

/** In the order of the flat report. @param {App} app */
export function hottestCard(app) {
  const { amount, whole } = app.slice;
  const title = ["time", "cycles"].includes(amount) ? "Hottest methods" : `${amountName(amount)} by method`;
  return methodsCard(app, { key: "hottest", title, aside: "self", whole }, app.slice.selfByFunction(), () => "graph");
}

/** @param {App} app */
export function ownCodeCard(app) {
  const { slice, model } = app;
  const aside = `with its library calls${slice.heat === "working" ? ", waits for other threads aside" : ""}`;
  return methodsCard(
    app,
    { key: "own", title: "Your code", aside, whole: slice.whole },
    slice.reachByFunction(["app"], slice.heat),
    (fn) => (model.hasSource(model.functions.file[fn]) ? "source" : "graph"),
  );
}

/** @param {App} app @param {Dimension} dimension @param {Group[]} groups @returns {Figure<Group>[]} */
function groupFigures(app, { title }, groups) {
  const { slice, model } = app;
  const { entries, dispatch, sampled, measure } = model.rows;
  const entered = groups.some(({ times }) => times > 1);
  const noun = entries.find(({ key }) => key === title)?.noun ?? "entries";
  /** @param {string} name @param {(group: Group) => number} value @returns {Figure<Group>} */
  const count = (name, value, spare = true) => ({ title: name, value, text: countText, spare });
  const times = count(noun, (group) => group.times);
  if (dispatch) {
    const figures = [count("misses", ({ misses }) => misses, false), count("calls", ({ calls }) => calls)];
    return [...figures, count("invalidations", ({ total }) => total, false), ...(entered ? [times] : [])];
  }
  /** @param {Group} group @param {number} sum */
  const each = (group, sum) => group.times && sum / group.times;
  const spread = PERCENTILES.map(([name, percent]) => ({
    title: name,
    value: (/** @type {Group} */ { timed }) =>
      timed.length && model.entries.percentile(timed, percent, entryTimes(slice)),
    text: durationText,
    spare: true,
  }));
  return [
    amountFigure(app, "total", (/** @type {Group} */ group) => group.total),
    ...(sampled && measure === "wall"
      ? [amountFigure(app, "running", (/** @type {Group} */ group) => group.running, entered)]
      : []),
    ...(entered
      ? [times, amountFigure(app, "each", (/** @type {Group} */ group) => Math.round(each(group, group.total)))]
      : []),
    ...(entered && slice.has("calls") ? [count("calls each", (group) => each(group, group.calls))] : []),
    ...(groups.some(({ timed }) => timed.length > 1) ? spread : []),
  ];
}

/** As `report --by`. @param {App} app @param {Dimension} dimension */
export function groupsCard(app, dimension) {
  const { slice, model } = app;
  const { key, title } = dimension;
  const groups = groupsOf(slice, dimension);
  if (groups.length < 2 && !groups[0]?.times) return null;
  return rankedCard(app, {
    key,
    title: `By ${key.startsWith("label.") ? title : key}`,
    aside: model.rows.dispatch && "with operators' misses, and invalidations at boot",
    rows: groups,
    name: ({ value }) => clipped(dimension.describe(value)),
    leadsTo: ({ value }) => ({ [key]: value }),
    figures: groupFigures(app, dimension, groups),
    whole: model.rows.dispatch ? sumOf(groups, ({ misses }) => misses) : slice.whole,
  });
}

/** As `report -f waits`. @param {App} app */
export function waitsCard(app) {
  const { slice, model } = app;
  const rows = waitsOf(slice);
  const held = rows.some(({ holders }) => holders.length);
  return rankedCard(app, {
    key: "waits",
    title: "Waits",
    aside: slice.usual || !held ? "by cause and line" : "for their holders, clear the filters",
    rows,
    name: ({ doing, name, file, line }) => {
      const where = file < 0 ? name : model.place(file, line);
      return [h("span.doing", doing), where && set(h("span.place.path", h("bdi", where)), { title: where })];
    },
    leadsTo: ({ file, line }) => toSource(app, file, line),
    figures: [amountFigure(app, "total", (/** @type {(typeof rows)[0]} */ row) => row.total)],
    whole: slice.whole,
    colour: ({ kind }) => WAIT_COLOURS[kind] ?? "meter",
    below: ({ kind, holders }) =>
      slice.usual &&
      holders.map(({ text, totalNs, file, line }) => {
        const changes = toSource(app, file, line);
        const verb = kind === "join" ? "which was in" : "held by";
        return h(".held", `${verb} `, changes ? app.link(changes, text) : text, ` for about ${durationText(totalNs)}`);
      }),
  });
}

/** As `report -f requires`. @param {App} app */
export function requiresCard(app) {
  const { slice, model, state } = app;
  const requires = model.rows.requires[slice.amount];
  if (!requires?.total) return null;
  const ways = ["files", "gems", "tree"];
  const way = ways.find((one) => one === state.loaded) ?? "files";
  const files = requires.tree.map((row) => ({ ...row, name: model.place(row.file, 0) }));
  const gems = requires.gems.map(([name, self]) => ({ name, self, total: self, file: -1, depth: 0 }));
  const rows = { tree: files, files: files.toSorted((a, b) => b.self - a.self), gems }[way] ?? [];
  const links = ways.map((one) => app.link({ loaded: one }, one));
  return rankedCard(app, {
    key: "requires",
    title: "Loaded files",
    aside: [
      `shares of ${app.amount(requires.total)}${slice.narrowed ? ", in the whole recording" : ""}`,
      segments(links, ways.indexOf(way)),
    ],
    rows,
    name: ({ name, depth }) =>
      set(h("span.place.path", h("bdi", name)), { title: name, "--depth": way === "tree" ? Math.min(depth, 12) : 0 }),
    leadsTo: ({ file }) => toSource(app, file, 0),
    figures: [
      amountFigure(app, "total", (/** @type {(typeof files)[0]} */ row) => (way === "tree" ? row.total : row.self)),
    ],
    whole: requires.total,
    // No file is costlier than the one that loaded it, so the costliest form a tree.
    pick: (all, count) => {
      const costliest = new Set(all.toSorted((a, b) => (way === "tree" ? b.total - a.total : 0)).slice(0, count));
      return all.filter((row) => costliest.has(row));
    },
  });
}
