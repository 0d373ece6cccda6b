/** @import { Dispatch, Receiver, SiteRow } from "../types.js" */
import { fromSteps } from "./unpack.js";

/** Gives the items in runs of the lengths that are asked for. @template T @param {T[]} items */
function runsOf(items) {
  let at = 0;
  return (/** @type {number} */ count) => items.slice(at, (at += count));
}

/**
 * Reverses Ruby's PackedSites.
 * @param {Dispatch} dispatch @param {string[]} functionNames @param {(name: string) => Float64Array} take
 * @returns {SiteRow[]}
 */
export function unpackSites({ texts, causes }, functionNames, take) {
  /** @param {string} name @param {string[]} known */
  const textsOf = (name, known = []) => {
    const all = known.concat(texts[name]);
    let seen = known.length;
    return Array.from(take(name), (code) => all[code ? code - 1 : seen++]);
  };

  const [singleton, receiverCalls] = [take("receivers.singleton"), take("receivers.calls")];
  const target = textsOf("receivers.target", functionNames);
  const nextReceivers = runsOf(
    textsOf("receivers.class").map(
      (name, row) => /** @type {Receiver} */ ([name, singleton[row] === 1, target[row], receiverCalls[row]]),
    ),
  );

  const [calls, classes, receivers] = ["calls", "classes", "receivers"].map((name) => take(`parts.${name}`));
  const misses = causes.map((cause) => take(`parts.${cause}`));
  const nextParts = runsOf(
    Array.from(take("parts.context"), (context, row) => ({
      context,
      calls: calls[row],
      classes: classes[row],
      misses: misses.map((counts) => counts[row]),
      receivers: nextReceivers(receivers[row]),
    })),
  );

  const [name, kind, via, state] = ["name", "kind", "via", "state"].map((field) => textsOf(`sites.${field}`));
  const [line, parts] = [fromSteps(take("sites.line")), take("sites.parts")];
  return Array.from(fromSteps(take("sites.fn")), (fn, row) => ({
    fn,
    line: line[row],
    name: name[row],
    kind: kind[row],
    via: via[row],
    state: state[row],
    parts: nextParts(parts[row]),
  }));
}
