import { setTimeout as pause } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import { remember } from '../collections.ts';
import { DroppedError } from './failures.ts';

// sshd starts to drop connections at 10 that have not logged in yet, and other people use it too.
const HANDSHAKES = 8;
const RETRIES = 6;

/** Keeps the logins at each server under its MaxStartups. Logins at different servers never wait for each other. */
export class Pacer {
  readonly #limits = new Map<string, LimitFunction>();
  readonly #firstPauseMs: number;

  constructor(firstPauseMs = 100) {
    this.#firstPauseMs = firstPauseMs;
  }

  run<T>(server: string, logIn: () => Promise<T>): Promise<T> {
    const limit = remember(this.#limits, server, () => pLimit(HANDSHAKES));
    return limit(async () => {
      for (let retry = 0; ; retry++) {
        try {
          return await logIn();
        } catch (error) {
          if (!(error instanceof DroppedError) || retry === RETRIES) throw error;
          // Two remain, so that one hanging login does not hold up all the others.
          limit.concurrency = Math.max(2, limit.concurrency - 1);
          await pause(this.#firstPauseMs * 2 ** retry * (0.5 + Math.random()));
        }
      }
    });
  }
}
