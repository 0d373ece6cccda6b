// On a phone, a tablet and a small laptop, every view has its names in sight and nothing runs off the window.
import assert from "node:assert/strict";
import { test } from "node:test";
import { press, shown, useBrowser, visit } from "./pages.js";

const open = useBrowser();
const WINDOWS = [
  { width: 390, height: 800 },
  { width: 768, height: 800 },
  { width: 1366, height: 650 },
];
/** What each view must show. */
const NAMES = {
  sample: {
    overview: [".finding", ".rank .method"],
    flame: ["canvas", ".legend"],
    methods: [".rows .own"],
    graph: [".subject .own", ".callers .own"],
    tree: [".rows .own"],
    source: [".line[aria-current] code", "a.hot"],
    timeline: [".name a b", ".legend"],
    latency: [".histogram"],
    events: [".rows code", ".panel code"],
  },
  sites: { overview: [".verdict"], sites: [".rows code", ".panel h2"], invalidations: [".rows code", ".panel h2"] },
  memory: { overview: [".rank .method"], classes: [".rows .own", "[aria-sort]"] },
};

/** Whether all of an element is what one sees there, and its text is not cut short. */
const inSight = (element) => {
  const { left, right, top, height, width } = element.getBoundingClientRect();
  const seen = (x) => {
    const there = document.elementFromPoint(x, top + Math.min(height / 2, 8));
    return element.contains(there) || there === element.parentElement;
  };
  return width > 16 && seen(left + 2) && seen(right - 2) && element.scrollWidth <= Math.ceil(width) + 1;
};

for (const size of WINDOWS) {
  for (const [mode, views] of Object.entries(NAMES)) {
    test(`the views of a ${mode} profile fit ${size.width} px`, () =>
      open(
        `seeded-${mode}.html`,
        async (page) => {
          for (const [view, selectors] of Object.entries(views)) {
            await visit(page, `view=${view}`);
            for (const selector of selectors)
              assert.ok(await shown(page, selector).first().evaluate(inSight), `${selector} in ${view}`);
            const overflow = await page.evaluate(() =>
              [...document.querySelectorAll("html, .top, .toolbar, main > .view:not(.away)")]
                .filter((one) => one.scrollWidth > one.clientWidth + 1)
                .map((one) => one.className),
            );
            assert.deepEqual(overflow, [], view);
          }
          for (const tab of await page.locator(".top nav a").all()) assert.ok(await tab.evaluate(inSight));
        },
        size,
      ));
  }

  test(`the selection, the filters and the tree's levels are within reach at ${size.width} px`, () =>
    open(
      "made-up.html#view=tree&fn=3&thread=main",
      async (page) => {
        for (const part of await page.locator("footer :is(.own, .stat, .ways a:not(:last-child)), .choice.on").all())
          assert.ok(await part.evaluate(inSight));
        const lefts = await shown(page, ".rows .method").evaluateAll((all) => all.map((one) => one.offsetLeft));
        assert.ok(lefts[0] < lefts[1] && lefts[1] === lefts[2] && lefts[2] < lefts[3]);
        if (size.width < 800) await page.getByRole("button", { name: "Filters" }).click();
        await page.getByLabel("Hide gems").check();
        assert.equal(await shown(page, ".rows .method").count(), 3);
      },
      size,
    ));

  test(`the link that continues a deep plain tree is in sight at ${size.width} px`, () =>
    open(
      "deep_stack-trace.tree.html",
      async (page) => {
        const right = await page
          .locator("a.more")
          .first()
          .evaluate((link) => link.getBoundingClientRect().right);
        assert.ok(right > 0 && right <= size.width);
      },
      size,
    ));
}

test("the right arrow scrolls to the columns that a phone has no room for", () =>
  open(
    "made-up.html",
    async (page) => {
      await press(page, "3", "ArrowRight");
      await page.waitForFunction(() => document.querySelector(".table").scrollLeft > 0);
    },
    WINDOWS[0],
  ));
