// The viewer works out its own figures. They must be those of `report -f json`, to the nanosecond.
import assert from "node:assert/strict";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { Branches } from "../../lib/rbsight/viewer/js/data/branches.js";
import { calleesOf, callersOf } from "../../lib/rbsight/viewer/js/data/edges.js";
import { lineCosts } from "../../lib/rbsight/viewer/js/data/lines.js";
import { sumOf } from "../../lib/rbsight/viewer/js/data/memo.js";
import { Model } from "../../lib/rbsight/viewer/js/data/model.js";
import { invalidationsOf, sitesOf } from "../../lib/rbsight/viewer/js/data/sites.js";
import { Slice } from "../../lib/rbsight/viewer/js/data/slice.js";
import { readColumns } from "../../lib/rbsight/viewer/js/data/unpack.js";
import { NAMES, read, reportsOf } from "./pages.js";

function modelOf(name) {
  const html = read(`${name}.html`);
  const part = (id) => gunzipSync(Buffer.from(new RegExp(`id="${id}">([^<]*)<`).exec(html)[1], "base64"));
  const rows = JSON.parse(part("rows"));
  return new Model(rows, readColumns(part("columns"), rows.columns));
}

const sliceOf = (model, fragment = "") =>
  new Slice(model, { idle: "1", ...Object.fromEntries(new URLSearchParams(fragment)) });
const pathOf = (model, file) => model.rows.files[file]?.path ?? null;

function assertSameRows(actual, expected) {
  const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();
  assert.deepEqual(sorted(actual), sorted(expected));
}

function checkFunctions(slice, report, suffix) {
  const { model } = slice;
  const counted = ([, , , total, calls]) => total || calls;
  const calls = slice.ownByFunction("calls");
  assertSameRows(
    model.functions.name
      .map((name, fn) => [
        name,
        pathOf(model, model.functions.file[fn]),
        slice.selfByFunction()[fn],
        slice.totalByFunction()[fn],
        calls[fn],
      ])
      .filter(counted),
    report.functions
      .map((row) => [row.name, row.file ?? null, row[`self_${suffix}`], row[`total_${suffix}`], row.calls ?? 0])
      .filter(counted),
  );
  assert.ok(slice.totalByFunction().every((total) => total <= slice.whole));
}

function checkLines(slice, report, suffix) {
  const actual = slice.model.rows.files.flatMap(({ path }, file) =>
    Array.from(lineCosts(slice, file), ([line, { self, total }]) => [path, line, self, total]),
  );
  const expected = report.lines.map((row) => [row.file, row.line, row[`self_${suffix}`], row[`total_${suffix}`]]);
  assertSameRows(
    actual,
    expected.filter(([, , , total]) => total > 0),
  );
}

function checkSites(slice, report) {
  const { model } = slice;
  const called = ([, , , calls]) => calls > 0;
  assertSameRows(
    sitesOf(slice)
      .map((site) => [
        pathOf(model, site.file),
        site.line,
        site.name,
        site.calls,
        site.misses,
        site.state,
        site.cause || null,
        site.classes,
      ])
      .filter(called),
    report.sites
      .map((site) => [site.file, site.line, site.method, site.calls, site.misses, site.state, site.cause, site.classes])
      .filter(called),
  );
  if (slice.withoutGems) return;
  assertSameRows(
    invalidationsOf(slice).map((row) => [pathOf(model, row.file), row.line, row.cause, row.times]),
    report.invalidations.map((row) => [row.file, row.line, row.cause, row.count]),
  );
}

for (const name of NAMES) {
  test(`${name} agrees with the JSON report`, () => {
    const model = modelOf(name);
    for (const [fragment, report] of Object.entries(reportsOf(name))) {
      const slice = sliceOf(model, fragment);
      const suffix = slice.amount === "time" ? "ns" : slice.amount;
      checkFunctions(slice, report, suffix);
      if (report.mode === "sites") checkSites(slice, report);
      else if (report.lines && !slice.withoutGems) checkLines(slice, report, suffix);
    }
  });
}

/** Every path of functions with its own amount, the slow and sure way. */
function pathsOf(slice) {
  return Array.from(slice.own(), (amount, node) => ({
    amount,
    fns: slice.tree.pathTo(node).map((step) => slice.tree.key[step]),
  })).filter(({ amount }) => amount > 0);
}

test("an edge counts each stack once, under recursion too", () => {
  const slice = sliceOf(modelOf("shop-trace"));
  const paths = pathsOf(slice);
  const through = (caller, callee) =>
    sumOf(paths, ({ fns, amount }) => (fns.some((fn, at) => fn === callee && fns[at - 1] === caller) ? amount : 0));
  for (const name of ["Object#even", "Object#odd", "Object#spin"]) {
    const fn = slice.model.functions.name.indexOf(name);
    assert.ok(callersOf(slice, fn).length > 0);
    for (const edge of callersOf(slice, fn)) assert.equal(edge.total, through(edge.fn, fn));
    for (const edge of calleesOf(slice, fn)) assert.equal(edge.total, through(fn, edge.fn));
  }
});

test("every box of every flame graph holds the stacks that start with its path, and its token finds it", () => {
  const slice = sliceOf(modelOf("shop-trace"));
  const even = slice.model.functions.name.indexOf("Object#even");
  const all = pathsOf(slice);
  const through = all.filter(({ fns }) => fns.includes(even));
  const graphs = [
    [false, -1, all.map(({ fns, amount }) => [fns, amount])],
    [true, -1, all.map(({ fns, amount }) => [fns.toReversed(), amount])],
    [false, even, through.map(({ fns, amount }) => [fns.slice(fns.indexOf(even) + 1), amount])],
    [true, even, through.map(({ fns, amount }) => [fns.slice(0, fns.indexOf(even)).reverse(), amount])],
  ];
  for (const [inverted, only, stacks] of graphs) {
    const branches = new Branches(slice, inverted, only);
    const pending = [[branches.root, stacks]];
    for (const [branch, own] of pending) {
      assert.equal(
        branch.total,
        sumOf(own, ([, amount]) => amount),
      );
      const children = branches.children(branch);
      assert.equal(children.length, new Set(own.flatMap(([fns]) => fns[branch.depth] ?? [])).size);
      assert.equal(branches.find(branches.token(branch) ?? undefined), branch);
      for (const child of children) pending.push([child, own.filter(([fns]) => fns[branch.depth] === child.fn)]);
    }
    assert.ok(pending.length > 3);
  }
});

test("a range of the whole run has the totals' figures, by the CPU clock too", () => {
  for (const name of ["shop-sample", "cpu"]) {
    const model = modelOf(name);
    const { whole } = sliceOf(model);
    assert.ok(Math.abs(sliceOf(model, `range=0-${model.endNs}`).whole - whole) < whole / 100, name);
  }
  assert.equal(modelOf("cpu").spanWorth().exact, false);
});

test("a wait for a CPU is a state of its own, and no work", () => {
  const model = modelOf("starved");
  assert.equal(sliceOf(model).sum("cpu_wait"), 750e6);
  assert.equal(sliceOf(model).sum("working"), 1250e6);
  assert.equal(sliceOf(model, "state=cpu_wait").whole, 750e6);
});
