import { App } from "./app/app.js";
import { Shell } from "./app/shell.js";
import { Model } from "./data/model.js";
import { unpack } from "./data/unpack.js";
import { fill } from "./ui/dom.js";
import { emptyNote } from "./ui/parts.js";

const page = /** @type {HTMLElement} */ (document.getElementById("app"));

unpack()
  .then(({ rows, columns }) => {
    const app = new App(new Model(rows, columns));
    const shell = new Shell(app, page);
    app.start(() => shell.update());
  })
  .catch((error) => {
    fill(page, emptyNote(`This profile cannot be shown: the file is damaged, or the browser is too old. (${error})`));
    throw error;
  });
