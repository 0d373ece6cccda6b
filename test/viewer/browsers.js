import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, firefox } from "playwright-core";

const QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
const STARTING_MS = 300_000;

/** The program that a variable names, else the first of these on the PATH. */
function find(variable, names) {
  const candidates = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const path = process.env[variable] ?? candidates.find((one) => existsSync(one));
  if (!path) throw new Error(`${names[0]} is not on the PATH: install it, or set ${variable}`);
  return path;
}

export function launchChromium() {
  const executablePath = find("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]);
  return chromium.launch({ executablePath, args: QUIET, timeout: STARTING_MS });
}

/** An ordinary Firefox, over WebDriver BiDi. Playwright 1.65 sends a command that Firefox 153 does not know. */
export function launchFirefox() {
  const executablePath = find("FIREFOX", ["firefox-esr", "firefox"]);
  return firefox.launch({ channel: "moz-firefox", executablePath, timeout: STARTING_MS });
}
