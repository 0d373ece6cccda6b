// Opens a page of the viewer in Chromium, and prints how many milliseconds each step took, as JSON.
//
//   node viewer.js PAGE RUNS
import { pathToFileURL } from "node:url";
import { launchChromium } from "../test/viewer/browsers.js";

const [file, runs] = process.argv.slice(2);

/** Runs in the page. A step ends when its result has been painted. */
async function measure() {
  const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const timed = async (step) => {
    await painted();
    const start = performance.now();
    step();
    await painted();
    return performance.now() - start;
  };
  const press = (key) => timed(() => document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true })));
  const zoom = (share, row) =>
    timed(() => {
      const canvas = document.querySelector(".flame canvas");
      const { x, y, width } = canvas.getBoundingClientRect();
      const before = location.hash;
      canvas.dispatchEvent(new MouseEvent("click", { clientX: x + width * share, clientY: y + row * 20 + 10 }));
      if (location.hash === before) throw new Error("the click did not zoom");
    });

  while (!document.querySelector("main .view")) await new Promise((resolve) => setTimeout(resolve, 2));
  await painted();
  const times = { open: performance.now(), flame: await press("2") };
  times.zoom = Math.max(await zoom(0.3, 4), await zoom(0.6, 8), await zoom(0.1, 9), await zoom(0.5, 0));
  times.invert = await press("i");
  times["inverted zoom"] = Math.max(await press("ArrowDown"), await press("ArrowDown"));
  return { ...times, methods: await press("3"), graph: await press("3"), tree: await press("3") };
}

const browser = await launchChromium();
const results = [];
for (let run = 0; run < Number(runs); run++) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.goto(pathToFileURL(file).href, { waitUntil: "commit" });
  results.push(await page.evaluate(measure));
  await page.close();
}
await browser.close();
const best = Object.keys(results[0]).map((step) => [step, Math.min(...results.map((result) => result[step]))]);
console.log(JSON.stringify(Object.fromEntries(best)));
