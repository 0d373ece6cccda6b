/** @import { Context, Rows, Thread } from "../types.js" */
import { grouped } from "./memo.js";

/**
 * Something that a profile can be split and filtered by. `values` has each context's; `activity` marks what only
 * samples have, so that it does not filter call sites and events. `others` has a second value for each context, or
 * null, which only filters: the number of a thread that shares its name, and "working".
 * @typedef {{ key: string, title: string, values: string[], others: (string | null)[], activity: boolean,
 *   describe(value: string): string }} Dimension
 */

export const NO_VALUE = "(none)";
/** A value of the state filter that stands for two states. */
const WORKING = "working";

/** @type {Record<string, string>} */
export const STATE_NAMES = {
  running: "Running",
  gc: "GC",
  gvl_wait: "Waiting for the GVL",
  cpu_wait: "Waiting for a CPU",
  blocked: "Blocked or asleep",
  [WORKING]: "Running or in GC",
};

/** @type {Record<string, string>} */
const TIER_NAMES = {
  jit: "JIT code",
  interpreter: "Interpreter",
  side_exit: "Interpreter after a side exit",
  vm: "VM and core methods",
  lookup: "Method lookup",
  extension: "C extensions",
  compiler: "JIT compiler",
  gc: "GC",
  running: "Not known",
  [NO_VALUE]: "Waiting",
};

/** @param {Context} context */
export const stateOf = (context) => (context.state?.startsWith("gc") ? "gc" : (context.state ?? "running"));

/** @param {Context} context */
export const isWorking = (context) => ["running", "gc"].includes(stateOf(context));

/** @param {Context} context @param {string} key */
export const labelOf = ({ labels }, key) => labels.find(([own]) => own === key)?.[1];

/** What could be taken for no value is in quotes. @param {string | null | undefined} text */
function valueFor(text) {
  if (text === null || text === undefined) return NO_VALUE;
  return text === "" || text === NO_VALUE || text.startsWith('"') ? JSON.stringify(text) : text;
}

/** A thread's name, after its number if others of its process have that name. @param {Thread[]} threads */
export function threadNames(threads) {
  const alike = grouped(threads, ({ pid, name }) => `${pid} ${name}`);
  return threads.map(({ pid, name, number }) =>
    number && alike.get(`${pid} ${name}`)?.length !== 1 ? `#${number} ${name}` : name,
  );
}

/** Those in which the contexts differ. @param {Rows} rows @returns {Dimension[]} */
export function dimensionsOf({ contexts, threads, processes, dispatch }) {
  /**
   * @param {string} key @param {string} title @param {(context: Context) => string | null | undefined} valueOf
   * @param {(value: string) => string | undefined} [name] @param {(context: Context) => string | null} [otherOf]
   */
  const dimension = (key, title, valueOf, name, otherOf) => ({
    key,
    title,
    activity: ["state", "tier", "class"].includes(key),
    values: contexts.map((context) => valueFor(valueOf(context))),
    others: contexts.map((context) => otherOf?.(context) ?? null),
    describe: (/** @type {string} */ value) => name?.(value) ?? value,
  });
  const processNames = new Map(
    processes.map(({ pid, main, command }) => [`${pid}`, `${pid} ${main ? "(main)" : command}`]),
  );
  const names = threadNames(threads);
  const collects = contexts.some((context) => stateOf(context) === "gc") && !contexts.every(isWorking);
  const tiered = contexts.some(({ tier }) => tier);
  const labelKeys = [...new Set(contexts.flatMap(({ labels }) => labels.map(([key]) => key)))].sort();
  return [
    dimension(
      "process",
      "Process",
      ({ thread }) => `${threads[thread].pid}`,
      (pid) => processNames.get(pid),
    ),
    // Threads share their inline caches.
    dimension(
      "thread",
      "Thread",
      ({ thread }) => (dispatch ? null : threads[thread].name),
      undefined,
      ({ thread }) => (dispatch || names[thread] === threads[thread].name ? null : names[thread]),
    ),
    dimension(
      "state",
      "State",
      stateOf,
      (state) => STATE_NAMES[state],
      (context) => (collects && isWorking(context) ? WORKING : null),
    ),
    dimension(
      "tier",
      "Tier",
      (context) => (tiered ? (context.tier ?? (isWorking(context) ? stateOf(context) : null)) : null),
      (tier) => TIER_NAMES[tier],
    ),
    dimension("class", "Class", ({ className }) => className),
    ...labelKeys.map((key) => dimension(`label.${key}`, key, (context) => labelOf(context, key))),
  ].filter(({ values, others }) => values.some((value, id) => value !== values[0] || others[id] !== others[0]));
}
