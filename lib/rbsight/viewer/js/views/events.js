/** @import { App } from "../app/app.js" */
import { eventsOf } from "../data/events.js";
import { grouped, sumOf } from "../data/memo.js";
import { h } from "../ui/dom.js";
import { figure, placeLink } from "../ui/parts.js";
import { SortedTable } from "../ui/sorted_table.js";
import { countText, durationText } from "../ui/units.js";

/** Only so many events keep the time at which they happened. @param {App} app */
const someUntimed = ({ model }) => model.rows.events.some(({ times, spans }) => spans.length < times * 2);

/** The end of a template's path says the most, and the start of a query. @param {string} name */
const eventName = (name) => (name.startsWith("/") ? h("span.place.path", h("bdi", name)) : h("code.clipped", name));

/** Queries, templates and the like, by the line that called for them. @param {App} app */
export function eventsView(app) {
  const { model } = app;
  return new SortedTable(app, {
    key: "events",
    noun: "events",
    searchesRows: true,
    sort: "time",
    columns: () => [
      {
        key: "time",
        title: "Time",
        value: (event) => event.durationNs,
        cell: (event) => durationText(event.durationNs),
      },
      { key: "count", title: "Count", value: (event) => event.times, cell: (event) => countText(event.times) },
      {
        key: "mean",
        title: "Mean",
        value: (event) => event.durationNs / event.times,
        cell: (event) => durationText(Math.floor(event.durationNs / event.times)),
      },
      {
        key: "kind",
        title: "Kind",
        width: "104px",
        value: (event) => event.kind,
        cell: (event) => h("span.badge", event.kind),
      },
      {
        key: "name",
        title: "Name",
        width: "minmax(200px, 3fr)",
        value: (event) => event.name,
        cell: ({ name, looped }) => [looped && h("span.badge.alert", "N+1"), eventName(name)],
      },
      {
        key: "file",
        title: "Called from",
        width: "minmax(160px, 2fr)",
        value: ({ file, line }) => model.place(file, line),
        cell: ({ file, line }) => placeLink(app, file, line),
      },
    ],
    rows: () =>
      eventsOf(app.slice).filter(({ kind, name, file, line }) =>
        app.search.admits(kind, name, model.place(file, line)),
      ),
    isSelected: ({ id }) => `${id}` === app.state.event,
    select: ({ id }) => ({ event: id }),
    open: ({ file, line }) => (model.hasSource(file) ? { view: "source", at: `${file}.${line}` } : {}),
    caption: (rows) => [
      Array.from(
        grouped(rows, ({ kind }) => kind),
        ([kind, all]) => h("span", h("b", `${countText(sumOf(all, ({ times }) => times))} ${kind}`)),
      ),
      h("span.hint", "An event's time includes the events inside it."),
      app.slice.byActivity && h("span.caveat", "Events are kept by thread and label only."),
      app.slice.range &&
        someUntimed(app) &&
        h("span.caveat", "Not every event's start was kept, so a range counts too few."),
    ],
    detail: (event) => [
      h("h2", event.kind),
      placeLink(app, event.file, event.line),
      h("code.block", event.name),
      h(".figures", figure("Time", durationText(event.durationNs)), figure("Count", countText(event.times))),
      event.looped &&
        h("p", `A likely N+1 query: it runs about ${countText(event.repeats)} times in one request or job.`),
    ],
  });
}
