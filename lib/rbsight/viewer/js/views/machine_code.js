/** @import { CodeListing } from "../types.js" @import { App } from "../app/app.js" */
import { h, set } from "../ui/dom.js";
import { meter, methodName, placeOfMethod } from "../ui/parts.js";
import { coloured } from "../ui/ruby_syntax.js";
import { percent } from "../ui/units.js";
import { linesOf } from "./source_text.js";

/** Instructions are not kept by thread or by time, so their shares are of the whole recording. @param {App} app */
const recorded = ({ model }) => model.metric("time")?.reduce((sum, time) => sum + time, 0) ?? 0;

/** The functions that have machine code, for the list beside it. @param {App} app @param {CodeListing | null} open */
export function listingEntries(app, open) {
  const whole = recorded(app);
  const { functions, rows } = app.model;
  return rows.code.listings
    .filter(({ fn }) => !app.search.active || app.search.hits[fn] || fn === open?.fn)
    .map(({ fn, amount }) => {
      const kind = functions.origin[fn] === "native" ? functions.library[fn] : "JIT code";
      const link = app.link(
        { fn, code: 1 },
        methodName(app, fn),
        h("span", percent(amount, whole)),
        h("span.place", h("bdi", kind)),
        meter(amount, whole),
      );
      return set(link, { class: "entry", "aria-current": fn === open?.fn });
    });
}

/** @param {App} app @param {CodeListing} listing */
export function listingHeading(app, { fn }) {
  const unfiltered = app.slice.kept.includes(false) || app.slice.narrowed;
  return [
    methodName(app, fn),
    placeOfMethod(app, fn),
    h("span.hint", "A sample lands after the instruction that took the time."),
    unfiltered && h("span.caveat", "Of the whole recording"),
  ];
}

/** Instructions under the lines that they came from. @param {App} app @param {CodeListing} listing */
export function listingLines(app, { fn, stretches }) {
  const { functions, rows } = app.model;
  const source = linesOf(rows.files[functions.file[fn]]);
  const whole = recorded(app);
  const hottest = stretches.flat().reduce((most, [, , amount]) => Math.max(most, amount), 0);
  let lineShown = 0;
  /** @param {number} line */
  const sourceRow = (line) => {
    const text = source.get((lineShown = line))?.trim() ?? "";
    return h(
      ".line.origin",
      h("span.number"),
      h("span.number"),
      h("span.lineno", `line ${line}`),
      h("span.text", h("code", functions.origin[fn] === "native" ? text : coloured(text))),
    );
  };
  const body = stretches.map((stretch, index) => [
    index > 0 && h(".gap"),
    stretch.map(([address, text, amount, line, mark]) => [
      line !== null && line !== lineShown && sourceRow(line),
      set(
        h(
          ".line",
          h("span.number", amount > 0 && app.amount(amount)),
          h("span.number", amount > 0 && percent(amount, whole)),
          h("span.lineno", address),
          h("span.text", h("code", text), mark && h("span.chip", mark)),
        ),
        { "--heat": amount ? 0.08 + (0.92 * amount) / hottest : 0, "aria-current": amount === hottest },
      ),
    ]),
  ]);
  return h(
    ".lines.instructions",
    h(".line.head", h("span.number", "Self"), h("span"), h("span.number", "Address")),
    body,
  );
}
