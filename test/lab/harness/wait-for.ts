import { setTimeout as pause } from 'node:timers/promises';

const SHORTEST_PAUSE_MS = 25;
const LONGEST_PAUSE_MS = 200;

/** Polls until `condition` gives a truthy value, and returns it. A condition that throws counts as "not yet". */
export async function waitFor<T>(
  description: string,
  condition: () => T | Promise<T>,
  { timeout = 30_000, longestPause = LONGEST_PAUSE_MS } = {},
) {
  const start = performance.now();
  for (;;) {
    let cause: unknown;
    try {
      const value = await condition();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
    const waited = performance.now() - start;
    if (waited >= timeout) {
      const detail = cause instanceof Error ? `: ${cause.message}` : '';
      throw new Error(`Gave up after ${timeout} ms waiting for ${description}${detail}`, { cause });
    }
    // Most conditions start a process, so a long wait at the first pace would keep a core busy.
    await pause(Math.min(SHORTEST_PAUSE_MS + waited / 10, longestPause));
  }
}
