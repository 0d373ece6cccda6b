/** @import { Child } from "../types.js" */
import { h } from "./dom.js";

const KEYWORDS =
  "alias and begin break case class def defined\\? do else elsif end ensure false for if in module next nil " +
  "not or redo rescue retry return self super then true undef unless until when while yield";

// A line at a time, since a profile holds only excerpts. What spans lines, such as a heredoc, is left plain.
const TOKEN = new RegExp(
  [
    /(?<comment>(?<!\S)#(?!\{).*)/.source,
    /(?<string>"(?:\\.|#\{[^{}]*\}|[^"\\])*"|'(?:\\.|[^'\\])*')/.source,
    /(?<symbol>(?<![:\w]):[a-zA-Z_]\w*[?!=]?|\b[a-z_]\w*:(?=\s)|\b\d[\w.]*\b)/.source,
    `(?<keyword>(?<![.@$\\w])(?:${KEYWORDS.replaceAll(" ", "|")})(?![\\w?!]))`,
    /(?<constant>\b[A-Z]\w*|@@?\w+)/.source,
    /\w+/.source,
  ].join("|"),
  "g",
);
const LONGEST_COLOURED = 400;

/** @typedef {{ from: number, to: number, wrap(content: Child): HTMLElement }} Stretch */

/** @param {string} text */
function tokensOf(text) {
  return Array.from(text.length > LONGEST_COLOURED ? [] : text.matchAll(TOKEN)).flatMap(
    ({ 0: token, index, groups }) => {
      const kind = Object.keys(groups ?? {}).find((name) => groups?.[name]);
      return kind ? [{ kind, from: index, to: index + token.length }] : [];
    },
  );
}

/** The line with its comments and strings blanked out, though not the code inside those. @param {string} text */
export function codeOnly(text) {
  return tokensOf(text).reduce((code, { kind, from, to }) => {
    if (kind !== "comment" && kind !== "string") return code;
    const blank = text
      .slice(from, to)
      .replace(/#\{[^{}]*\}|./gs, (part) => (part.length > 1 && kind === "string" ? part : " ".repeat(part.length)));
    return code.slice(0, from) + blank + code.slice(to);
  }, text);
}

/**
 * Where stretches overlap, the first wins.
 * @param {string} text
 * @param {number} start
 * @param {number} end
 * @param {Stretch[]} stretches
 */
function wrapped(text, start, end, stretches) {
  /** @type {Child[]} */
  const parts = [];
  let reached = start;
  for (const { from, to, wrap } of stretches) {
    if (from < reached || to > end) continue;
    parts.push(text.slice(reached, from), wrap(text.slice(from, to)));
    reached = to;
  }
  return [...parts, text.slice(reached, end)];
}

/** @param {string} text @param {Stretch[]} marks to wrap in place of colouring them, in order */
export function coloured(text, marks = []) {
  const tokens = tokensOf(text).map(({ kind, from, to }) => ({
    from,
    to,
    wrap: () => h(`span.${kind}`, wrapped(text, from, to, marks)),
  }));
  return wrapped(
    text,
    0,
    text.length,
    [...tokens, ...marks].sort((a, b) => a.from - b.from),
  );
}
