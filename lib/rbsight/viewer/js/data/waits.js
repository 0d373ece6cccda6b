/** @import { Slice } from "./slice.js" */
import { ranking } from "./tree.js";

/** The rows of `report -f waits`, the longest first. @param {Slice} slice */
export function waitsOf(slice) {
  return slice.memo.get("waits", () => {
    const { model } = slice;
    const { waits } = model.rows;
    const sums = waits.length ? slice.byKey((stack, context) => model.waitOf(stack, context), waits.length) : null;
    return sums ? ranking(sums).map((id) => ({ ...waits[id], total: sums[id] })) : [];
  });
}
