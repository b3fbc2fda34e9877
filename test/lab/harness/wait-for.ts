import { setTimeout as pause } from 'node:timers/promises';

const POLL_INTERVAL_MS = 25;

/** Polls until `condition` gives a truthy value, and returns it. A condition that throws counts as "not yet". */
export async function waitFor<T>(description: string, condition: () => T | Promise<T>, { timeout = 30_000 } = {}) {
  const deadline = performance.now() + timeout;
  for (;;) {
    let cause: unknown;
    try {
      const value = await condition();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
    if (performance.now() >= deadline) {
      const detail = cause instanceof Error ? `: ${cause.message}` : '';
      throw new Error(`Gave up after ${timeout} ms waiting for ${description}${detail}`, { cause });
    }
    await pause(POLL_INTERVAL_MS);
  }
}
