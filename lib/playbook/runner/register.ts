// What becomes of a step's outcome: `register`, `notify`, and keeping a secret one hidden.
import { attempt } from '../../errors.ts';
import { computed } from '../read/variables.ts';
import { Iteration, type Taken } from './iteration.ts';
import type { Host, Outcome } from './model.ts';
import { namesNotified } from './notify.ts';
import { SKIPPED, unknownOutcome } from './outcomes.ts';
import { isOwnHandler } from './own-handlers.ts';
import type { Walk } from './state.ts';

export function register({ step, doubt }: Iteration, outcome: Outcome, hosts: Host[]): void {
  const { register: name } = step.data;
  if (name === undefined) return;
  const isMoot = doubt && outcome !== SKIPPED && attempt(() => outcome.isChanged()) === false;
  const seen = doubt && outcome !== SKIPPED ? unknownOutcome(doubt, isMoot ? { changed: false } : {}) : outcome;
  for (const { variables } of hosts)
    variables.set.set(
      name,
      computed(() => seen.read(), outcome.isSecret),
    );
}

export function noted(one: Taken, taken: Taken[]): Outcome {
  const { iteration, outcome } = one;
  const { host } = iteration;
  taken.push(one);
  if (outcome === SKIPPED) return outcome;
  for (const name of (!outcome.failure && attempt(() => namesNotified(iteration))) || []) {
    if (!isOwnHandler(name, iteration)) host.notified.set(name, [...(host.notified.get(name) ?? []), outcome]);
  }
  const isSecret = attempt(() => iteration.isSensitive) ?? true;
  return isSecret ? hidden(outcome, iteration.walk) : outcome;
}

function hidden(outcome: Outcome, walk: Walk): Outcome {
  const read: Outcome['read'] = () => {
    const result = outcome.read();
    const { stdout, content } = result as Record<string, unknown>;
    walk.access.hide([stdout, content].filter((text) => typeof text === 'string'));
    return result;
  };
  return { ...outcome, read, isSecret: true, failure: outcome.failure && { ...outcome.failure, isSecret: true } };
}
