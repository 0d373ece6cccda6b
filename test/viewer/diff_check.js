// The page of `rbsight diff`, between two programs that have little in common.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { test } from "node:test";
import { stateOf, useBrowser } from "./pages.js";

const open = useBrowser();
const RBSIGHT = resolve(import.meta.dirname, "../../exe/rbsight");

function pageOf(before, after) {
  const name = `${before}.${after}.diff.html`;
  if (existsSync(resolve(process.env.PAGES, name))) return name;
  execFileSync("ruby", [RBSIGHT, "diff", `${before}.rbsight`, `${after}.rbsight`, "-o", name], {
    cwd: process.env.PAGES,
  });
  return name;
}

const boxesOf = (page) => page.locator(".box").evaluateAll((boxes) => boxes.map((box) => box.ariaLabel));

test("a diff shows what is new and what is gone, and each side alone", () =>
  open(pageOf("non_utf8_names-trace", "markup_in_names-trace"), async (page) => {
    const found = async () => {
      const boxes = await boxesOf(page);
      return [boxes.includes("Babel#hum gone"), boxes.includes("Sign#paint new")];
    };
    assert.deepEqual(await found(), [true, true]);
    assert.equal(await page.locator("blink, marquee, u").count(), 0);
    await page.getByRole("button", { name: "before", exact: true }).click();
    assert.deepEqual(await found(), [true, false]);
    await page.getByRole("button", { name: "after", exact: true }).click();
    assert.deepEqual(await found(), [false, true]);
  }));

test("a diff's boxes explain themselves and zoom, and the back button returns", () =>
  open(pageOf("deep_stack-trace", "markup_in_names-trace"), async (page) => {
    const box = page.getByLabel("Sign#<blink>name</blink> new");
    await box.hover();
    assert.match(await page.getByRole("tooltip").innerText(), /^Sign#<blink>name<\/blink>.*Before\s+0\s+After/s);
    await box.click();
    assert.ok((await box.boundingBox()).width > 1100);
    await page.goBack();
    await page.getByLabel("Shaft#descend gone").first().waitFor();
    assert.deepEqual(await stateOf(page), {});
  }));

test("a method in a diff's table is found in its graph", () =>
  open(pageOf("deep_stack-trace", "markup_in_names-trace"), async (page) => {
    await page.locator("td").getByRole("button", { name: "Shaft#descend", exact: true }).first().click();
    assert.deepEqual([...new Set(await page.locator(".found span").allTextContents())], ["Shaft#descend"]);
  }));

test("a diff's causes and their names are on the first screen, even a narrow one", () =>
  open(
    pageOf("markup_in_names-trace", "deep_stack-trace"),
    async (page) => {
      const causes = page.locator("section").first();
      assert.equal(await causes.locator("h2").innerText(), "What accounts for it");
      const { x, y, width, height } = await causes.getByRole("button").first().boundingBox();
      assert.ok(x + width <= 390 && y + height <= 800);
      assert.ok(await causes.evaluate((section) => section.scrollWidth <= section.clientWidth));
    },
    { width: 390, height: 800 },
  ));

test("Escape adds to a diff's history only when it changes something, and zooming keeps the focus", () =>
  open(pageOf("deep_stack-trace", "markup_in_names-trace"), async (page) => {
    const entries = await page.evaluate("history.length");
    await page.keyboard.press("Escape");
    assert.equal(await page.evaluate("history.length"), entries);
    await page.getByLabel("Shaft#descend gone").first().press("Enter");
    assert.equal(await page.locator(":focus").getAttribute("aria-label"), "Shaft#descend gone");
    await page.getByRole("searchbox").fill("no such method");
    assert.match(await page.getByRole("status").innerText(), /No box/);
  }));

test("no box of a diff runs off its graph, on either side", () =>
  open(pageOf("deep_stack-trace", "seeded-trace"), async (page) => {
    for (const side of ["before", "after", "both"]) {
      await page.getByRole("button", { name: side, exact: true }).click();
      const ends = await page
        .locator(".box")
        .evaluateAll((boxes) => boxes.map((box) => box.offsetLeft + box.offsetWidth - box.parentElement.clientWidth));
      assert.ok(ends.length > 0 && Math.max(...ends) <= 1, side);
    }
  }));
