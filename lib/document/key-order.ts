// A JavaScript object puts keys such as "443" first, in ascending order. A template must see them as they were written.
const written = new WeakMap<object, string[]>();

/** Like `Object.fromEntries`, and `entriesInOrder` gives the entries back in this order. */
export function objectInOrder<T>(entries: [string, T][]): Record<string, T> {
  const object = Object.fromEntries(entries);
  if (entries.some(([key]) => /^\d+$/.test(key))) written.set(object, [...new Set(entries.map(([key]) => key))]);
  return object;
}

export function entriesInOrder(object: object): [string, unknown][] {
  const order = written.get(object);
  if (!order) return Object.entries(object);
  const keys = new Set([...order.filter((key) => Object.hasOwn(object, key)), ...Object.keys(object)]);
  return [...keys].map((key) => [key, (object as Record<string, unknown>)[key]]);
}
