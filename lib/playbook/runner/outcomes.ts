// What `register` keeps. In a plan, a result may be known only in part.
import { InputError, NodeError } from '../../errors.ts';
import type { Result } from '../modules/module.ts';
import { asText } from '../read/arguments.ts';
import { lineOf } from '../read/model.ts';
import { LazyRecord } from '../template/values/lazy.ts';
import type { Iteration } from './iteration.ts';
import type { Failure, Outcome } from './model.ts';
import type { Unknown } from './waiting.ts';

export const SKIPPED = knownOutcome({ changed: false, skipped: true, skip_reason: 'Conditional result was False' });

export function knownOutcome(result: Result, failure?: Failure): Outcome {
  return { read: () => result, isChanged: () => result.changed === true, failure };
}

/** `known` holds the keys that can be told all the same. */
export function unknownOutcome(cause: Unknown, known: Result = {}): Outcome {
  const refuse = (): never => {
    throw cause;
  };
  const record = new LazyRecord(refuse, (key) => (Object.hasOwn(known, key) ? known[key] : refuse()));
  return { read: () => record, isChanged: () => record.read('changed') === true };
}

export function failedOutcome(iteration: Iteration, error: InputError | NodeError): Outcome {
  const msg = error instanceof InputError ? error.problems.map(({ message }) => message).join('; ') : error.message;
  const result = { changed: false, failed: true, msg };
  return knownOutcome(result, { error, step: iteration.step, result });
}

/** Completes a module's result, and words its failure. */
export function outcomeOf(iteration: Iteration, given: Result, cause?: NodeError): Outcome {
  const result: Result = { changed: false, ...given, failed: given.failed === true };
  for (const stream of ['stdout', 'stderr']) {
    const text = result[stream];
    if (typeof text === 'string')
      result[`${stream}_lines`] ??= text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/);
  }
  if (!result.failed) return knownOutcome(result);
  const isHidden = iteration.isSensitive;
  const reason = cause?.message ?? (isHidden ? 'its result is hidden' : asText(result.msg ?? 'its result says so'));
  const streams = isHidden ? [] : [result.stdout, result.stderr].filter(Boolean).map(asText);
  const output = cause?.output ?? streams.join('\n').split('\n').slice(-30).join('\n');
  const message = `"${iteration.label}" at ${lineOf(iteration.step)} failed: ${reason}`;
  const error = new NodeError(message, { output, remedy: cause?.remedy });
  return knownOutcome(result, { error, step: iteration.step, result });
}

/** The same with further keys. */
export function withKeys(outcome: Outcome, keys: Result): Outcome {
  return {
    ...outcome,
    isChanged: () => ('changed' in keys ? keys.changed === true : outcome.isChanged()),
    read() {
      const result = outcome.read();
      if (!(result instanceof LazyRecord)) return { ...result, ...keys };
      const read = (key: string): unknown => (Object.hasOwn(keys, key) ? keys[key] : result.read(key));
      return new LazyRecord(() => [...new Set([...result.keys(), ...Object.keys(keys)])], read);
    },
  };
}

/** Of a step with a loop. */
export function joinOutcomes(outcomes: Outcome[]): Outcome {
  const failure = outcomes.find((outcome) => outcome.failure)?.failure;
  const isChanged = (): boolean => anyChanged(outcomes);
  const isSkipped = (): boolean => outcomes.every((outcome) => keyOf(outcome, 'skipped') === true);
  const readers: Record<string, () => unknown> = {
    results: () => outcomes.map((outcome) => outcome.read()),
    changed: isChanged,
    skipped: isSkipped,
    failed: () => outcomes.some((outcome) => keyOf(outcome, 'failed') === true) || undefined,
    msg: () => (failure ? 'One or more items failed' : isSkipped() ? 'All items skipped' : 'All items completed'),
  };
  const record = new LazyRecord(
    () => Object.keys(readers).filter((key) => readers[key]?.() !== undefined),
    (key) => (Object.hasOwn(readers, key) ? readers[key]?.() : undefined),
  );
  const isSecret = outcomes.some((outcome) => outcome.isSecret);
  return { read: () => record, isChanged, failure, isSecret };
}

/** One that is known to have changed decides, whatever is unknown of the others. */
export function anyChanged(outcomes: Outcome[]): boolean {
  const obstacles: unknown[] = [];
  for (const outcome of outcomes) {
    try {
      if (outcome.isChanged()) return true;
    } catch (error) {
      obstacles.push(error);
    }
  }
  if (obstacles.length > 0) throw obstacles[0];
  return false;
}

function keyOf(outcome: Outcome, key: string): unknown {
  const result = outcome.read();
  return result instanceof LazyRecord ? result.read(key) : result[key];
}
