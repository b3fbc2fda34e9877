// Tells which of two balancers has the later value of a switch, without a clock.

/**
 * How often a switch was set, by the balancers that the run reached: { 'lb-1,lb-2': 3, 'lb-1': 1 }. A single number
 * could not show that each of two balancers was switched while the other was away.
 */
export type Counter = Record<string, number>;

/** What one balancer has of one switch. */
export interface Position {
  balancer: string;
  value: string;
  counter: Counter;
}

export function merged(positions: Position[]): Counter {
  const all = positions.flatMap(({ counter }) => Object.entries(counter));
  return Object.fromEntries(all.toSorted(([, a], [, b]) => a - b));
}

/** For a run that sets the switch on these balancers. */
export function counted(positions: Position[]): Counter {
  const reached = positions
    .map(({ balancer }) => balancer)
    .toSorted()
    .join();
  const before = merged(positions);
  return { ...before, [reached]: countIn(before, reached) + 1 };
}

/** One that was set after all those with another value. Undefined when that cannot be told. */
export function latestOf<T extends Position>(positions: T[]): T | undefined {
  return positions.find((one) => positions.every((other) => other.value === one.value || isLater(one, other)));
}

/** A comment, so that the counter changes in one rename with its switch. */
export function counterLine(name: string, counter: Counter = {}): string {
  const counts = Object.entries(counter).map(([reached, count]) => `${reached}=${count}`);
  return counts.length > 0 ? `# switched ${name} ${counts.toSorted().join(' ')}\n` : '';
}

/** By the switch's name, from the lines that start with `prefix`. */
export function parseCounters(text: string, prefix: string): Record<string, Counter> {
  const lines = text.matchAll(new RegExp(`^${prefix}# switched (\\S+)((?: [^\\s=]+=\\d{1,15})+)$`, 'gm'));
  const counterOf = (counts: string): Counter =>
    Object.fromEntries([...counts.matchAll(/(\S+)=(\d+)/g)].map(([, reached, count]) => [reached, Number(count)]));
  return Object.fromEntries([...lines].map(([, name, counts = '']) => [name, counterOf(counts)]));
}

function isLater({ counter }: Position, other: Position): boolean {
  const theirs = Object.entries(other.counter);
  const ours = Object.entries(counter);
  // It had a counter once, so a person or an earlier release has rewritten its file, and nobody knows when.
  if (theirs.length === 0 && ours.some(([reached]) => reached.split(',').includes(other.balancer))) return false;
  return (
    theirs.every(([reached, count]) => countIn(counter, reached) >= count) &&
    ours.some(([reached, count]) => count > countIn(other.counter, reached))
  );
}

function countIn(counter: Counter, reached: string): number {
  return Object.hasOwn(counter, reached) ? (counter[reached] ?? 0) : 0;
}
