/** @import { Rows } from "../types.js" */

/** @param {string} id */
export async function inflate(id) {
  const element = /** @type {HTMLElement} */ (document.getElementById(id));
  const text = atob(element.textContent ?? "");
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  element.remove();
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/**
 * Each number is in base 128, high digits first, with the top bit set on all but the last.
 * @param {Uint8Array} bytes @param {Record<string, number>} sizes
 */
export function readColumns(bytes, sizes) {
  /** @type {Map<string, Float64Array>} */
  const columns = new Map();
  let at = 0;
  for (const [name, size] of Object.entries(sizes)) {
    const column = new Float64Array(size);
    for (let row = 0; row < size; row++) {
      let value = 0;
      while (bytes[at] > 127) value = (value + (bytes[at++] & 127)) * 128;
      column[row] = value + bytes[at++];
    }
    columns.set(name, column);
  }
  return columns;
}

/**
 * Rebuilds a column from the signed steps between its values, or between each value and the end of the one before.
 * @param {Float64Array} steps @param {Float64Array} [lengths]
 */
export function fromSteps(steps, lengths) {
  let reached = -1;
  for (let row = 0; row < steps.length; row++) {
    const step = steps[row];
    steps[row] = reached += step % 2 ? -(step + 1) / 2 : step / 2;
    if (lengths) reached += lengths[row];
  }
  return steps;
}

export async function unpack() {
  const [json, bytes] = await Promise.all([inflate("rows"), inflate("columns")]);
  /** @type {Rows} */
  const rows = JSON.parse(new TextDecoder().decode(json));
  return { rows, columns: readColumns(bytes, rows.columns) };
}
