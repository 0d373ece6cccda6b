/**
 * @import { App } from "../app/app.js"
 * @import { Invalidation, Site } from "../data/sites.js"
 * @import { Column } from "../ui/table.js"
 */
import { grouped, sumOf } from "../data/memo.js";
import { estimateOf, invalidationsOf, sitesOf } from "../data/sites.js";
import { h } from "../ui/dom.js";
import { dot, figure, legend, meter, methodName, placeLink } from "../ui/parts.js";
import { SortedTable } from "../ui/sorted_table.js";
import { countText, percent, plural, spaced } from "../ui/units.js";
import { sourceLine } from "./source_text.js";

export const SITE_STATES = ["monomorphic", "polymorphic", "megamorphic", "uncalled", "not_observable"];

/** Rounded down, so that a few misses never read as 100%. @param {Site[]} sites */
export function hitRate(sites) {
  const calls = sumOf(sites, (site) => site.calls);
  const hits = calls - sumOf(sites, (site) => site.misses);
  return calls ? `${(Math.floor((hits * 10000) / calls) / 100).toFixed(2)}%` : "–";
}

/** Calls from C are not sites of their own. @param {Site[]} sites @returns {[state: string, count: number][]} */
export function sitesByState(sites) {
  const groups = grouped(
    sites.filter(({ via }) => !via),
    ({ state }) => state,
  );
  return SITE_STATES.flatMap((state) => (groups.has(state) ? [[state, groups.get(state)?.length ?? 0]] : []));
}

/** @param {App} app @param {Site} site */
export const classCount = ({ model }, { classes }) =>
  `${classes}${classes > (model.rows.dispatch?.ways ?? classes) ? "+" : ""}`;

/** @param {App} app @param {{ file: number, line: number }} place */
const toSource = ({ model }, { file, line }) =>
  model.hasSource(file) ? { view: "source", at: `${file}.${line}` } : {};

/** @param {App} app @returns {Column<{ file: number, line: number }>} */
const placeColumn = (app) => ({
  key: "file",
  title: "Location",
  width: "minmax(140px, 2fr)",
  value: ({ file, line }) => app.model.place(file, line),
  cell: ({ file, line }) => placeLink(app, file, line),
});

/** @param {App} app @param {Site} site */
function siteDetail(app, site) {
  return [
    h("h2", site.name),
    h("span.hint", `Kind: ${site.kind}`),
    methodName(app, site.fn),
    placeLink(app, site.file, site.line),
    sourceLine(app, site.file, site.line),
    h(
      ".figures",
      figure("Calls", countText(site.calls)),
      figure("Misses", countText(site.misses)),
      site.judged && figure("Hit rate", hitRate([site])),
    ),
    site.via && h("p.hint", `Called from C, by ${site.via}, through no inline cache.`),
    site.kind === "operator" &&
      site.misses > 0 &&
      h("p.hint", "An operator may miss only because it is being recorded."),
    site.receivers.length > 0 && h("h3", "Receivers"),
    site.receivers.map(([name, singleton, target, calls]) =>
      h(
        ".receiver",
        h("b", singleton ? `singletons of ${name}` : name),
        h("span", `${countText(calls)} · ${percent(calls, site.calls)}`),
        h("span.place", `→ ${target}`),
        meter(calls, site.calls),
      ),
    ),
  ];
}

/** @param {App} app */
export function sitesView(app) {
  /** @param {Site} site */
  const matches = ({ fn, name, kind, state, cause, receivers, file, line }) =>
    app.search.hits[fn] ||
    app.search.admits(
      name,
      kind,
      spaced(state),
      cause,
      app.model.place(file, line),
      ...receivers.flatMap(([owner, , target]) => [owner, target]),
    );
  return new SortedTable(app, {
    key: "sites",
    noun: "call sites",
    searchesRows: true,
    sort: "misses",
    /** @returns {Column<Site>[]} */
    columns: () => [
      {
        key: "misses",
        title: "Misses",
        hint: "Those of operators and of calls from C come last, and are not in the hit rate",
        value: ({ misses, judged }) => (judged ? misses : misses / (misses + 1)),
        cell: ({ misses, judged }) => (misses ? h(judged ? "span" : "span.hint", countText(misses)) : "–"),
      },
      {
        key: "calls",
        title: "Calls",
        value: (site) => site.calls,
        cell: (site) => (site.calls ? countText(site.calls) : "–"),
      },
      {
        key: "classes",
        title: "Classes",
        value: (site) => site.classes,
        cell: (site) => (site.calls ? classCount(app, site) : "–"),
      },
      {
        key: "state",
        title: "State",
        width: "140px",
        value: (site) => site.state,
        cell: ({ state }) => [dot(state), spaced(state)],
      },
      { key: "cause", title: "Cause", width: "124px", value: (site) => site.cause, cell: (site) => site.cause },
      {
        key: "name",
        title: "Call",
        width: "minmax(140px, 2fr)",
        value: (site) => site.name,
        cell: ({ name, via, kind }) => [
          h("code.clipped", name),
          (via || kind === "operator") && h("span.badge", via ? "from C" : kind),
        ],
      },
      placeColumn(app),
    ],
    rows: () =>
      sitesOf(app.slice)
        .filter(matches)
        .sort((a, b) => b.calls - a.calls),
    isSelected: ({ id }) => `${id}` === app.state.site,
    select: ({ id, fn }) => ({ site: id, fn }),
    open: (site) => toSource(app, site),
    caption: (sites) => [
      h("b", plural(sites.filter(({ via }) => !via).length, "site")),
      h("span", `${hitRate(sites.filter(({ judged }) => judged))} hit rate`),
      legend(sitesByState(sites).map(([state, count]) => [state, `${countText(count)} ${spaced(state)}`])),
    ],
    detail: (site) => siteDetail(app, site),
  });
}

/** @param {App} app */
export function invalidationsView(app) {
  const { model } = app;
  return new SortedTable(app, {
    key: "invalidations",
    noun: "invalidations",
    searchesRows: true,
    sort: "count",
    /** @returns {Column<Invalidation>[]} */
    columns: () => [
      { key: "count", title: "Count", value: (row) => row.times, cell: (row) => countText(row.times) },
      { key: "cause", title: "Cause", width: "160px", value: (row) => row.cause, cell: (row) => spaced(row.cause) },
      {
        key: "name",
        title: "What it hit",
        width: "minmax(160px, 2fr)",
        value: (row) => row.names[0][0],
        cell: (row) => h("code.clipped", row.names.map(([name]) => name).join(", ")),
      },
      placeColumn(app),
    ],
    rows: () =>
      invalidationsOf(app.slice).filter((row) =>
        app.search.admits(spaced(row.cause), model.place(row.file, row.line), ...row.names.map(([name]) => name)),
      ),
    isSelected: ({ id }) => `${id}` === app.state.invalidation,
    select: ({ id }) => ({ invalidation: id }),
    open: (row) => toSource(app, row),
    caption: (rows) => [
      h(
        "b",
        `${plural(
          sumOf(rows, ({ times }) => times),
          "invalidation",
        )} while running`,
      ),
      h("span.hint", `${plural(estimateOf(app.slice)?.atBoot ?? 0, "one-off definition")} at boot left out.`),
    ],
    detail: (row) => [
      h("h2", spaced(row.cause)),
      placeLink(app, row.file, row.line),
      sourceLine(app, row.file, row.line),
      h("h3", app.slice.narrowed ? "What it hit, in the whole recording" : "What it hit"),
      row.names.map(([name, times]) => h(".receiver", h("code", name), h("span", countText(times)))),
      row.nameCount > row.names.length && h("p.hint", `and ${countText(row.nameCount - row.names.length)} more`),
      h("h3", "Commonest stack"),
      row.stack.map(([fn, line]) =>
        h(
          ".frame",
          app.link({ view: "graph", fn }, methodName(app, fn)),
          placeLink(app, model.functions.file[fn], line),
        ),
      ),
    ],
  });
}
