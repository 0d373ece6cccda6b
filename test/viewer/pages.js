import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { after, before } from "node:test";
import { pathToFileURL } from "node:url";
import { launchChromium, launchFirefox } from "./browsers.js";

const FOLDER = process.env.PAGES ?? assert.fail("Run these with `bin/rake test:viewer`");
export const IN_FIREFOX = process.env.ENGINE === "firefox";
const WINDOW = { width: 1366, height: 650 };
const PATIENCE_MS = 120_000;

export const NAMES = readdirSync(FOLDER).flatMap((file) => /^(.*)\.json$/.exec(file)?.[1] ?? []);
export const read = (file) => readFileSync(join(FOLDER, file), "utf8");

/** The JSON reports of a profile, by the fragment that has the same filters. */
export const reportsOf = (name) => JSON.parse(read(`${name}.json`));

/**
 * Gives a function that opens a page for a test, and fails it for any error, dialog or request.
 * Tests take turns in one tab, as a new one costs more than most of them.
 */
export function useBrowser(options = {}) {
  let browser;
  let page;
  let url;
  let faults;
  before(async () => {
    browser = await (IN_FIREFOX ? launchFirefox() : launchChromium());
    page = await browser.newPage({ viewport: WINDOW, ...options });
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("console", (message) => faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`));
    page.on("request", (request) => request.url() === url || faults.push(`request: ${request.url()}`));
  });
  after(() => browser?.close());
  let visits = 0;
  return async (address, use, size = WINDOW) => {
    const [file, fragment = ""] = address.split("#");
    // Without the query, a change of fragment alone would not load the page afresh.
    url = `${pathToFileURL(join(FOLDER, file))}?${visits++}`;
    faults = [];
    if (!IN_FIREFOX) await page.emulateMedia({ colorScheme: "light" });
    await resize(page, size);
    await page.goto(`${url}#${fragment}`);
    try {
      await page.waitForSelector("main .view, h1");
      if (options.javaScriptEnabled !== false) {
        await page.waitForFunction(({ width, height }) => innerWidth === width && innerHeight === height, size);
        await nextFrame(page);
      }
      await use(page);
    } finally {
      assert.deepEqual(faults, []);
    }
  };
}

async function resize(page, size) {
  const { width, height } = page.viewportSize();
  if (width !== size.width || height !== size.height) await page.setViewportSize(size);
}

/** Waits until the page has heard that `leave` changed its address. News of earlier changes may be on its way too. */
async function navigate(page, leave) {
  await page.evaluate(() => {
    const left = location.href;
    window.arrival = new Promise((arrive) =>
      addEventListener("hashchange", (news) => news.oldURL === left && arrive()),
    );
  });
  await leave();
  await page.evaluate(() => window.arrival);
}

/** Changes the fragment as someone editing the address would. */
export const visit = (page, fragment) => navigate(page, () => page.evaluate((to) => (location.hash = to), fragment));
export const goBack = (page) => navigate(page, () => page.evaluate(() => history.back()));
export const follow = (link) => navigate(link.page(), () => link.click());

/** Waits until what a change of size or colour sets off has been drawn. */
export const nextFrame = (page) =>
  page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));

export const shown = (page, selector) => page.locator(`main > .view:not(.away) ${selector}`);
export const stateOf = (page) => page.evaluate(() => Object.fromEntries(new URLSearchParams(location.hash.slice(1))));

/** The texts of the cells of each row that a selector finds. */
export const cellsOf = (page, selector) =>
  shown(page, selector).evaluateAll((rows) => rows.map((row) => Array.from(row.children, (cell) => cell.textContent)));

export const openTab = (page, name) =>
  follow(page.locator(".top nav, .pages").getByRole("link", { name, exact: true }).first());

export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}
