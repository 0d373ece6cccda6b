/** @import { Model } from "./model.js" */

/** What was typed into the search box: text in any case, or a /regular expression/. */
export class Search {
  /** @param {Model} model @param {string} query */
  constructor(model, query) {
    const source = /^\/(.+)\/$/.exec(query)?.[1] ?? query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    this.active = query !== "";
    try {
      this.pattern = new RegExp(source, "i");
    } catch {
      this.pattern = null;
    }
    /** 1 for each function whose name or file matches. */
    this.hits = Uint8Array.from(model.functions.name, (name, fn) =>
      Number(this.active && this.admits(name, model.placeOf(fn))),
    );
  }

  /** Whether a row with these texts is to be shown. @param {string[]} texts */
  admits(...texts) {
    return !this.active || texts.some((text) => this.pattern?.test(text));
  }
}
