// The only script that a page holds as text. The rest is a quarter of the size when compressed.
import { inflate } from "./data/unpack.js";
import { cannotShow } from "./ui/dom.js";

inflate("program").then((bytes) => {
  const script = document.createElement("script");
  script.textContent = new TextDecoder().decode(bytes);
  document.body.append(script);
}, cannotShow);
