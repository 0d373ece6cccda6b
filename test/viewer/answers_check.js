// What a view leads with is the answer, and a view that lacks something shows nothing else in its place.
import assert from "node:assert/strict";
import { test } from "node:test";
import { cellsOf, follow, nextFrame, openTab, shown, stateOf, useBrowser, visit } from "./pages.js";

const open = useBrowser();
const markedLine = (page) => shown(page, '.line[aria-current="true"] .lineno').textContent();

async function select(page, name) {
  await visit(page, `view=methods&q=${encodeURIComponent(name)}`);
  await follow(shown(page, ".rows .row .method").filter({ hasText: name }).first());
}

test("a query is an N+1 only in the route that repeats it", () =>
  open("routes.html#view=events&label.route=GET+/users", async (page) => {
    assert.equal(await shown(page, ".badge.alert").count(), 1);
    await visit(page, "view=events&label.route=GET+/user");
    assert.deepEqual([await shown(page, ".rows .row").count(), await shown(page, ".badge.alert").count()], [1, 0]);
  }));

test("a method without source is shown at the line through which it is called", () =>
  open("made-up.html", async (page) => {
    await select(page, "Db#query");
    await openTab(page, "Source");
    assert.equal(await markedLine(page), "11");
    await select(page, "(GC marking)");
    await openTab(page, "Source");
    assert.equal(await markedLine(page), "21");
  }));

test("a method without machine code gets no other's", () =>
  open("native.html", async (page) => {
    await select(page, "Object#serve");
    await visit(page, `${new URLSearchParams({ fn: (await stateOf(page)).fn, view: "source", code: 1 })}`);
    assert.match(await shown(page, ".code").textContent(), /^This page has no machine code of this method/);
  }));

test("the classes are ranked by the amount that is shown", () =>
  open("shop-memory.html#view=classes&amount=retained_bytes", async (page) => {
    assert.equal(await shown(page, '[aria-sort="descending"]').textContent(), "Retained bytes");
  }));

test("Enter opens a row after a click on its tab", () =>
  open("made-up.html", async (page) => {
    await openTab(page, "Methods");
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    assert.equal((await stateOf(page)).view, "graph");
  }));

test("small windows show the hottest methods and their names", () =>
  open("made-up.html", async (page) => {
    const usual = page.viewportSize();
    try {
      await page.setViewportSize({ width: 1366, height: 650 });
      await nextFrame(page);
      assert.ok((await shown(page, "a.rank").first().boundingBox()).y < 560);
      for (const width of [390, 768]) {
        await page.setViewportSize({ width, height: 800 });
        await visit(page, `view=methods&width=${width}`);
        await nextFrame(page);
        assert.equal((await cellsOf(page, ".rows .row"))[0][1], "Worker#poll");
        assert.ok((await shown(page, ".rows .method").first().boundingBox()).x < 130);
      }
    } finally {
      await page.setViewportSize(usual);
    }
  }));
