/** @import { View } from "../types.js" @import { App } from "./app.js" @import { Model } from "../data/model.js" */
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

/** @typedef {{ id: string, title: string, make(app: App): View }} Tab */

/** The views that the profile has data for. @param {Model} model @returns {Tab[]} */
export function tabsFor(model) {
  const { amounts, code, contexts, dispatch, events, files } = model.rows;
  const measured = amounts.some((amount) => model.has(amount));
  const called = measured || model.has("calls");
  /** @type {[wanted: unknown, id: string, title: string, make: Tab["make"]][]} */
  const all = [
    [true, "overview", "Overview", (app) => new Overview(app)],
    [model.sites.length, "sites", "Call sites", sitesView],
    [dispatch?.invalidations.length, "invalidations", "Invalidations", invalidationsView],
    [measured, "flame", "Flame graph", (app) => new FlameView(app)],
    [called, "methods", "Methods", methodsView],
    [contexts.some(({ className }) => className), "classes", "Classes", classesView],
    [model.rows.holders, "holders", "Holders", (app) => new HoldersView(app)],
    [called, "graph", "Call graph", (app) => new CallGraphView(app)],
    [called, "tree", "Call tree", (app) => new CallTreeView(app)],
    [files.some(({ runs }) => runs.length) || code.listings.length, "source", "Source", (app) => new SourceView(app)],
    [model.spans.start.length, "timeline", "Timeline", (app) => new TimelineView(app)],
    [events.length, "events", "Events", eventsView],
    [model.entries.series.length > model.rows.series.length, "latency", "Latency", latencyView],
  ];
  return all.filter(([wanted]) => wanted).map(([, id, title, make]) => ({ id, title, make }));
}
