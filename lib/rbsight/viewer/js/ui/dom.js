/** @import { Child } from "../types.js" */

// Control codes, line separators, and the marks that reorder text.
const UNSAFE = /[\p{Cc}\u2028\u2029\u202A-\u202E\u2066-\u2069]/gu;

/** Text with its invisible characters spelt out. @param {string} text */
export function visible(text) {
  return text.replace(
    UNSAFE,
    (character) =>
      ({ "\n": "\\n", "\t": "\\t", "\r": "\\r" })[character] ??
      `\\u${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}`,
  );
}

/** @param {Element} parent @param {Child[]} children */
function appendAll(parent, children) {
  for (const child of children) {
    if (Array.isArray(child)) appendAll(parent, child);
    else if (child) parent.append(typeof child === "string" ? visible(child) : child);
  }
}

/** @template {Element} T @param {T} parent @param {Child[]} children */
export function fill(parent, ...children) {
  parent.replaceChildren();
  appendAll(parent, children);
  return parent;
}

/**
 * Makes an element from a tag with classes, such as "a.method". Strings only ever become text, never markup.
 * @param {string} selector @param {Child[]} children
 */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  if (classes.length) element.className = classes.join(" ");
  appendAll(element, children);
  return element;
}

/**
 * Sets attributes, CSS variables and listeners; false leaves one out.
 * @template {HTMLElement} T @param {T} element
 * @param {Record<string, string | number | boolean | ((event: any) => unknown)>} attributes
 */
export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, `${value}`);
    else if (value === false) element.removeAttribute(name);
    else element.setAttribute(name, `${value}`);
  }
  return element;
}

/** @param {unknown} error */
export function cannotShow(error) {
  fill(
    document.body,
    h("p.empty", `This profile cannot be shown: the file is damaged, or the browser too old. (${error})`),
  );
  throw error;
}
