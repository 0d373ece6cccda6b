// Numbers as the text reports write them.

/** @typedef {[size: number, unit: string][]} Scale */

/** @type {Scale} */
const TIME_UNITS = [
  [1e9, "s"],
  [1e6, "ms"],
  [1e3, "µs"],
];
/** @type {Scale} */
const LARGE_UNITS = [
  [1e12, "T"],
  [1e9, "G"],
  [1e6, "M"],
  [1e3, "k"],
];
/** @type {Scale} */
const BYTE_UNITS = [
  [1e12, "TB"],
  [1e9, "GB"],
  [1e6, "MB"],
  [1e3, "kB"],
];

/** @type {Record<string, string>} */
const AMOUNT_NAMES = {
  time: "Time",
  cycles: "Cycles",
  invalidations: "Invalidations",
  bytes: "Allocated bytes",
  allocations: "Allocated objects",
  retained_bytes: "Retained bytes",
  retained_objects: "Retained objects",
};

/** @param {string} amount */
export const amountName = (amount) => AMOUNT_NAMES[amount] ?? spaced(amount);

/** A tie goes to the even digit, as in Ruby. @param {number} steps @param {number} digits */
function fixed(steps, digits) {
  const rounded = Math.round(steps);
  return ((rounded - steps === 0.5 && rounded % 2 ? rounded - 1 : rounded) / 10 ** digits).toFixed(digits);
}

/** To three significant digits. @param {number} number @param {Scale} units */
function scaled(number, units) {
  const [size, unit] = units.find(([least]) => number >= least * 0.9995) ?? [];
  if (!size) return null;
  const value = number / size;
  const digits = value < 9.995 ? 2 : value < 99.95 ? 1 : 0;
  return `${fixed(number / (size / 10 ** digits), digits)} ${unit}`;
}

/** @param {number} number */
export const countText = (number) => `${Math.round(number)}`.replace(/\B(?=(\d{3})+$)/g, ",");

/** Not every method's calls are counted, so none is not shown as 0. @param {number} calls */
export const callsText = (calls) => (calls ? countText(calls) : "–");

/** @param {number} number @param {string} one */
export const plural = (number, one, many = `${one}s`) => `${countText(number)} ${number === 1 ? one : many}`;

/** @param {number} ns */
export const durationText = (ns) => scaled(ns, TIME_UNITS) ?? (ns ? `${Math.round(ns)} ns` : "0");

/** @param {number} part @param {number} whole */
export const percent = (part, whole) => `${fixed(whole ? (1000 * part) / whole : 0, 1)}%`;

/** @param {number} number @param {string} unit */
export function amountText(number, unit) {
  if (unit === "nanoseconds") return durationText(number);
  if (unit === "cycles") return scaled(number, LARGE_UNITS) ?? `${number}`;
  if (unit === "bytes") return scaled(number, BYTE_UNITS) ?? (number ? `${number} B` : "0");
  return unit === "count" ? countText(number) : `${countText(number)} ${unit}`;
}

/** A point in time, with enough digits to tell it from one `step` later. @param {number} ns @param {number} step */
export function instantText(ns, step) {
  if (!ns) return "0";
  const [size, unit] = TIME_UNITS.find(([least]) => Math.max(ns, step) >= least) ?? [1, "ns"];
  return `${(ns / size).toFixed(Math.min(Math.max(Math.ceil(Math.log10(size / step) - 1e-9), 0), 9))} ${unit}`;
}

/** "not_observable" as "not observable". @param {string} name */
export const spaced = (name) => name.replaceAll("_", " ");
