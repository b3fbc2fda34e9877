import { remember } from '../../collections.ts';

/** When a node had a transaction of a run. The times are on this process's own stopwatch, so a wrong clock cancels out. */
export interface RunTime {
  run: string;
  /** Known until the node reboots. */
  byUptime?: number;
  byNodeClock?: number;
}

// An archive keeps a file's time to the second only.
const CLOCK_GRAIN_MS = 1500;

/**
 * Which of two runs came first. A node that had both knows, and so does a chain of such nodes. For runs that are not
 * linked in that way, the nodes' uptimes tell; after a reboot, only the nodes' and the controllers' clocks together.
 */
export class RunOrder {
  readonly #next = new Map<string, Set<string>>();
  readonly #previous = new Map<string, Set<string>>();
  readonly #times = new Map<string, RunTime>();

  /** Each list is one node's, oldest first. */
  constructor(lists: RunTime[][]) {
    for (const list of lists) {
      for (const [index, time] of list.entries()) {
        const { run } = time;
        const known = this.#times.get(run);
        this.#times.set(run, {
          run,
          byUptime: known?.byUptime ?? time.byUptime,
          byNodeClock: known?.byNodeClock ?? time.byNodeClock,
        });
        const earlier = list[index - 1]?.run ?? run;
        if (earlier === run) continue;
        remember(this.#next, earlier, () => new Set()).add(run);
        remember(this.#previous, run, () => new Set()).add(earlier);
      }
    }
  }

  /** For showing. Where the order cannot be told, it goes by the ids. */
  newestFirst(): string[] {
    const left = new Set(this.#times.keys());
    const order: string[] = [];
    while (left.size > 0) {
      const latest = [...left].filter((run) => ![...(this.#next.get(run) ?? [])].some((next) => left.has(next)));
      // Two runs can pass each other while a node reboots.
      const newest = (latest.length > 0 ? latest : [...left]).reduce((a, b) =>
        (this.#isLater(a, b) ?? a > b) ? a : b,
      );
      left.delete(newest);
      order.push(newest);
    }
    return order;
  }

  /** The runs that came after this one, and those that may have. */
  after(run: string): { later: Set<string>; doubtful: Set<string> } {
    const earlier = reach([run], this.#previous);
    const others = [...this.#times.keys()].filter((other) => other !== run && !earlier.has(other));
    const seenLater = others.filter((other) => this.#isLater(other, run));
    const later = new Set([...seenLater, ...reach([run, ...seenLater], this.#next)]);
    const seenEarlier = others.filter((other) => !later.has(other) && this.#isLater(other, run) === false);
    const placed = new Set([...later, ...seenEarlier, ...reach(seenEarlier, this.#previous)]);
    later.delete(run);
    return { later, doubtful: new Set(others.filter((other) => !placed.has(other))) };
  }

  #isLater(run: string, other: string): boolean | undefined {
    const [a, b] = [this.#times.get(run), this.#times.get(other)];
    if (a?.byUptime !== undefined && b?.byUptime !== undefined) return a.byUptime > b.byUptime;
    if (a?.byNodeClock === undefined || b?.byNodeClock === undefined) return undefined;
    const gap = a.byNodeClock - b.byNodeClock;
    return Math.abs(gap) < CLOCK_GRAIN_MS || gap > 0 === run > other ? run > other : undefined;
  }
}

function reach(from: string[], links: Map<string, Set<string>>): Set<string> {
  const found = new Set(from.flatMap((run) => [...(links.get(run) ?? [])]));
  for (const run of found) for (const next of links.get(run) ?? []) found.add(next);
  return found;
}
