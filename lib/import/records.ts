/** The mapping without its undefined values, or undefined when nothing is left. */
export function defined<T extends object>(mapping: T): T | undefined {
  const entries = Object.entries(mapping).filter(([, value]) => value !== undefined);
  return entries.length > 0 ? (Object.fromEntries(entries) as T) : undefined;
}

export function unlessEmpty<T>(items: (T | undefined)[]): T[] | undefined {
  const present = items.filter((item) => item !== undefined);
  return present.length > 0 ? present : undefined;
}
