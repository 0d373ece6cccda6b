/** @import { CodeListing } from "../types.js" @import { App } from "../app/app.js" */
import { callingFrame, hottestLines, lineCosts, reachByFrame } from "../data/lines.js";
import { Latest, sumOf } from "../data/memo.js";
import { sitesOf } from "../data/sites.js";
import { ranking, sumBy } from "../data/tree.js";
import { fill, h, set } from "../ui/dom.js";
import { emptyNote, meter, methodName, segments } from "../ui/parts.js";
import { countText, percent, plural } from "../ui/units.js";
import { listingEntries, listingHeading, listingLines } from "./machine_code.js";
import { SourceMarks } from "./source_marks.js";
import { linesOf } from "./source_text.js";

/**
 * With no `line`, the hottest of the method `fn` or else of the file. `calling` is whether the line stands in for the
 * selected method.
 * @typedef {{ file?: number, line: number, fn: number, calling?: boolean }} Target
 */

const FILES_LISTED = 300;
const LINES_LISTED = 5;
const METHODS_LISTED = 12;

/** One file at a time, with the heat of each line, beside the list of files by their own heat. */
export class SourceView {
  #files = h("nav.files");
  #heading = h(".bar");
  #code = set(h(".code"), { tabindex: 0, "aria-label": "Source" });
  /** @type {Latest<void>} */
  #scrolled = new Latest();
  element = h(".view", h(".split", this.#files, h(".view.file", this.#heading, this.#code)));

  /** @param {App} app */
  constructor(app) {
    this.app = app;
    this.bySite = app.model.rows.dispatch !== null;
  }

  update() {
    const { listings } = this.app.model.rows.code;
    const { fn, state, model, search } = this.app;
    const own = listings.find((listing) => listing.fn === fn);
    const sourceless = own
      ? !model.hasSource(model.functions.file[fn])
      : !model.rows.files.some(({ runs }) => runs.length);
    const listing = own ?? listings.find((one) => search.hits[one.fn]) ?? listings[0];
    if (listing && (state.code === "1" || (sourceless && !state.at && state.code !== "0")))
      this.#showMachineCode(listing, fn >= 0 && !own);
    else this.#showSource();
  }

  /** @param {boolean} machineCode which is being shown */
  #switch(machineCode) {
    const { app } = this;
    const { listings, fault } = app.model.rows.code;
    if (fault) return h("p.hint", `For machine code, ${fault}, and write the report again.`);
    return (
      listings.length > 0 &&
      segments([app.link({ code: 0 }, "Source"), app.link({ code: 1 }, "Machine code")], Number(machineCode))
    );
  }

  /** @param {CodeListing} listing @param {boolean} missing whether the selected method has none */
  #showMachineCode(listing, missing) {
    fill(this.#files, this.#switch(true), listingEntries(this.app, missing ? null : listing));
    if (missing) {
      fill(this.#heading, methodName(this.app, this.app.fn));
      fill(
        this.#code,
        emptyNote("This page has no machine code of this method. --limit 0 keeps all that was sampled."),
      );
      return;
    }
    fill(this.#heading, listingHeading(this.app, listing));
    fill(this.#code, listingLines(this.app, listing));
    this.#scrolled.get([listing, null], () => this.#scrollToCurrent());
  }

  #showSource() {
    const { app } = this;
    const { functions, rows } = app.model;
    const heat = this.#heatByFunction();
    const fileHeat = sumBy(heat, Int32Array.from(functions.file), rows.files.length);
    const matching = new Set(functions.file.filter((_, fn) => app.search.hits[fn]));
    const own = new Set(functions.file.filter((_, fn) => functions.origin[fn] === "app"));
    const files = Array.from(rows.files.keys())
      .filter(
        (file) =>
          app.model.hasSource(file) &&
          (!app.search.active || matching.has(file)) &&
          (!app.slice.withoutGems || own.has(file)),
      )
      .sort((a, b) => fileHeat[b] - fileHeat[a]);
    const whole = this.bySite ? sumOf(heat, (value) => value) : app.slice.whole;
    const target = this.#target(files[0]);
    fill(
      this.#files,
      this.#switch(false),
      this.#lineEntries(target),
      files
        .slice(0, FILES_LISTED)
        .map((file) => this.#fileEntry(file, fileHeat[file], whole, file === target.file ? heat : null)),
      rows.sourcesCut && h("p.hint", "The source of the cheapest library methods is left out; --limit 0 keeps it."),
      files.length > FILES_LISTED &&
        h("p.hint", `Search to reach ${plural(files.length - FILES_LISTED, "more file")}.`),
    );
    if (target.file !== undefined) return this.#showFile(target.file, target);
    fill(this.#heading, app.fn >= 0 && methodName(app, app.fn));
    const lack = "This page has no source of this method, nor of a line that calls it.";
    fill(this.#code, emptyNote(app.fn < 0 ? "No file is left by the search and the filters." : lack));
  }

  /** Those with source that match the search, across all files. */
  #hottestLines() {
    const { slice, model, search } = this.app;
    const all = this.bySite ? [] : hottestLines(slice);
    return all.filter(({ fn, file }) => model.hasSource(file) && (!search.active || search.hits[fn]));
  }

  /** @param {{ file?: number, line: number }} target */
  #lineEntries(target) {
    const { app } = this;
    const links = this.#hottestLines()
      .slice(0, LINES_LISTED)
      .map(({ file, line, total }) => {
        const place = app.model.place(file, line);
        return set(
          app.link(
            { at: `${file}.${line}` },
            h("span.clipped", place.replace(/.*\//, "")),
            h("span", app.share(total)),
          ),
          { class: "hot", title: place, "aria-current": file === target.file && line === target.line },
        );
      });
    return links.length > 0 && [h("h3", "Hottest lines"), links, h("h3", "Files")];
  }

  /** Misses in a sites profile; else the amount on each function's own lines. */
  #heatByFunction() {
    const { slice, model } = this.app;
    if (!this.bySite) return sumBy(reachByFrame(slice), model.frames.fn, model.functionCount);
    const misses = new Float64Array(model.functionCount);
    for (const site of sitesOf(slice)) if (site.judged) misses[site.fn] += site.misses;
    return misses;
  }

  /** @param {number | undefined} hottestFile @returns {Target} */
  #target(hottestFile) {
    const { fn, slice, model, state } = this.app;
    const { functions, frames } = model;
    const [file, line] = (state.at ?? "").split(".").map(parseFloat);
    if (model.hasSource(file)) return { file, line: line ?? NaN, fn: -1 };
    if (fn < 0) return { ...(this.#hottestLines().at(0) ?? { file: hottestFile, line: NaN }), fn: -1 };
    if (model.hasSource(functions.file[fn])) return { file: functions.file[fn], line: NaN, fn };
    const frame = callingFrame(slice, fn);
    return { file: functions.file[frames.fn[frame]], line: frames.line[frame], fn: -1, calling: true };
  }

  /**
   * @param {number} file
   * @param {number} sum
   * @param {number} whole
   * @param {Float64Array | null} heat of its methods, if it is open
   */
  #fileEntry(file, sum, whole, heat) {
    const { app } = this;
    const { functions, rows } = app.model;
    const { path, short } = rows.files[file];
    const cut = short.lastIndexOf("/") + 1;
    const methods = heat
      ? ranking(heat)
          .filter((fn) => functions.file[fn] === file)
          .slice(0, METHODS_LISTED)
      : [];
    return [
      set(
        app.link(
          { at: file },
          h("b", short.slice(cut)),
          h("span", percent(sum, whole)),
          h("span.place", h("bdi", short.slice(0, cut))),
          meter(sum, whole),
        ),
        { class: "entry", title: path, "aria-current": heat !== null },
      ),
      methods.map((fn) =>
        set(app.link({ fn }, methodName(app, fn), h("span", percent(heat?.[fn] ?? 0, whole))), {
          class: "member",
          "aria-current": fn === app.fn,
        }),
      ),
    ];
  }

  /** @param {number} file @param {Target} target */
  #showFile(file, { line, fn, calling }) {
    const { app } = this;
    const { model } = app;
    const text = linesOf(model.rows.files[file]);
    const marks = new SourceMarks(app, file);
    const costs = lineCosts(app.slice, file);
    const figures = this.#figures(costs, marks);
    const numbers = [...new Set([...text.keys(), ...figures.keys()])].sort((a, b) => a - b);
    const hottest = numbers.reduce((most, number) => Math.max(most, figures.get(number)?.heat ?? 0), 0);
    const ownLines = new Set(model.frames.line.filter((_, frame) => model.frames.fn[frame] === fn));
    marks.sites.forEach((sites, number) => sites.some((site) => site.fn === fn) && ownLines.add(number));
    const [best] = [...figures]
      .filter(([number]) => fn < 0 || ownLines.has(number))
      .sort((a, b) => b[1].heat - a[1].heat || b[1].weight - a[1].weight);
    const wanted = Number.isNaN(line) ? (best?.[0] ?? model.functions.line[fn]) : line;

    fill(
      this.#heading,
      h("span.place.path", h("bdi", model.rows.files[file].path)),
      calling
        ? h("span.caveat", `${model.functions.name[app.fn]} has no source here. This line leads to it most.`)
        : h(
            "span.hint",
            this.bySite
              ? "Calls are underlined in the colour of their state."
              : `Heat is a line's own, with the ${app.slice.withoutGems ? "libraries" : "core methods"} that it calls.`,
          ),
    );
    const rows = numbers.map((number, index) => {
      const { cells = ["", "", ""], heat = 0 } = figures.get(number) ?? {};
      const row = set(
        h(
          ".line",
          cells.map((cell) => h("span.number", cell)),
          set(app.link({ at: `${file}.${number}` }, `${number}`), { class: "lineno", tabindex: -1 }),
          h(
            "span.text",
            text.has(number) ? null : h("span.hint", "(no source)"),
            marks.decorate(number, text.get(number) ?? "", costs.get(number)),
          ),
        ),
        { "--heat": heat ? 0.08 + (0.92 * heat) / hottest : 0, "aria-current": number === wanted },
      );
      return [index > 0 && number > numbers[index - 1] + 1 && h(".gap"), row];
    });
    const headings = this.bySite ? ["Misses", "Calls", ""] : ["Self", "Total", ""];
    fill(
      this.#code,
      h(
        ".lines",
        h(
          ".line.head",
          headings.map((heading) => h("span.number", heading)),
        ),
        rows,
      ),
    );
    this.#scrolled.get([file, wanted], () => this.#scrollToCurrent());
  }

  #scrollToCurrent() {
    const row = /** @type {HTMLElement | null} */ (this.#code.querySelector(".line[aria-current]"));
    const { scrollTop, clientHeight } = this.#code;
    const top = row?.offsetTop ?? 0;
    if (top < scrollTop + 40 || top > scrollTop + clientHeight - 40) this.#code.scrollTop = top - clientHeight / 3;
  }

  /**
   * @param {ReturnType<typeof lineCosts>} costs @param {SourceMarks} marks
   * @returns {Map<number, { cells: string[], heat: number, weight: number }>}
   */
  #figures(costs, marks) {
    const { app } = this;
    if (!this.bySite) {
      return new Map(
        Array.from(costs, ([line, { self, total, reach }]) => [
          line,
          { cells: [self ? app.amount(self) : "", app.amount(total), app.share(total)], heat: reach, weight: total },
        ]),
      );
    }
    return new Map(
      Array.from(marks.sites, ([line, sites]) => {
        const misses = sumOf(sites, (site) => site.misses);
        const calls = sumOf(sites, (site) => site.calls);
        const heat = sumOf(sites, (site) => (site.judged && site.misses > 1 ? site.misses : 0));
        return [line, { cells: [misses ? countText(misses) : "", countText(calls), ""], heat, weight: calls }];
      }),
    );
  }
}
