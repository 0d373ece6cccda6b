// The viewer works out its own figures. They must be those of `report -f json`, to the nanosecond.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Branches } from "../../lib/rbsight/viewer/js/data/branches.js";
import { calleesOf, callersOf } from "../../lib/rbsight/viewer/js/data/edges.js";
import { sumOf } from "../../lib/rbsight/viewer/js/data/memo.js";
import { Slice } from "../../lib/rbsight/viewer/js/data/slice.js";
import { amountText, percent } from "../../lib/rbsight/viewer/js/ui/units.js";
import { assertAgrees, assertSameFindings, assertSameGroups, modelOf } from "./agreement.js";
import { NAMES, read, reportsOf } from "./pages.js";

const sliceOf = (model, fragment = "") =>
  new Slice(model, { idle: "1", ...Object.fromEntries(new URLSearchParams(fragment)) });

for (const name of NAMES) {
  test(`${name} agrees with the JSON report`, () => {
    const model = modelOf(name);
    for (const [fragment, report] of Object.entries(reportsOf(name))) {
      assertAgrees(sliceOf(model, fragment), report);
    }
  });
}

for (const name of NAMES.filter((one) => one.startsWith("seeded-"))) {
  test(`${name} agrees with the reports under random filters`, () => {
    const model = modelOf(name);
    const cases = JSON.parse(read(`${name}.cases`));
    for (const { state, by, options, report, findings, refusal } of cases) {
      const { key, value, from } = state.took ?? {};
      const series = model.rows.series.findIndex((one) => one.key === key && one.value === value);
      const slice = new Slice(model, { ...state, took: state.took && `${series}-${from}-1e15` });
      try {
        if (refusal) {
          assert.equal(slice.whole, 0, refusal);
          continue;
        }
        assertAgrees(slice, report);
        assertSameGroups(slice, by, report.by);
        assertSameFindings(slice, findings);
      } catch (error) {
        throw new Error(`under ${JSON.stringify({ ...options, by })}`, { cause: error });
      }
    }
    assert.ok(cases.filter(({ report }) => report?.functions.length).length > cases.length / 2);
  });
}

test("numbers are written as the terminal writes them, ties too", () => {
  for (const [number, ...texts] of JSON.parse(read("units.cases"))) {
    const amounts = ["nanoseconds", "bytes", "cycles", "count"].map((unit) => amountText(number, unit));
    assert.deepEqual([...amounts, percent(number, 4000)], texts);
  }
  assert.equal(amountText(5_405_000, "bytes"), "5.40 MB");
});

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

test("spans that outlast their thread's time are scaled down to it, and count as estimates", () => {
  const model = modelOf("seeded-sample");
  const { whole } = sliceOf(model, "thread=main");
  assert.ok(Math.abs(sliceOf(model, `thread=main&range=0-${model.endNs}`).whole - whole) < 1000);
  assert.equal(modelOf("cpu").spanWorth().exact, false);
});

test("a wait for a CPU is a state of its own, and no work", () => {
  const model = modelOf("starved");
  assert.equal(sliceOf(model).sum("cpu_wait"), 750e6);
  assert.equal(sliceOf(model).sum("working"), 1250e6);
  assert.equal(sliceOf(model, "state=cpu_wait").whole, 750e6);
});
