import { App } from "./app/app.js";
import { Shell } from "./app/shell.js";
import { Model } from "./data/model.js";
import { unpack } from "./data/unpack.js";
import { cannotShow } from "./ui/dom.js";

unpack()
  .then(({ rows, columns }) => {
    const app = new App(new Model(rows, columns));
    const shell = new Shell(app, /** @type {HTMLElement} */ (document.getElementById("app")));
    app.start(() => shell.update());
  })
  .catch(cannotShow);
