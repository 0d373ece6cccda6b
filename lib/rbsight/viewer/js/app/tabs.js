/** @import { View } from "../types.js" @import { App } from "./app.js" @import { Model } from "../data/model.js" */
import { sumOf } from "../data/memo.js";
import { CallGraphView } from "../views/call_graph.js";
import { CallTreeView } from "../views/call_tree.js";
import { classesView } from "../views/classes.js";
import { eventsView } from "../views/events.js";
import { FlameView } from "../views/flame.js";
import { latencyView } from "../views/latency.js";
import { HoldersView } from "../views/holders.js";
import { methodsView } from "../views/methods.js";
import { Overview } from "../views/overview.js";
import { invalidationsView, sitesView } from "../views/sites.js";
import { SourceView } from "../views/source.js";
import { TimelineView } from "../views/timeline.js";

/**
 * @typedef {{ id: string, title: string, make(app: App): View }} Page
 * @typedef {{ title: string, pages: Page[] }} Tab
 * @typedef {[wanted: unknown, id: string, title: string, make: Page["make"]]} Offer
 */

/** @type {Record<string, string | undefined>} */
const WORK_TITLES = { route: "Requests", job: "Jobs", test: "Tests" };

/** The views that the profile can fill, by subject. @param {Model} model @returns {Tab[]} */
export function tabsFor(model) {
  const { amounts, code, contexts, dispatch, events, files, holders, series } = model.rows;
  const measured = amounts.some((amount) => model.has(amount));
  const called = measured || model.has("calls");
  const timed = series.filter(({ listed }) => listed);
  const repeated = timed.some(
    (_, id) => sumOf(model.entries.bySeries.get(id) ?? [], (row) => model.entries.times[row]) > 1,
  );
  const sourced = files.some(({ runs }) => runs.length) || code.listings.length;
  /** @type {[title: string, ...Offer[]][]} */
  const all = [
    ["", [true, "overview", "Overview", (app) => new Overview(app)]],
    [
      "Call sites",
      [model.sites.length, "sites", "Call sites", sitesView],
      [dispatch?.all.invalidations.length, "invalidations", "Invalidations", invalidationsView],
    ],
    ["", [measured, "flame", "Flame graph", (app) => new FlameView(app)]],
    [
      "Methods",
      [called, "methods", "Table", methodsView],
      [called, "graph", "Call graph", (app) => new CallGraphView(app)],
      [called, "tree", "Call tree", (app) => new CallTreeView(app)],
    ],
    [
      "Objects",
      [contexts.some(({ className }) => className), "classes", "Classes", classesView],
      [holders, "holders", "Holders", (app) => new HoldersView(app)],
    ],
    ["", [sourced, "source", "Source", (app) => new SourceView(app)]],
    ["", [model.spans.start.length, "timeline", "Timeline", (app) => new TimelineView(app)]],
    [
      timed.map(({ key }) => WORK_TITLES[key]).find(Boolean) ?? "Labels",
      [repeated, "latency", "Latency", latencyView],
      [events.length, "events", "Events", eventsView],
    ],
  ];
  return all.flatMap(([subject, ...offers]) => {
    const pages = offers.filter(([wanted]) => wanted).map(([, id, title, make]) => ({ id, title, make }));
    return pages.length ? [{ title: pages.length > 1 ? subject : pages[0].title, pages }] : [];
  });
}
