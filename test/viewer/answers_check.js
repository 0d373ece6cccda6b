// What a view leads with is the answer, and a view that lacks something shows nothing else in its place.
import assert from "node:assert/strict";
import { test } from "node:test";
import { hottestLines } from "../../lib/rbsight/viewer/js/data/lines.js";
import { Slice } from "../../lib/rbsight/viewer/js/data/slice.js";
import { modelOf } from "./agreement.js";
import { cellsOf, follow, goBack, openTab, press, shown, stateOf, useBrowser, visit } from "./pages.js";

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

test("Enter opens a row after a click on its tab or its view", () =>
  open("seeded-sites.html", async (page) => {
    for (const [tabs, view] of [
      [["Methods"], "graph"],
      [["Call sites"], "source"],
      [["Call sites", "Invalidations"], "source"],
    ]) {
      for (const tab of tabs) await openTab(page, tab);
      await press(page, "ArrowDown", "Enter");
      assert.equal((await stateOf(page)).view, view);
      await visit(page, `after=${tabs}`);
    }
  }));

const cardOf = (page, title) => shown(page, ".card").filter({ has: page.locator(`h2:text-is("${title}")`) });
const rowsOf = (page, title) =>
  cardOf(page, title)
    .locator(".rank")
    .evaluateAll((rows) => rows.map((row) => Array.from(row.children, (cell) => cell.textContent)));

test("the routes go by wall time, with the time of each request", () =>
  open("requests.html", async (page) => {
    assert.deepEqual(await rowsOf(page, "By route"), [
      ["GET /users", "7.29 s", "99.9%", "180 ms", "60", "122 ms", "90.0 ms", "319 ms", "354 ms", "354 ms", ""],
      ["GET /ping", "5.00 ms", "0.1%", "5.00 ms", "5", "1.00 ms", "1.00 ms", "1.00 ms", "1.00 ms", "1.00 ms", ""],
    ]);
  }));

test("a card sorts by any of its figures, and shows the rest of its rows when asked", () =>
  open("seeded-sample.html", async (page) => {
    await follow(cardOf(page, "By route").getByRole("link", { name: "requests", exact: true }));
    const counts = (await rowsOf(page, "By route")).map((cells) => Number(cells[4]) || 0);
    assert.deepEqual(
      counts,
      counts.toSorted((a, b) => b - a),
    );
    const more = cardOf(page, "Waits").locator(".more");
    const all = Number(/\d+/.exec(await more.textContent()));
    await follow(more);
    assert.ok(all > 8);
    assert.equal((await rowsOf(page, "Waits")).length, all);
  }));

test("an empty label, no label and labels that look like those stay apart", () =>
  open("seeded-trace.html", async (page) => {
    const names = (await rowsOf(page, "By route")).map(([name]) => name);
    assert.deepEqual(names.filter((name) => !name.includes("/")).sort(), ['""', '"(none)"', '"\\"\\""', "(none)"]);
    assert.equal(names.at(-1), "(none)");
  }));

test("the waits follow the filters, and name their holders only where those are known", () =>
  open("made-up.html", async (page) => {
    assert.deepEqual(await rowsOf(page, "Waits"), [["waiting for the GVL", "750 ms", "37.5%", ""]]);
    assert.match(await shown(page, ".held").first().textContent(), /^held by App#load_all at .*app.rb:11 .* 400 ms$/);
    await visit(page, "range=0-500000000");
    assert.deepEqual(await rowsOf(page, "Waits"), [["waiting for the GVL", "500 ms", "50.0%", ""]]);
    assert.equal(await shown(page, ".held").count(), 0);
    await visit(page, "thread=main");
    assert.equal(await cardOf(page, "Waits").count(), 0);
  }));

test("the loaded files are those of the whole recording, and say so under a filter", () =>
  open("seeded-sample.html", async (page) => {
    const rows = await rowsOf(page, "Loaded files");
    assert.deepEqual([rows[0][0], rows[0][2]], ["/app/routes.rb", "100.0%"]);
    await visit(page, "thread=main");
    assert.match(await cardOf(page, "Loaded files").textContent(), /in the whole recording/);
  }));

test("a stand-in for a method's source says what it is, and with none there is no source at all", () =>
  open("made-up.html#view=source&fn=3", async (page) => {
    assert.match(await shown(page, ".caveat").textContent(), /^Db#query has no source here/);
    await visit(page, "view=source&fn=6");
    assert.match(await shown(page, ".code").textContent(), /^This page has no source of this method/);
    await visit(page, "view=graph&fn=6&thread=main");
    assert.equal(await shown(page, ".empty").textContent(), "The filters leave nothing of Worker#poll.");
  }));

test("the source opens at the largest line of what is shown, and hidden gems count toward their callers' lines", () =>
  open("seeded-memory.html", async (page) => {
    for (const state of [
      { amount: "retained_bytes" },
      { gems: "hide" },
      { amount: "retained_objects", gems: "hide" },
    ]) {
      const model = modelOf("seeded-memory");
      const { file, line } = hottestLines(new Slice(model, state)).find((one) => model.hasSource(one.file));
      await visit(page, `${new URLSearchParams({ view: "source", ...state })}`);
      assert.equal(
        `${await shown(page, ".bar .path").textContent()}:${await markedLine(page)}`,
        model.place(file, line),
      );
      assert.equal(await shown(page, "a.hot").first().getAttribute("aria-current"), "true");
    }
  }));

test("a memory profile's cards and findings say what they count, and no class is offered that has nothing", () =>
  open("seeded-memory.html#amount=retained_bytes", async (page) => {
    assert.equal(await cardOf(page, "Retained bytes by method").count(), 1);
    assert.match(await shown(page, ".finding").first().textContent(), /%of the retained bytes come from/);
    const classes = await page.getByLabel("Class", { exact: true }).locator("option").allTextContents();
    assert.deepEqual(classes.sort(), ["All", "Cart", "Hash", "String"]);
  }));

test("the sites that count come first, and a search finds all that the table and its panel show", () =>
  open("seeded-sites.html#view=sites", async (page) => {
    const names = await shown(page, ".rows .row code").allTextContents();
    assert.deepEqual([names[0], names.at(-1)], ["имя", "nil?"]);
    assert.equal(await shown(page, ".rows .badge").last().textContent(), "operator");
    for (const word of ["polymorphism", "Cart", "megamorphic", "shop.rb:11"]) {
      await visit(page, `view=sites&q=${word}`);
      assert.ok((await shown(page, ".rows .row").count()) > 0, word);
      assert.equal(await page.locator(".matched").textContent(), "");
    }
  }));

test("a sites profile is split by route, and its estimate follows Hide gems", () =>
  open("seeded-sites.html", async (page) => {
    assert.equal((await rowsOf(page, "By route")).length, 7);
    const all = await shown(page, ".verdict").textContent();
    await visit(page, "gems=hide");
    assert.notEqual(await shown(page, ".verdict").textContent(), all);
    assert.doesNotMatch(await cardOf(page, "Findings").textContent(), /rack\.rb/);
  }));

test("a call in any script is underlined, and a chip leads to its row whatever was searched for", () =>
  open("seeded-sites.html#view=source&q=Shop%23list", async (page) => {
    assert.equal(await shown(page, "a.site").first().textContent(), "имя");
    await follow(shown(page, "a.chip").filter({ hasText: "extend" }).first());
    assert.match(await shown(page, "[aria-selected]").textContent(), /extend/);
    assert.match(await shown(page, ".panel").textContent(), /What it hit(?:Fancy|LIMIT)\d/);
  }));

test("threads of one name are told apart, and only those in a range are counted", () =>
  open("seeded-sample.html#view=timeline&process=70", async (page) => {
    assert.deepEqual(await shown(page, ".name a b").allTextContents(), ["main", "#2 pool", "#3 pool"]);
    await page.getByLabel("Thread", { exact: true }).selectOption("#3 pool");
    assert.deepEqual(await shown(page, ".name a b").allTextContents(), ["#3 pool"]);
    await visit(page, "range=0-80000000&idle=1");
    assert.equal(await shown(page, ".figure").filter({ hasText: "Threads" }).textContent(), "Threads3");
  }));

test("the timeline tells how long a thread kept running, and a zoom keeps the same thread open", () =>
  open("made-up.html#view=timeline", async (page) => {
    const { x, width } = await shown(page, ".draggable").boundingBox();
    const { y } = await shown(page, ".name")
      .filter({ hasText: /^main$/ })
      .boundingBox();
    await page.mouse.move(Math.round(x + width * 0.2), Math.round(y + 15));
    assert.equal(await page.locator(".tooltip b").textContent(), "Running for 700 ms");
    // Only the worker runs from 750 to 800 ms.
    await visit(page, "view=timeline&range=745000000-1000000000&state=running");
    assert.equal(await shown(page, ".stacks b").textContent(), "main");
  }));

test("the back button undoes a run of arrows, and no more", () =>
  open("made-up.html#view=flame&q=render", async (page) => {
    await press(page, "ArrowDown", "ArrowDown");
    assert.ok((await stateOf(page)).zoom);
    await goBack(page);
    assert.deepEqual(await stateOf(page), { view: "flame", q: "render" });
  }));

test("the bar at the bottom has keys, and comes before the view's links", () =>
  open("made-up.html#view=source&fn=2", async (page) => {
    await page.getByLabel("Idle waits").focus();
    await press(page, "Tab");
    assert.equal(await page.locator("footer :focus").count(), 1);
    for (const [key, view] of [
      ["g", "flame"],
      ["c", "graph"],
      ["t", "tree"],
      ["s", "source"],
    ]) {
      await press(page, key);
      assert.equal((await stateOf(page)).view, view);
    }
  }));

test("the address has the tree's open rows", () =>
  open("made-up.html#view=tree&thread=main", async (page) => {
    const names = () => shown(page, ".rows .method").allTextContents();
    await shown(page, "button.twisty").last().click();
    await open(`made-up.html#${new URLSearchParams(await stateOf(page))}`, async () => {
      assert.deepEqual(await names(), ["App#run", "App#render", "App#load_all", "Db#query"]);
      await page.getByRole("button", { name: "Collapse all" }).click();
    });
    await open(`made-up.html#${new URLSearchParams(await stateOf(page))}`, async () =>
      assert.deepEqual(await names(), ["App#run"]),
    );
  }));

test("showing more callers keeps the method and its costliest callers in sight", () =>
  open("callers.html#view=graph&fn=0", async (page) => {
    await shown(page, ".callers button").click();
    assert.equal(await shown(page, ".callers .method").count(), 60);
    const main = await page.locator("main").boundingBox();
    for (const part of [shown(page, ".subject"), shown(page, ".callers .edge").last()]) {
      const { y, height } = await part.boundingBox();
      assert.ok(y >= main.y && y + height <= main.y + main.height);
    }
  }));

test("a worker that is idle nearly all the time still shows its few requests", () =>
  open("quiet.html", async (page) => {
    assert.deepEqual((await rowsOf(page, "By route"))[0].slice(0, 2), ["GET /users", "6.00 ms"]);
    await follow(shown(page, ".rank").filter({ hasText: "GET /users" }));
    assert.equal(await page.locator(".status b").textContent(), "6.00 ms");
    await openTab(page, "Events");
    assert.equal(await shown(page, ".badge.alert").count(), 1);
  }));

test("a finding names the caller of a core method only if most of its time is under that one", () =>
  open("callers.html", async (page) => {
    assert.equal(await shown(page, ".finding").textContent(), "100.0%of the time is spent in IO#read itself.");
  }));

test("calls that were counted beside samples are shown, but not for a state or a range, which they lack", () =>
  open("seeded-calls.html", async (page) => {
    assert.match(await cardOf(page, "By route").locator(".head").textContent(), /calls each/);
    const headings = async () => (await shown(page, ".head a").allTextContents()).filter((one) => /call/i.test(one));
    await visit(page, "view=methods");
    assert.deepEqual(await headings(), ["Calls", "Per call"]);
    for (const filter of ["state=running", "range=0-900000000"]) {
      await visit(page, `view=methods&${filter}`);
      assert.deepEqual(await headings(), []);
    }
    const { name } = modelOf("seeded-calls").functions;
    const counts = async () => (await cellsOf(page, ".callers .edge:not(.head)")).map((cells) => cells[3]);
    await visit(page, `view=graph&fn=${name.indexOf("Cart#sum")}`);
    assert.match((await counts()).at(-1), /^[1-9][\d,]*$/);
    await visit(page, `view=graph&fn=${name.indexOf("Kernel#sleep")}`);
    assert.deepEqual(new Set(await counts()), new Set(["–"]));
  }));
