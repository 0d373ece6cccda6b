// Holds what the viewer works out against `report -f json` under the same filters.
import assert from "node:assert/strict";
import { gunzipSync } from "node:zlib";
import { labelOf } from "../../lib/rbsight/viewer/js/data/dimensions.js";
import { eventsOf } from "../../lib/rbsight/viewer/js/data/events.js";
import { hotMethod, loopedQueries, muchGc } from "../../lib/rbsight/viewer/js/data/findings.js";
import { entryTimes, groupsOf } from "../../lib/rbsight/viewer/js/data/groups.js";
import { hottestLines, lineCosts } from "../../lib/rbsight/viewer/js/data/lines.js";
import { grouped, sumOf } from "../../lib/rbsight/viewer/js/data/memo.js";
import { Model } from "../../lib/rbsight/viewer/js/data/model.js";
import { estimateOf, invalidationsOf, sitesOf } from "../../lib/rbsight/viewer/js/data/sites.js";
import { readColumns } from "../../lib/rbsight/viewer/js/data/unpack.js";
import { waitsOf } from "../../lib/rbsight/viewer/js/data/waits.js";
import { percent } from "../../lib/rbsight/viewer/js/ui/units.js";
import { read } from "./pages.js";

/** The figures of a range or of slow entries are scaled, and each sample is rounded to a nanosecond. */
const SCALED_NS = 2000;

export function modelOf(name) {
  const html = read(`${name}.html`);
  const part = (id) => gunzipSync(Buffer.from(new RegExp(`id="${id}">([^<]*)<`).exec(html)[1], "base64"));
  const rows = JSON.parse(part("rows"));
  return new Model(rows, readColumns(part("columns"), rows.columns));
}

const pathOf = ({ model }, file) => model.rows.files[file]?.path ?? null;
const suffixOf = ({ amount }) => (amount === "time" ? "ns" : amount);

/** A row is [what it is, its counts, its amounts]. Those that are the same thing are added up. */
function assertSameRows(slice, what, actual, expected) {
  const slack = slice.range || slice.took ? SCALED_NS : 0;
  const [ours, theirs] = [actual, expected].map((rows) => grouped(rows, ([key]) => JSON.stringify(key)));
  for (const key of new Set([...ours.keys(), ...theirs.keys()])) {
    const sides = [ours, theirs].map((rows) => rows.get(key) ?? []);
    for (const [part, most] of [
      [1, 0],
      [2, slack],
    ]) {
      sides.flat()[0][part]?.forEach((_, at) => {
        const [a, b] = sides.map((rows) => sumOf(rows, (row) => row[part][at] ?? 0));
        assert.ok(
          Math.abs(a - b) <= most,
          `${what} ${key}, figure ${part}.${at}: ${a} in the page, ${b} in the report`,
        );
      });
    }
  }
}

function checkFunctions(slice, report) {
  const { name, file, line } = slice.model.functions;
  const suffix = suffixOf(slice);
  assertSameRows(
    slice,
    "method",
    name.map((own, fn) => [
      [own, pathOf(slice, file[fn]), line[fn]],
      [slice.ownByFunction("calls")[fn]],
      [
        slice.selfByFunction()[fn],
        slice.totalByFunction()[fn],
        "samples" in report ? slice.ownByFunction("working")[fn] : 0,
      ],
    ]),
    report.functions.map((row) => [
      [row.name, row.file ?? null, row.line ?? 0],
      [row.calls],
      [row[`self_${suffix}`], row[`total_${suffix}`], row.self_running_ns],
    ]),
  );
  assert.ok(slice.totalByFunction().every((total) => total <= slice.whole));
}

function checkLines(slice, report) {
  const suffix = suffixOf(slice);
  assertSameRows(
    slice,
    "line",
    slice.model.rows.files.flatMap(({ path }, file) =>
      Array.from(lineCosts(slice, file), ([line, { self, total }]) => [[path, line], [], [self, total]]),
    ),
    report.lines.map((row) => [[row.file, row.line], [], [row[`self_${suffix}`], row[`total_${suffix}`]]]),
  );
}

function checkSites(slice, report) {
  assertSameRows(
    slice,
    "site",
    sitesOf(slice).map((site) => [
      [pathOf(slice, site.file), site.line, site.name, site.state, site.cause || null, site.classes],
      [site.calls, site.misses],
    ]),
    report.sites.map((site) => [
      [site.file, site.line, site.method, site.state, site.cause, site.classes],
      [site.calls, site.misses],
    ]),
  );
  assertSameRows(
    slice,
    "invalidation",
    invalidationsOf(slice).map((row) => [[pathOf(slice, row.file), row.line, row.cause], [row.times]]),
    report.invalidations.map((row) => [[row.file, row.line, row.cause], [row.count]]),
  );
  if (!slice.narrowed) assert.equal(estimateOf(slice).lostNs, report.dispatch.lost_ns);
}

function checkEvents(slice, report) {
  assertSameRows(
    slice,
    "event",
    eventsOf(slice).map((row) => [
      [row.kind, row.name, pathOf(slice, row.file), row.line, row.looped],
      [row.times, row.durationNs],
    ]),
    report.events.map((row) => [
      [row.kind, row.name, row.file, row.line ?? 0, row.n_plus_one],
      [row.count, row.total_ns],
    ]),
  );
}

/** The report names a line even for a wait that may happen anywhere. */
function checkWaits(slice, report) {
  const anywhere = new Set(slice.model.rows.waits.filter(({ name }) => name === null).map(({ kind }) => kind));
  const keyOf = (kind, name, line) => (anywhere.has(kind) ? kind : [kind, name, line ?? 0]);
  assertSameRows(
    slice,
    "wait",
    waitsOf(slice).map((row) => [keyOf(row.kind, row.name, row.line), [], [row.total]]),
    report.waits.map((row) => [keyOf(row.kind, row.function, row.line), [], [row.total_ns]]),
  );
}

function checkRequires(slice, report) {
  const suffix = suffixOf(slice);
  const { total, tree } = slice.model.rows.requires[slice.amount];
  const listed = report.requires.filter((row) => row[`total_${suffix}`] >= Math.floor(total / 2000));
  assertSameRows(
    slice,
    "loaded file",
    tree.map((row) => [pathOf(slice, row.file), [row.self, row.total]]),
    listed.map((row) => [row.file, [row[`self_${suffix}`], row[`total_${suffix}`]]]),
  );
}

export function assertAgrees(slice, report) {
  const idle = slice.model.rows.contexts.some((context, id) => context.idle && slice.kept[id]);
  checkFunctions(slice, report);
  if (report.lines) checkLines(slice, report);
  if (report.sites && report.dispatch) checkSites(slice, report);
  if (report.events && !slice.byActivity) checkEvents(slice, report);
  if (report.waits && !idle && !slice.withoutGems) checkWaits(slice, report);
  if (report.requires && slice.usual && !slice.withoutGems) checkRequires(slice, report);
}

function assertSameLines(slice, groups) {
  assertSameRows(
    slice,
    "by line",
    hottestLines(slice).map(({ file, line, total }) => [`${slice.model.place(file, 0)}:${line}`, [], [total]]),
    groups.filter(({ value }) => value).map((group) => [group.value, [], [group[`total_${suffixOf(slice)}`]]]),
  );
}

/** With `report --by`, in the same order. */
export function assertSameGroups(slice, by, expected) {
  if (by === "line") return assertSameLines(slice, expected);
  const { dimensions, entries, rows } = slice.model;
  const dimension = dimensions.find(({ key }) => key === by || key === `label.${by}`);
  const valueOf = (shown) =>
    dimension.key === by ? shown : (labelOf(rows.contexts[dimension.values.indexOf(shown)], by) ?? null);
  const groups = groupsOf(slice, dimension);
  const called = rows.dispatch || rows.sampled;
  // Entries have no state and no class.
  const counted = (counts) => (slice.byActivity ? [] : counts);
  const at = ({ timed }, share) => timed.length && entries.percentile(timed, share, entryTimes(slice));
  assertSameRows(
    slice,
    `by ${by}`,
    groups.map((group) => [
      valueOf(group.value),
      counted([group.times, at(group, 50), at(group, 99), group.misses, called ? group.calls : 0]),
      [group.total],
    ]),
    expected.map((group) => [
      group.value,
      counted([
        group.count,
        ...(rows.sampled ? [group.p50_ns, group.p99_ns] : [0, 0]),
        group.misses,
        called ? group.calls : 0,
      ]),
      [group[`total_${suffixOf(slice)}`]],
    ]),
  );
  assert.deepEqual(
    groups
      .filter(({ total }) => total > SCALED_NS)
      .map(({ value }) => valueOf(value))
      .filter((value) => value !== null),
    expected
      .filter((group) => group[`total_${suffixOf(slice)}`] > SCALED_NS)
      .map(({ value }) => value)
      .filter((value) => value !== null),
  );
}

/** The terminal has those of the page's findings about time that have a line to blame. */
export function assertSameFindings(slice, expected) {
  const { model } = slice;
  if (model.rows.units[slice.amount] !== "nanoseconds") return assert.deepEqual(expected, []);
  const looped = loopedQueries(slice).find(({ file, whole }) => file >= 0 && whole);
  const found = Object.entries({
    n_plus_one: looped && { part: looped.durationNs, whole: looped.whole, blamed: looped },
    gc: muchGc(slice),
    hot_method: hotMethod(slice),
  }).filter(([, finding]) => finding?.blamed);
  assert.deepEqual(
    found.map(([kind, { part, whole, blamed }]) => [kind, percent(part, whole), model.place(blamed.file, blamed.line)]),
    expected.map(({ kind, figure, text }) => [kind, figure, /at (\S+:\d+)/.exec(text)[1]]),
  );
}
