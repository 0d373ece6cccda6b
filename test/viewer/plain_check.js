// The call graph and tree as plain pages, with JavaScript turned off.
import assert from "node:assert/strict";
import { test } from "node:test";
import { useBrowser } from "./pages.js";

const open = useBrowser({ javaScriptEnabled: false });

test("the graph's links lead from a method to its caller", () =>
  open("made-up.graph.html", async (page) => {
    await page.getByRole("link", { name: "Db#query" }).first().click();
    await page.locator("tbody:has(:target)").getByRole("link", { name: "App#load_all" }).click();
    assert.match(await page.locator(":target").innerText(), /^400 ms\s+20\.0%.*App#load_all/s);
  }));

test("the tree's index leads to a path thousands deep, which folds", () =>
  open("deep_stack-trace.tree.html", async (page) => {
    await page.locator("table a", { hasText: "Shaft#dig" }).click();
    await page.locator("summary:target b").first().click();
    assert.equal(await page.locator("details:has(> :target)").getAttribute("open"), null);
  }));

for (const format of ["graph", "tree"]) {
  test(`markup and line breaks in names stay text in the ${format}`, () =>
    open(`markup_in_names-trace.${format}.html`, async (page) => {
      const names = await page.locator("a").allTextContents();
      for (const name of ["<blink>name</blink>", "</script><!-- \"a\" & 'b'", "(1) first\\nsecond=line"]) {
        assert.ok(names.includes(`Sign#${name}`), name);
      }
      assert.equal(await page.locator("blink, marquee, u, script").count(), 0);
    }));
}
