// The viewer under a mouse and a keyboard. made_up.rb has the figures: 1 s on each of "main" and "worker".
import assert from "node:assert/strict";
import { test } from "node:test";
import { IN_FIREFOX, cellsOf, follow, goBack, nextFrame, openTab, shown, stateOf, useBrowser } from "./pages.js";

const open = useBrowser();
const total = (page) => page.locator(".status b").textContent();
const selection = (page) => page.locator("footer > .method").textContent();
const methods = async (page) => (await cellsOf(page, ".rows .row")).map((cells) => cells.at(-2));

/** A point of the flame graph, by its share of the width and its row. */
async function flamePoint(page, share, row) {
  await shown(page, "canvas").waitFor();
  await nextFrame(page);
  const { x, y, width } = await shown(page, "canvas").boundingBox();
  return [x + width * share, y + row * 20 + 10];
}

async function flameTip(page, share, row) {
  const [x, y] = await flamePoint(page, share, row);
  // A move to where the pointer is already is no move.
  for (const step of [-2, 0]) await page.mouse.move(x + step, y);
  return (await page.locator(".tooltip").innerText()).replace(/\s+/g, " ");
}

async function drag(page, area, from, to) {
  await nextFrame(page);
  const { x, y, width } = await area.boundingBox();
  await page.mouse.move(x + width * from, y + 25);
  await page.mouse.down();
  await page.mouse.move(x + width * to, y + 25, { steps: 3 });
  await page.mouse.up();
}

test("the overview says where the time went, what stands out and what was lost", () =>
  open("made-up.html", async (page) => {
    assert.deepEqual(await shown(page, ".keys > span").allTextContents(), [
      "App25.0%500 ms",
      "Gems and stdlib32.5%650 ms",
      "GC5.0%100 ms",
      "Waiting for the GVL37.5%750 ms",
      "Interpreter52.0%650 ms",
      "JIT code40.0%500 ms",
      "GC8.0%100 ms",
    ]);
    const findings = (await shown(page, ".finding").allTextContents()).join("\n");
    assert.match(findings, /32\.5%of the time is spent in Db#query itself/);
    assert.match(findings, /8\.0%.*garbage, 100\.0% of it set off at \/app\/app.rb:21/);
    assert.match(findings, /10\.0%of the time goes to a likely N\+1 query at \/app\/app.rb:2, which runs 4 times/);
    assert.match(await shown(page, ".warning").textContent(), /^3 samples could not be kept/);
    await follow(shown(page, ".rank").filter({ hasText: "GET /users" }));
    assert.equal(await total(page), "400 ms");
  }));

test("a click zooms the flame graph and selects, and the back button undoes it", () =>
  open("made-up.html#view=flame&thread=main", async (page) => {
    assert.match(await flameTip(page, 0.3, 2), /^App#render .*Total 600 ms 60\.0% Self 200 ms 20\.0%/);
    assert.match(await flameTip(page, 0.5, 3), /^JIT code Total 200 ms/);
    await page.mouse.click(...(await flamePoint(page, 0.8, 2)));
    assert.equal(await selection(page), "App#load_all");
    assert.match(await flameTip(page, 0.1, 3), /^Db#query .*Total 400 ms 40\.0%.*Of the zoom 100\.0%/);
    await page.reload();
    assert.match(await flameTip(page, 0.1, 3), /^Db#query/);
    await goBack(page);
    await shown(page, ".hint").waitFor();
    assert.match(await flameTip(page, 0.1, 3), /^App#render/);
  }));

test("the flame graph inverts, and follows the arrow keys", () =>
  open("made-up.html#view=flame&state=running", async (page) => {
    await follow(page.getByRole("link", { name: "Inverted" }));
    assert.match(await flameTip(page, 0.1, 1), /^Db#query .*Total 650 ms/);
    for (const key of ["ArrowDown", "ArrowDown", "ArrowRight"]) await page.keyboard.press(key);
    assert.equal(await selection(page), "Worker#poll");
    await page.keyboard.press("Escape");
    assert.equal((await stateOf(page)).zoom, undefined);
  }));

test("frames take the colour of their origin and of the theme, and a search fades the rest", async () => {
  const colours = async (page) => {
    const pixel = (row) =>
      shown(page, "canvas").evaluate(
        (canvas, y) => {
          const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
          copy.drawImage(canvas, 0, 0);
          return [...copy.getImageData(canvas.width * 0.8, y, 1, 1).data];
        },
        row * 20 + 2,
      );
    return { app: await pixel(2), gem: await pixel(3) };
  };
  await open("made-up.html#view=flame&thread=main", async (page) => {
    const light = await colours(page);
    assert.ok(light.app[0] > light.app[2] && light.gem[2] > light.gem[0]);
    // Firefox cannot be told to change its theme.
    if (!IN_FIREFOX) {
      await page.emulateMedia({ colorScheme: "dark" });
      await page.waitForFunction(() => matchMedia("(prefers-color-scheme: dark)").matches);
      await nextFrame(page);
      assert.ok((await colours(page)).gem[1] < light.gem[1] - 50);
    }
    await page.getByRole("searchbox").fill("db#");
    const searched = await colours(page);
    assert.ok(searched.app[3] < 128 && searched.gem[3] === 255);
    assert.equal(await page.locator(".matched").textContent(), "40.0% matches");
  });
});

test("the table sorts by any column, both ways", () =>
  open("made-up.html#view=methods", async (page) => {
    assert.deepEqual(
      (await cellsOf(page, ".rows .row"))[2].slice(0, 7).join(" | "),
      "500 ms | 25.0% | 600 ms | 30.0% | 500 ms | 500 ms | App#render",
    );
    assert.deepEqual((await methods(page)).slice(0, 2), ["Worker#poll", "Db#query"]);
    await follow(shown(page, ".head").getByRole("link", { name: "Running" }));
    assert.deepEqual((await methods(page)).slice(0, 2), ["Db#query", "App#render"]);
    await follow(shown(page, ".head").getByRole("link", { name: "Method" }));
    await follow(shown(page, ".head").getByRole("link", { name: "Method" }));
    assert.deepEqual((await methods(page)).slice(0, 3), ["Worker#poll", "Db#query", "App#run"]);
  }));

test("the views share a selection, a search and the filters", () =>
  open("made-up.html", async (page) => {
    await page.keyboard.press("3");
    await page.keyboard.press("/");
    await page.keyboard.type("db#q");
    for (const key of ["Enter", "ArrowDown"]) await page.keyboard.press(key);
    assert.deepEqual(await methods(page), ["Db#query"]);
    await page.keyboard.press("Enter");
    assert.deepEqual(await shown(page, ".callers .method").allTextContents(), ["Worker#poll", "App#load_all"]);
    await page.getByLabel("Thread", { exact: true }).selectOption("worker");
    assert.deepEqual(await shown(page, ".callers .method").allTextContents(), ["Worker#poll"]);
    await follow(page.getByRole("link", { name: "Clear filters" }));
    await openTab(page, "Call tree");
    assert.match(await shown(page, "[aria-selected]").textContent(), /^400 ms20\.0%.*Db#query/);
    assert.equal(await shown(page, ".crumbs").textContent(), "App#runApp#load_allDb#query");
  }));

test("idle waits and gems are switched in and out", () =>
  open("made-up.html#view=methods", async (page) => {
    assert.equal(await total(page), "2.00 s");
    await page.getByLabel("Idle waits").check();
    await page.getByLabel("Hide gems").check();
    assert.equal(await total(page), "3.00 s");
    assert.deepEqual(
      (await methods(page)).filter((name) => /Db|sleep/.test(name)),
      ["Kernel#sleep"],
    );
  }));

test("the call graph's rows are links, and recursion stays within the total", () =>
  open("made-up.html#view=graph&fn=0", async (page) => {
    await follow(shown(page, ".callees").getByRole("link", { name: "App#render" }));
    assert.deepEqual(
      (await cellsOf(page, ".callers .edge:not(.head)")).map((cells) => cells.slice(0, 4)),
      [
        ["300 ms", "50.0%", "300 ms", "App#render"],
        ["600 ms", "100.0%", "200 ms", "App#run"],
      ],
    );
    await page.keyboard.press("ArrowUp");
    assert.equal(await selection(page), "App#run");
  }));

test("the tree opens lazily, by click and by key", () =>
  open("made-up.html#view=tree&thread=main", async (page) => {
    const names = () => shown(page, ".rows .method").allTextContents();
    assert.deepEqual(await names(), ["App#run", "App#render", "App#load_all"]);
    await shown(page, "button.twisty").last().click();
    assert.equal((await names()).at(-1), "Db#query");
    await page.keyboard.press("h");
    assert.equal(await shown(page, ".crumbs").textContent(), "App#runApp#renderApp#render");
    for (const key of ["ArrowLeft", "ArrowLeft"]) await page.keyboard.press(key);
    assert.deepEqual(await names(), ["App#run", "App#render", "App#load_all", "Db#query"]);
  }));

test("the source has each line's figures, and its calls marked in place", () =>
  open("made-up.html#view=source&fn=0", async (page) => {
    const lines = await cellsOf(page, ".line:not(.head)");
    assert.deepEqual(lines[2].slice(0, 4), ["", "600 ms", "30.0%", "3"]);
    assert.match(lines[1][4], /^ {2}load_all # load_all reads the rows.*sql ×4200 ms$/);
    assert.deepEqual(await shown(page, "a.call").allTextContents(), ["load_all", "render", "render"]);
    await follow(shown(page, "a.call").last());
    assert.equal(await shown(page, ".line[aria-current] .lineno").textContent(), "22");
  }));

test("a range of the timeline filters the other views", () =>
  open("made-up.html#view=timeline&thread=main", async (page) => {
    assert.deepEqual((await shown(page, ".name").allTextContents()).slice(0, 3), ["GC pauses", "main", "sql"]);
    await drag(page, shown(page, ".draggable"), 0.5, 0.9);
    const [from, to] = (await stateOf(page)).range.split("-").map((ns) => Math.round(ns / 1e7));
    assert.deepEqual([from, to], [50, 90]);
    assert.equal(await page.locator(".caveat").textContent(), "");
    await openTab(page, "Methods");
    assert.deepEqual(await methods(page), ["App#render", "(GC marking)", "App#run"]);
    await drag(page, page.locator(".strip .draggable"), 0.25, 0.05);
    await openTab(page, "Events");
    assert.deepEqual((await cellsOf(page, ".rows .row"))[0].slice(0, 5), [
      "100 ms",
      "2",
      "50.0 ms",
      "sql",
      "SELECT <b> FROM posts WHERE id = ?",
    ]);
    await page.keyboard.press("Escape");
    assert.equal(await total(page), "1.00 s");
  }));

test("a range cuts spans exactly, and says when the timeline is coarser than the totals", () =>
  open("coarse.html#view=methods&range=350000000-760000000", async (page) => {
    const selves = (await cellsOf(page, ".rows .row")).map((cells) => `${cells.at(-2)} ${cells[0]}`);
    assert.deepEqual(selves.slice(0, 4).sort(), [
      "(GC marking) 60.0 ms",
      "App#render 300 ms",
      "Db#query 60.0 ms",
      "Worker#poll 400 ms",
    ]);
    assert.match(
      await page.locator(".caveat").textContent(),
      /coarser than the totals \(it joins spans shorter than 400 µs/,
    );
  }));

test("a call site leads to its receivers and its line, and an invalidation to its stack", () =>
  open("shop-sites.html#view=sites&gems=hide&q=to_s", async (page) => {
    await shown(page, ".rows .row")
      .first()
      .click({ position: { x: 20, y: 10 } });
    assert.match(await shown(page, "[aria-selected]").textContent(), /megamorphic.*to_s.*busy_shop.rb:15/);
    assert.equal(await shown(page, ".receiver").count(), 7);
    await page.keyboard.press("Enter");
    assert.match(await shown(page, ".line[aria-current] a.site").last().getAttribute("title"), /^to_s: megamorphic/);
    await page.getByRole("searchbox").fill("busy_shop");
    await page.getByLabel("Hide gems").uncheck();
    await openTab(page, "Call sites");
    await openTab(page, "Invalidations");
    assert.match(await shown(page, ".panel").textContent(), /OpenStruct\.new.*OpenStruct#initialize/);
  }));

test("the holders lead to what a memory profile keeps, in a list, a flame graph and a tree", () =>
  open("shop-memory.html#view=holders", async (page) => {
    const texts = (selector) =>
      page.evaluate((all) => [...document.querySelectorAll(all)].map((each) => each.textContent), selector);
    assert.match((await texts(".finding")).join("\n"), /made at .*\.rb:\d+/);
    const [all, largest] = await texts(".holder-flame button");
    const before = (await texts(".holder-flame button")).length;
    await page.evaluate(() => document.querySelectorAll(".holder-flame button")[1].click());
    assert.deepEqual(await texts(".holder-flame > button"), [all]);
    assert.notEqual((await texts(".holder-flame button")).length, before);
    assert.equal((await texts(".holder-tree .holder span"))[1], largest);
  }));

test("a memory profile switches between its amounts and narrows to a class", () =>
  open("shop-memory.html#view=classes&label.job=keep", async (page) => {
    await page.getByLabel("Show").selectOption("retained_objects");
    await follow(shown(page, ".rows").getByRole("link", { name: "OpenStruct", exact: true }));
    assert.equal(await page.locator(".status > span").textContent(), "150 objects retained");
  }));

test("a chain of library frames takes one row, unless it is unfolded or searched", () =>
  open("middleware.html#view=methods&q=layer1", async (page) => {
    await page.keyboard.press("ArrowDown");
    await follow(page.getByRole("link", { name: "Its flame graph" }));
    await page.getByRole("searchbox").press("Escape");
    assert.match(await flameTip(page, 0.5, 1), /^7 frames, folded Layers#layer2 .* Layers#layer8 Total/);
    assert.match(await flameTip(page, 0.5, 2), /^Object#work/);
    await page.keyboard.press("f");
    assert.match(await flameTip(page, 0.4, 2), /^Layers#layer3/);
    await page.keyboard.press("f");
    await page.getByRole("searchbox").fill("layer2");
    assert.match(await flameTip(page, 0.5, 1), /^Layers#layer2/);
    assert.match(await flameTip(page, 0.5, 2), /^6 frames, folded/);
  }));

test("a native function leads to its machine code, with the time of its instructions", () =>
  open("v1-native.html#view=source", async (page) => {
    await follow(page.getByRole("link", { name: "Machine code" }));
    await follow(shown(page, ".entry").nth(1));
    assert.equal(await shown(page, ".bar .method").textContent(), await selection(page));
    const [[time, , address, instruction]] = await cellsOf(page, ".line[aria-current]");
    assert.match(`${time} ${address} ${instruction}`, /^[\d.]+ [mµn]?s 0x[\da-f]+ [a-z]+/);
  }));
