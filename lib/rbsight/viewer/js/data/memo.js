/** Remembers results by name. */
export class Memo {
  /** @type {Map<string, unknown>} */
  #known = new Map();

  /** @template T @param {string} name @param {() => T} compute @returns {T} */
  get(name, compute) {
    if (!this.#known.has(name)) this.#known.set(name, compute());
    return /** @type {T} */ (this.#known.get(name));
  }
}

/** Remembers only the last result, for as long as its inputs stay the same. @template T */
export class Latest {
  /** @type {{ inputs: unknown[], value: T } | undefined} */
  #last;

  /** @param {unknown[]} inputs @param {() => T} compute */
  get(inputs, compute) {
    if (!this.#last?.inputs.every((input, index) => input === inputs[index])) this.#last = { inputs, value: compute() };
    return this.#last.value;
  }
}

/** @template T, K @param {Iterable<T>} items @param {(item: T) => K} keyOf */
export function grouped(items, keyOf) {
  /** @type {Map<K, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** @template T @param {Iterable<T>} items @param {(item: T) => number} valueOf */
export function sumOf(items, valueOf) {
  let sum = 0;
  for (const item of items) sum += valueOf(item);
  return sum;
}
