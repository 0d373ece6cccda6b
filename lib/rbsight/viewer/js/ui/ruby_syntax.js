/** @import { Child } from "../types.js" */
import { h } from "./dom.js";

const KEYWORDS = "alias and begin break case class def defined\\? do else elsif end ensure false for if in module next nil " +
  "not or redo rescue retry return self super then true undef unless until when while yield";

// A line at a time, since a profile holds only excerpts. What spans lines, such as a heredoc, is left plain.
const TOKEN = new RegExp([
  /(?<comment>(?<!\S)#(?!\{).*)/.source,
  /(?<string>"(?:\\.|#\{[^{}]*\}|[^"\\])*"|'(?:\\.|[^'\\])*')/.source,
  /(?<symbol>(?<![:\w]):[a-zA-Z_]\w*[?!=]?|\b[a-z_]\w*:(?=\s)|\b\d[\w.]*\b)/.source,
  `(?<keyword>(?<![.@$\\w])(?:${KEYWORDS.replaceAll(" ", "|")})(?![\\w?!]))`,
  /(?<constant>\b[A-Z]\w*|@@?\w+)/.source,
  /\w+/.source,
].join("|"), "g");
const LONGEST_COLOURED = 400;

/**
 * `marks` are stretches to wrap in place of colouring them, in order. Those inside a comment or a string are not code.
 * @param {string} text @param {{ from: number, to: number, wrap(content: Child): HTMLElement }[]} marks
 * @returns {Child[]}
 */
export function coloured(text, marks = []) {
  if (text.length > LONGEST_COLOURED) return [text];
  const tokens = Array.from(text.matchAll(TOKEN)).flatMap(({ 0: token, index, groups }) => {
    const kind = Object.keys(groups ?? {}).find((name) => groups?.[name]);
    return kind ? [{ from: index, to: index + token.length, wrap: (/** @type {Child} */ content) => h(`span.${kind}`, content) }] : [];
  });
  const parts = [];
  let reached = 0;
  for (const { from, to, wrap } of [...marks, ...tokens].sort((a, b) => a.from - b.from)) {
    if (from < reached) continue;
    parts.push(text.slice(reached, from), wrap(text.slice(from, to)));
    reached = to;
  }
  return [...parts, text.slice(reached)];
}
