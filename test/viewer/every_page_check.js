// Every view of every profile opens, and names stay text in all of them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { NAMES, cellsOf, reportsOf, shown, useBrowser, visit } from "./pages.js";

const open = useBrowser();
const INJECTED = "blink, marquee, u, img, iframe";

// The other profiles have the same views.
const TELLING =
  /^(?:markup_in_names-(?:sample|sites|memory)|deep_stack-sample|non_utf8|empty|native|seeded-s|v1-trace)/;

for (const name of NAMES.filter((one) => process.env.SURVIVAL === "all" || TELLING.test(one))) {
  test(`every view of ${name} works`, () =>
    open(`${name}.html`, async (page) => {
      const hashes = (links) => page.locator(links).evaluateAll((all) => all.map(({ hash }) => hash));
      const views = new Set(await hashes(".top nav a"));
      for (const view of views) {
        await visit(page, view);
        for (const other of await hashes(".pages a")) views.add(other);
        for (const key of ["ArrowDown", "h", "i"]) await page.keyboard.press(key);
        const { text, injected } = await page.evaluate(
          (selector) => ({ text: document.body.innerText, injected: document.querySelectorAll(selector).length }),
          INJECTED,
        );
        assert.doesNotMatch(text, /\bNaN\b|\bundefined\b|\[object /, view);
        assert.equal(injected, 0);
      }
    }));
}

test("only the views that a profile has data for are there", async () => {
  const stacks = ["Flame graph", "Methods"];
  const expected = {
    "made-up": ["Overview", ...stacks, "Source", "Timeline", "Events"],
    "seeded-sample": ["Overview", ...stacks, "Source", "Timeline", "Requests"],
    "shop-trace": ["Overview", ...stacks],
    "shop-sites": ["Overview", "Call sites", ...stacks, "Source"],
    "shop-memory": ["Overview", "Flame graph", "Methods", "Objects", "Source"],
  };
  for (const [name, tabs] of Object.entries(expected)) {
    await open(`${name}.html`, async (page) =>
      assert.deepEqual(await page.locator(".top nav a").allTextContents(), tabs),
    );
  }
});

test("markup and line breaks in names are shown as they were written", async () => {
  const { functions } = reportsOf("markup_in_names-trace")[""];
  const written = functions.map(({ name }) => name).filter((name) => name.startsWith("Sign#"));
  assert.ok(written.includes("Sign#<blink>name</blink>") && written.some((name) => name.includes("\n")));
  const expected = written.map((name) => name.replaceAll("\n", "\\n")).sort();
  await open("markup_in_names-trace.html#view=methods&q=Sign%23", async (page) => {
    assert.deepEqual((await cellsOf(page, ".rows .row")).map((cells) => cells.at(-2)).sort(), expected);
  });
});

test("the hot path reaches the bottom of a stack that is thousands deep", () =>
  open("deep_stack-trace.html#view=tree", async (page) => {
    await page.getByRole("button", { name: "Follow the hot path" }).click();
    assert.ok(Number(await shown(page, "[aria-selected]").getAttribute("aria-level")) > 5000);
    assert.match(await shown(page, ".crumbs").textContent(), /Shaft#descendShaft#dig/);
    assert.ok((await shown(page, ".rows .row").count()) < 40);
  }));

test("a link that was tampered with still opens", async () => {
  const rest =
    "fn=99999&path=-3&zoom=x.y&only=1e9&at=77.z&range=9-2&track=40&" +
    "open=9999.x.-1&took=7-1-2&sort.methods=no&q=/(/&amount=constructor";
  await open(`made-up.html#${rest}`, async (page) => {
    for (const view of ["nothing", "flame", "methods", "graph", "tree", "source", "timeline"]) {
      await visit(page, `view=${view}&${rest}`);
      assert.deepEqual(await page.locator(".matched, .status").allTextContents(), [
        "Not a valid pattern",
        "2.00 s of wall time",
      ]);
    }
  });
});

test("filters that leave nothing are no fault in any view", () =>
  open("made-up.html#thread=worker&state=gc&fn=0", async (page) => {
    for (const key of "1233345667")
      for (const press of [key, "ArrowDown", "ArrowRight", "h"]) await page.keyboard.press(press);
    await page.keyboard.press("1");
    assert.equal(await shown(page, ".empty").textContent(), "The filters leave nothing.");
  }));
