// The runner goes ahead of the nodes, and stops only where a step reads what it does not have yet.
import { setTimeout as sleep } from 'node:timers/promises';
import { NodeError } from '../../errors.ts';

/** Thrown to the runner, and never shown. A stack trace for each step of each node would cost more than the step. */
class Signal extends Error {
  constructor(message: string) {
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    super(message);
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** The value depends on a change that is still to come. A plan goes on without it, and an apply makes the change. */
export class Unknown extends Signal {
  /** The step that has to run first. */
  readonly step: string;

  constructor(step: string) {
    super(`it is not known before "${step}" has run`);
    this.step = step;
  }
}

/** `compare` the steps so far with the nodes, `commit` their changes, or do some other work. */
export type Need = 'compare' | 'commit' | (() => Promise<unknown>);

/** The value can be had without changing anything. */
export class NotYet extends Signal {
  readonly need: Need;

  constructor(need: Need) {
    super('a value was read before it was fetched');
    this.need = need;
  }
}

/** It yields what it waits for, so `validate` and `render` walk a playbook without waiting at all. */
export type Walking<T = void> = Generator<Need[], T, void>;

/** Repeats pure work until it has what it reads. When applying, nothing stays unknown. */
export function* knowing<T>(isApplying: boolean, work: () => T): Walking<T | Unknown> {
  for (let hasCommitted = false; ; ) {
    try {
      return work();
    } catch (error) {
      if (error instanceof NotYet) yield [error.need];
      else if (!(error instanceof Unknown)) throw error;
      else if (hasCommitted) throw new NodeError(`a step needs the result of "${error.step}", which has not run`);
      else if (!isApplying) return error;
      else {
        hasCommitted = true;
        yield ['commit'];
      }
    }
  }
}

export function* awaiting<T>(work: () => Promise<T>): Walking<T> {
  let outcome: PromiseSettledResult<T> | undefined;
  yield [async () => ([outcome] = await Promise.allSettled([work()]))];
  if (outcome?.status === 'fulfilled') return outcome.value;
  throw outcome?.reason;
}

/** An interrupt cuts it short. */
export function* pausing(seconds: number, signal: AbortSignal | undefined): Walking {
  yield [() => sleep(Math.max(0, seconds) * 1000, undefined, { signal }).catch(() => {})];
}

/** Advances several walks side by side, so that they wait together. */
export function* sideBySide<T>(walks: Walking<T>[]): Walking<T[]> {
  const results: T[] = [];
  let going = [...walks.entries()];
  while (going.length > 0) {
    const needs: Need[] = [];
    going = going.filter(([index, walk]) => {
      const { done, value } = walk.next();
      if (done) results[index] = value;
      else needs.push(...value);
      return !done;
    });
    if (needs.length > 0) yield needs;
  }
  return results;
}
