/** @import { Child } from "../types.js" @import { App } from "../app/app.js" */
import { h, set } from "./dom.js";
import { percent } from "./units.js";

/** @type {Record<string, string>} */
export const ORIGIN_NAMES = {
  app: "App",
  gem: "Gems and stdlib",
  core: "Ruby core",
  native: "Native",
  jit: "JIT code",
  gc: "GC",
  vm: "VM",
};

/** @param {string} colour the name of one in theme.css */
export const dot = (colour) => set(h("i.dot"), { "--colour": `var(--${colour})` });

/** The namespace is dimmed, and is the first to be cut where room is short. @param {string} name */
export function nameParts(name) {
  const [, owner, own] = /^(.+::)(.+)$/s.exec(name) ?? [name, "", name];
  return [owner && h("span.owner", owner), h("span.own", own)];
}

/** Without the folders of absolute paths, which would fill the room. @param {string} command */
export const shortCommand = (command) => command.replace(/(?<=^|\s)\/\S*\/(?=[^\s/])/g, "");

/** @param {App} app @param {number} fn */
export function methodName({ model }, fn) {
  const name = model.functions.name[fn];
  const label = h("span.method", dot(model.functions.origin[fn]), nameParts(model.labelOf(fn)));
  return set(label, { title: [name, model.placeOf(fn)].join("\n").trim() });
}

/** @param {App} app @param {number} fn */
export const methodLink = (app, fn) => app.link({ view: "graph", fn, path: null }, methodName(app, fn));

/** A link to the line, if the profile has the source. @param {App} app @param {number} file @param {number} line */
export function placeLink(app, file, line) {
  const place = set(h("span.place", h("bdi", app.model.place(file, line))), {
    title: app.model.rows.files[file]?.path ?? false,
  });
  return app.model.hasSource(file) ? app.link({ view: "source", at: `${file}.${line}` }, place) : place;
}

/** @param {App} app @param {number} fn */
export function placeOfMethod(app, fn) {
  const { file, line, library } = app.model.functions;
  return file[fn] < 0 ? h("span.place", h("bdi", library[fn])) : placeLink(app, file[fn], line[fn]);
}

/** @param {number} part @param {number} whole */
export const meter = (part, whole, colour = "meter") =>
  set(h("span.meter"), { "--share": whole ? Math.min(part / whole, 1) : 0, "--colour": `var(--${colour})` });

/** A percentage beside its bar. @param {number} part @param {number} whole */
export const shareCell = (part, whole) =>
  h("span.share", h("span", part ? percent(part, whole) : "–"), meter(part, whole));

/** @param {Child} label @param {Child} value @param {Child} [aside] */
export const figure = (label, value, aside) =>
  h(".figure", h("small", label), h("b", value), aside && h("span", aside));

/** @param {Child} title @param {Child} aside @param {Child[]} content */
export const card = (title, aside, ...content) =>
  h("section.card", h("header", h("h2", title), h("span", aside)), content);

/** @param {Child} label @param {() => unknown} onclick @param {string} title */
export const button = (label, onclick, title) => set(h("button", label), { type: "button", onclick, title });

/** A choice between a few values of one key of the state. @param {HTMLElement[]} links @param {number} chosen */
export const segments = (links, chosen) =>
  h(
    ".segments",
    links.map((link, index) => set(link, { "aria-current": index === chosen })),
  );

/** @param {[colour: string, name: Child][]} entries */
export const legend = (entries) =>
  h(
    ".legend",
    entries.map(([colour, name]) => h("span", dot(colour), name)),
  );

/** @param {Child[]} content */
export const emptyNote = (...content) => h("p.empty", content);
