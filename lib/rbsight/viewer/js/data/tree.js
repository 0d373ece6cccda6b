/** Nodes with a key each. Node 0 is the root, whose key is -1, and every other comes after its parent. */
export class Tree {
  /** @param {Int32Array} parent @param {Int32Array} key */
  constructor(parent, key) {
    this.size = parent.length;
    this.parent = parent;
    this.key = key;
    // 0 ends a list, as the root is nobody's child.
    this.first = new Int32Array(this.size);
    this.next = new Int32Array(this.size);
    for (let node = this.size - 1; node > 0; node--) {
      this.next[node] = this.first[parent[node]];
      this.first[parent[node]] = node;
    }
  }

  /**
   * The same nodes under other keys, which must keep siblings apart; what `merge` gives in that case.
   * @param {Int32Array} keys
   */
  renamed(keys) {
    const movedTo = new Int32Array(this.size);
    for (let node = 1; node < this.size; node++) movedTo[node] = node;
    return { tree: new Tree(this.parent, keys), movedTo };
  }

  /** @param {number} node */
  children(node) {
    const children = [];
    for (let child = this.first[node]; child; child = this.next[child]) children.push(child);
    return children;
  }

  /** From the outermost down to the node, without the root. @param {number} node */
  pathTo(node) {
    const path = [];
    for (let at = node; at > 0; at = this.parent[at]) path.push(at);
    return path.reverse();
  }

  /** Each node's value with those of all below it. @param {Float64Array} values */
  sumUp(values) {
    const sums = values.slice();
    for (let node = this.size - 1; node > 0; node--) sums[this.parent[node]] += sums[node];
    return sums;
  }

  /** Gives each node whose value is negative that of its parent, in place. @param {Int32Array} values */
  inherit(values) {
    for (let node = 1; node < this.size; node++) if (values[node] < 0) values[node] = values[this.parent[node]];
    return values;
  }

  /** Each node's entry in a table by key; -1 for the root. @param {ArrayLike<number>} table */
  lookUp(table) {
    const values = new Int32Array(this.size);
    values[0] = -1;
    for (let node = 1; node < this.size; node++) values[node] = table[this.key[node]];
    return values;
  }

  /**
   * The keys, but -1 wherever an ancestor has the same one: what counts recursion once.
   * @param {Int32Array} keys @param {number} count
   */
  outermost(keys, count) {
    const { first, next, parent } = this;
    const result = new Int32Array(this.size).fill(-1);
    const open = new Uint8Array(count);
    let node = first[0];
    while (node) {
      const key = keys[node];
      if (key >= 0 && !open[key]) {
        open[key] = 1;
        result[node] = key;
      }
      if (first[node]) {
        node = first[node];
        continue;
      }
      for (; node; node = parent[node]) {
        if (result[node] >= 0) open[result[node]] = 0;
        if (next[node]) break;
      }
      node = next[node];
    }
    return result;
  }

  /**
   * Joins the nodes whose paths of keys are equal. One with a negative key becomes its parent.
   * @param {Int32Array} keys
   */
  merge(keys) {
    const mask = 2 ** Math.ceil(Math.log2(this.size * 2)) - 1;
    const slots = new Int32Array(mask + 1);
    const movedTo = new Int32Array(this.size);
    const parent = new Int32Array(this.size);
    const key = new Int32Array(this.size);
    let count = 1;
    key[0] = -1;
    for (let node = 1; node < this.size; node++) {
      const above = movedTo[this.parent[node]];
      const wanted = keys[node];
      if (wanted < 0) {
        movedTo[node] = above;
        continue;
      }
      const hash = Math.imul(above, 0x9e3779b1) ^ Math.imul(wanted, 0x85ebca6b);
      let slot = (hash ^ (hash >>> 15)) & mask;
      while (slots[slot] && (parent[slots[slot]] !== above || key[slots[slot]] !== wanted)) slot = (slot + 1) & mask;
      if (!slots[slot]) {
        parent[count] = above;
        key[count] = wanted;
        slots[slot] = count++;
      }
      movedTo[node] = slots[slot];
    }
    return { tree: new Tree(parent.subarray(0, count), key.subarray(0, count)), movedTo };
  }
}

/**
 * The sum of the values for each of `count` keys.
 * @param {Float64Array} values
 * @param {Int32Array} keys
 * @param {number} count
 */
export function sumBy(values, keys, count) {
  const sums = new Float64Array(count);
  for (let row = 0; row < values.length; row++) if (keys[row] >= 0) sums[keys[row]] += values[row];
  return sums;
}

/** The indexes of the positive values, largest first. @param {Float64Array} values */
export function ranking(values) {
  const ids = [];
  for (let id = 0; id < values.length; id++) if (values[id] > 0) ids.push(id);
  return ids.sort((a, b) => values[b] - values[a]);
}
