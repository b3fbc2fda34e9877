export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

/** The first item of each key, in order. */
export function uniqueBy<T>(items: Iterable<T>, keyOf: (item: T) => string): T[] {
  return [...groupBy(items, keyOf).values()].map(([first]) => first);
}

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, [T, ...T[]]> {
  const groups = new Map<K, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Splits the items wherever the key changes. */
export function runsOf<T>(items: T[], keyOf: (item: T) => unknown): [T, ...T[]][] {
  const keys = items.map(keyOf);
  let run = 0;
  const numbered = items.map((item, index) => ({ item, run: keys[index] === keys[index - 1] ? run : ++run }));
  return [...groupBy(numbered, (one) => one.run).values()].map((same) => same.map(({ item }) => item) as [T, ...T[]]);
}

/** Equal values once each, with the names of the nodes that have them. */
export function onNodes<T extends object>(found: { name: string; value: T }[]): (T & { nodes: string[] })[] {
  const groups = [...groupBy(found, ({ value }) => JSON.stringify(value)).values()];
  return groups.map((same) => ({ ...same[0].value, nodes: same.map(({ name }) => name) }));
}

/** Remembers each key's value, so that concurrent callers share one promise. */
export function remember<K, V>(memory: Map<K, V> | WeakMap<K & object, V>, key: K, make: () => V): V {
  const values = memory as Map<K, V>;
  if (!values.has(key)) values.set(key, make());
  return values.get(key) as V;
}
