/** @import { Model } from "../data/model.js" */
import { Memo } from "../data/memo.js";
import { visible } from "./dom.js";

export const BOX_HEIGHT = 20;
/** The opacity of what a search does not match. */
export const FADED = 0.28;
const LABEL_PADDING = 5;
const NARROWEST_LABEL = 26;

/** A number from -1 to 1 that is always the same for a text. @param {string} text */
function scatter(text) {
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return ((hash >>> 8) % 201) / 100 - 1;
}

/** Draws on a canvas in CSS pixels and the theme's colours. Making one clears the canvas. */
export class Painter {
  #memo = new Memo();
  #style;
  /** The opacity of boxes. Their names stay readable. */
  strength = 1;

  /** @param {HTMLCanvasElement} canvas @param {number} width @param {number} height */
  constructor(canvas, width, height) {
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    canvas.style.width = `${width}px`;
    canvas.style.height = `${height}px`;
    this.#style = getComputedStyle(document.body);
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.context.scale(devicePixelRatio, devicePixelRatio);
    this.context.font = `11.5px ${this.#style.fontFamily}`;
    this.context.textBaseline = "middle";
  }

  /** @param {string} name a variable of theme.css */
  colour(name) {
    return this.#memo.get(name, () => this.#style.getPropertyValue(`--${name}`).trim());
  }

  /** Each gem has a hue of its own, and neighbours differ a little. @param {Model} model @param {number} fn */
  colourOf({ functions, rows }, fn) {
    return this.#memo.get(`${fn}`, () => {
      const origin = functions.origin[fn];
      const [hue, saturation, lightness] = this.colour(`${origin}-box`).split(" ").map(parseFloat);
      const library = origin === "gem" ? (rows.files[functions.file[fn]]?.short.split(/[/.]/)[0] ?? "") : null;
      const own = scatter(functions.name[fn]);
      const turn = library === null ? own * 5 : scatter(library) * 13;
      return `hsl(${hue + turn} ${saturation}% ${lightness + own * 3}%)`;
    });
  }

  /** @param {string} colour @param {number} x @param {number} y @param {number} width @param {number} height */
  rectangle(colour, x, y, width, height) {
    this.context.fillStyle = colour;
    this.context.fillRect(x, y, width, height);
  }

  /** @param {string} text @param {number} x @param {number} y */
  text(text, x, y, colour = "muted") {
    this.context.fillStyle = this.colour(colour);
    this.context.fillText(text, x, y);
  }

  /**
   * A box with as much of its name as fits, and `detail` at its right end where there is room to spare.
   * @param {string} colour @param {number} x @param {number} y @param {number} width @param {string} name
   * @param {() => string} [detail]
   */
  box(colour, x, y, width, name, detail) {
    const { context } = this;
    const drawn = width > 3 ? width - 1 : width * 0.8;
    context.globalAlpha = this.strength;
    context.fillStyle = colour;
    if (width < NARROWEST_LABEL) context.fillRect(x, y, drawn, BOX_HEIGHT - 1);
    else {
      context.beginPath();
      context.roundRect(x, y, drawn, BOX_HEIGHT - 1, 2.5);
      context.fill();
    }
    context.globalAlpha = 1;
    if (width < NARROWEST_LABEL) return;

    const room = drawn - LABEL_PADDING * 2;
    const label = this.#fit(visible(name), room);
    const middle = y + BOX_HEIGHT / 2;
    this.text(label, x + LABEL_PADDING, middle, "box-text");
    const extra = width > 160 && detail?.();
    if (extra && this.#widthOf(label) + this.#widthOf(extra) + 24 < room) {
      this.text(extra, x + LABEL_PADDING + room - this.#widthOf(extra), middle, "box-detail");
    }
  }

  /** Makes a box look like a pile of several. @param {number} x @param {number} y @param {number} width */
  pleats(x, y, width) {
    for (const offset of [1.5, BOX_HEIGHT - 3.5]) this.rectangle(this.colour("surface"), x, y + offset, width, 1);
  }

  /** @param {number} x @param {number} y @param {number} width */
  outline(x, y, width, colour = "text") {
    this.context.strokeStyle = this.colour(colour);
    this.context.lineWidth = 1.5;
    this.context.beginPath();
    this.context.roundRect(x + 0.75, y + 0.75, Math.max(width - 2.5, 0.5), BOX_HEIGHT - 2.5, 2);
    this.context.stroke();
  }

  /** @param {string} text */
  #widthOf(text) {
    return this.context.measureText(text).width;
  }

  /**
   * The end of a name says the most, so modules go first, and then the class.
   * @param {string} name
   * @param {number} room
   */
  #fit(name, room) {
    const shorter = name.replace(/(?:\w+::)+/, "");
    const shortest = shorter.replace(/^(?:block in )?[A-Z]\w*(?=[#.])/, (start) => (start.includes(" ") ? "{}" : ""));
    const whole = [name, shorter, shortest].find((text) => this.#widthOf(text) <= room);
    if (whole !== undefined) return whole;
    let kept = [...shortest].slice(0, Math.floor(room / 4.5));
    while (kept.length && this.#widthOf(`${kept.join("")}…`) > room)
      kept = kept.slice(0, Math.floor(kept.length * 0.9));
    return kept.length > 2 ? `${kept.join("")}…` : "";
  }
}

export const newCanvas = () => document.createElement("canvas");
