/** @import { Context, Rows } from "../types.js" */

/**
 * Something that a profile can be split and filtered by. `values` has each context's; `activity` marks what only
 * samples have, so that it does not filter call sites and events.
 * @typedef {{ key: string, title: string, values: string[], activity: boolean, describe(value: string): string }}
 *   Dimension
 */

export const NO_VALUE = "(none)";
/** A value of the state filter that stands for two states. */
export const WORKING = "working";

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

/** Those in which the contexts differ. @param {Rows} rows @returns {Dimension[]} */
export function dimensionsOf({ contexts, threads, processes, dispatch }) {
  /**
   * @param {string} key @param {string} title @param {(context: Context) => string | null | undefined} valueOf
   * @param {(value: string) => string | undefined} [name]
   */
  const dimension = (key, title, valueOf, name) => ({
    key,
    title,
    activity: ["state", "tier", "class"].includes(key),
    values: contexts.map((context) => (valueOf(context) ?? NO_VALUE) || '""'),
    describe: (/** @type {string} */ value) => name?.(value) ?? value,
  });
  const processNames = new Map(
    processes.map(({ pid, main, command }) => [`${pid}`, `${pid} ${main ? "(main)" : command}`]),
  );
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
    dimension("thread", "Thread", ({ thread }) => (dispatch ? null : threads[thread].name)),
    dimension("state", "State", stateOf, (state) => STATE_NAMES[state]),
    dimension(
      "tier",
      "Tier",
      (context) => (tiered ? (context.tier ?? (isWorking(context) ? stateOf(context) : null)) : null),
      (tier) => TIER_NAMES[tier],
    ),
    dimension("class", "Class", ({ className }) => className),
    ...labelKeys.map((key) => dimension(`label.${key}`, key, ({ labels }) => labels.find(([own]) => own === key)?.[1])),
  ].filter(({ values }) => values.some((value) => value !== values[0]));
}
