/** @import { Child } from "../types.js" @import { App } from "../app/app.js" */
import { hotMethod, loopedQueries, muchGc, standsOut } from "../data/findings.js";
import { estimateOf } from "../data/sites.js";
import { ranking, sumBy } from "../data/tree.js";
import { waitsOf } from "../data/waits.js";
import { h, set } from "../ui/dom.js";
import { methodLink, placeLink } from "../ui/parts.js";
import { amountName, amountText, countText, durationText, percent, plural } from "../ui/units.js";
import { sourceLine } from "./source_text.js";

/**
 * What stands out, with the figure that makes it so.
 * @typedef {{ figure: string, colour: string, text: Child }} Finding
 */

const RUBY_CODE = ["app", "gem"];
const QUERIES_NAMED = 3;
// Not `load`, with which launchers run a whole program.
const LOADING = /^Kernel[#.]require(?:_relative)?$/;

/** Sets what is between backticks as code. @param {string} text */
const withCode = (text) => text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? h("code", part) : part));

/** Makes links of the places in a sentence. @param {App} app @param {string} text */
function withPlaces(app, text) {
  return text.split(/(\S+:\d+)/).map((part) => {
    const [, name, line] = /^(\S+):(\d+)$/.exec(part) ?? [];
    const file = app.model.rows.files.findIndex(({ short }) => short === name);
    return file < 0 ? part : placeLink(app, file, Number(line));
  });
}

/**
 * The Ruby method that is most to blame for a metric, as a phrase.
 * @param {App} app
 * @param {string} metric
 * @param {string} verb
 */
function blame(app, metric, verb) {
  const reach = app.slice.reachByFunction(RUBY_CODE, metric);
  const [fn] = ranking(reach);
  return (
    fn !== undefined && [` ${percent(reach[fn], app.slice.sum(metric))} of that ${verb} `, methodLink(app, fn), "."]
  );
}

/** The Ruby method under which a core or native one had most of its cost. @param {App} app @param {number} fn */
function rubyCaller({ slice, model }, fn) {
  const callers = slice.innermost(RUBY_CODE).map((caller, node) => (slice.tree.key[node] === fn ? caller : -1));
  const sums = sumBy(slice.self(), callers, model.functionCount);
  return ranking(sums).find((caller) => sums[caller] * 2 > slice.selfByFunction()[fn]);
}

/** @param {App} app @returns {Finding | false} */
function hotSpot(app) {
  const { slice, model } = app;
  const hot = hotMethod(slice);
  if (!hot) return false;
  const { fn, part, whole, blamed } = hot;
  const what = slice.amount === "time" ? "time is spent in" : `${amountName(slice.amount).toLowerCase()} come from`;
  const caller = blamed || RUBY_CODE.includes(model.functions.origin[fn]) ? undefined : rubyCaller(app, fn);
  return {
    figure: percent(part, whole),
    colour: model.functions.origin[fn],
    text: [
      `of the ${what} `,
      methodLink(app, fn),
      " itself",
      blamed && [", above all at ", placeLink(app, blamed.file, blamed.line)],
      caller !== undefined && [", above all under ", methodLink(app, caller)],
      ".",
    ],
  };
}

/** @param {App} app @returns {Finding | false} */
function garbage(app) {
  const gc = muchGc(app.slice);
  if (!gc) return false;
  const { part, whole, blamed } = gc;
  return {
    figure: percent(part, whole),
    colour: "gc",
    text: [
      "of the running time goes to collecting garbage",
      blamed && [`, ${percent(blamed.part, part)} of it set off at `, placeLink(app, blamed.file, blamed.line)],
      ".",
      !blamed && blame(app, "gc", "was set off by"),
    ],
  };
}

/** @param {App} app */
function longestWait(app) {
  const wait = waitsOf(app.slice).find(({ name }) => name !== null);
  if (!wait) return null;
  const { total, doing, name, file, line } = wait;
  const where = file < 0 ? `in ${name}` : ["at ", placeLink(app, file, line)];
  return [` ${percent(total, app.slice.sum("blocked"))} of that is ${doing} `, where, "."];
}

/** @param {App} app @returns {(Finding | false)[]} */
function states(app) {
  const { slice } = app;
  const sum = (/** @type {string} */ share) => (slice.has(share) ? slice.sum(share) : 0);
  return [
    sum("blocked") > slice.whole / 4 && {
      figure: app.share(sum("blocked")),
      colour: "blocked",
      text: ["of the time is spent blocked or asleep.", longestWait(app)],
    },
    standsOut(slice, "gvl", sum("gvl_wait")) &&
      !explained(app).some(({ colour }) => colour === "gvl_wait") && {
        figure: app.share(sum("gvl_wait")),
        colour: "gvl_wait",
        text: "of the time, a thread was ready but waited for the GVL, which lets only one run Ruby at once.",
      },
    sum("cpu_wait") > slice.whole / 10 && {
      figure: app.share(sum("cpu_wait")),
      colour: "cpu_wait",
      text: "of the time, a thread was ready but waited for a CPU: the machine was busy, or the process was throttled.",
    },
    sum("compiler") > sum("working") / 10 && {
      figure: percent(sum("compiler"), sum("working")),
      colour: "compiler",
      text: "of the running time goes to the JIT compiler, so this is largely a profile of warming up.",
    },
    sum("side_exit") > sum("working") / 20 && {
      figure: percent(sum("side_exit"), sum("working")),
      colour: "jit",
      text: ["of the running time is interpreted after a side exit from JIT code.", blame(app, "side_exit", "is in")],
    },
  ];
}

/** @param {App} app @returns {Finding | false} */
function loading(app) {
  const amount = app.slice.through(Uint8Array.from(app.model.functions.name, (name) => Number(LOADING.test(name))));
  const { amount: metric, whole } = app.slice;
  const what = metric === "time" ? "time goes" : `${amountName(metric).toLowerCase()} go`;
  return (
    amount > whole / 5 && {
      figure: app.share(amount),
      colour: "core",
      text: [
        `of the ${what} to `,
        app.link({ view: "flame", q: `/${LOADING.source}/` }, "loading code"),
        " with require.",
      ],
    }
  );
}

/** @param {App} app @returns {Finding | false} */
function mostCalled(app) {
  if (!app.slice.has("calls")) return false;
  const calls = app.slice.ownByFunction("calls");
  const [fn] = ranking(calls);
  return (
    fn !== undefined &&
    calls[fn] > 1 && {
      figure: percent(calls[fn], app.slice.sum("calls")),
      colour: app.model.functions.origin[fn],
      text: ["of the counted calls go to ", methodLink(app, fn), `, which ran ${plural(calls[fn], "time")}.`],
    }
  );
}

/** @param {App} app @returns {Finding | false} */
function retention(app) {
  const bytes = app.slice.has("retained_bytes") ? app.slice.sum("retained_bytes") : 0;
  return (
    bytes > 0 && {
      figure: amountText(bytes, "bytes"),
      colour: "gc",
      text: [
        app.link({ view: "flame", amount: "retained_bytes" }, "was still alive"),
        " at the end.",
        blame(app, "retained_bytes", "was made by"),
      ],
    }
  );
}

/** @param {App} app @returns {Finding[]} */
function queries(app) {
  return loopedQueries(app.slice)
    .slice(0, QUERIES_NAMED)
    .map(({ id, name, file, line, repeats, durationNs, whole }) => ({
      figure: whole === null ? durationText(durationNs) : percent(durationNs, whole),
      colour: "event",
      text: [
        whole === null ? "goes to " : "of the time goes to ",
        app.link({ view: "events", event: id, q: null }, "a likely N+1 query"),
        file >= 0 && [" at ", placeLink(app, file, line)],
        `, which runs ${countText(repeats)} times in one request or job.`,
        set(h("code.block.clipped", name), { title: name }),
      ],
    }));
}

/** Those of report/findings.rb, which need the whole profile. @param {App} app @returns {Finding[]} */
function explained(app) {
  const { slice, model } = app;
  return (slice.usual ? model.rows.findings : []).map(({ kind, figure, text }) => ({
    figure,
    colour: { gvl: "gvl_wait", require: "core" }[kind] ?? "blocked",
    text: withPlaces(app, text.startsWith(figure) ? text.slice(figure.length).replace(/^:? /, "") : text),
  }));
}

/** @param {App} app @returns {Finding[]} */
export function findingsOf(app) {
  const dispatch = estimateOf(app.slice);
  if (!dispatch) {
    const own = [
      ...queries(app),
      garbage(app),
      hotSpot(app),
      ...states(app),
      retention(app),
      loading(app),
      mostCalled(app),
    ];
    return [...explained(app), ...own.filter((finding) => finding !== false)];
  }
  return dispatch.findings.map(({ file, line, lostNs, cause, remedy }) => ({
    figure: durationText(lostNs),
    colour: lostNs * 100 >= dispatch.runNs ? "megamorphic" : "uncalled",
    text: [
      h("p", withCode(cause), " ", placeLink(app, file, line)),
      sourceLine(app, file, line),
      h("p.remedy", withCode(remedy)),
    ],
  }));
}
