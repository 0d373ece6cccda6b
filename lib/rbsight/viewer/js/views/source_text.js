/** @import { SourceFile } from "../types.js" @import { App } from "../app/app.js" */
import { h } from "../ui/dom.js";
import { coloured } from "../ui/ruby_syntax.js";

/** The lines that the profile holds, by number. @param {SourceFile | undefined} file */
export function linesOf(file) {
  return new Map(
    file?.runs.flatMap(([first, text]) =>
      text
        .replaceAll("\t", "  ")
        .split("\n")
        .map((line, index) => /** @type {const} */ ([first + index, line])),
    ),
  );
}

/** One line on its own, if the profile holds it. @param {App} app @param {number} file @param {number} line */
export function sourceLine({ model }, file, line) {
  const text = linesOf(model.rows.files[file]).get(line)?.trim();
  return text && h("code.block", coloured(text));
}
