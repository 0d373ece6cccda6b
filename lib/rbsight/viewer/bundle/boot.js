// Made by `bin/rake viewer:bundle`.
"use strict";
(() => {
  // lib/rbsight/viewer/js/data/unpack.js
  async function inflate(id) {
    const element = (
      /** @type {HTMLElement} */
      document.getElementById(id)
    );
    const text = atob(element.textContent ?? "");
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    element.remove();
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    return new Uint8Array(await new Response(stream).arrayBuffer());
  }

  // lib/rbsight/viewer/js/ui/dom.js
  var UNSAFE = /[\p{Cc}\u2028\u2029\u202A-\u202E\u2066-\u2069]/gu;
  function visible(text) {
    return text.replace(
      UNSAFE,
      (character) => ({ "\n": "\\n", "	": "\\t", "\r": "\\r" })[character] ?? `\\u${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}`
    );
  }
  function appendAll(parent, children) {
    for (const child of children) {
      if (Array.isArray(child)) appendAll(parent, child);
      else if (child) parent.append(typeof child === "string" ? visible(child) : child);
    }
  }
  function fill(parent, ...children) {
    parent.replaceChildren();
    appendAll(parent, children);
    return parent;
  }
  function h(selector, ...children) {
    const [tag, ...classes] = selector.split(".");
    const element = document.createElement(tag || "div");
    if (classes.length) element.className = classes.join(" ");
    appendAll(element, children);
    return element;
  }
  function cannotShow(error) {
    fill(
      document.body,
      h("p.empty", `This profile cannot be shown: the file is damaged, or the browser too old. (${error})`)
    );
    throw error;
  }

  // lib/rbsight/viewer/js/boot.js
  inflate("program").then((bytes) => {
    const script = document.createElement("script");
    script.textContent = new TextDecoder().decode(bytes);
    document.body.append(script);
  }, cannotShow);
})();
