// The steps of which a plan cannot tell whether they run, what they do, or how they end.
import { attempt, describeProblem, InputError } from '../../errors.ts';
import type { Node } from '../../inventory/inventory.ts';
import { computed } from '../read/variables.ts';
import { fixedChange } from './context.ts';
import type { Iteration, Taken } from './iteration.ts';
import type { Host, Outcome } from './model.ts';
import { failedOutcome, unknownOutcome } from './outcomes.ts';
import { queueStandIn } from './queue-step.ts';
import { receivers } from './set-variables.ts';
import { noteUnlisted } from './stand-in.ts';
import { Unknown } from './waiting.ts';

/** Goes on without knowing what the step does, or what it sets. */
export function leaveOpen(iteration: Iteration, node: Node, cause: Unknown, hosts: Host[]): Outcome {
  const { step, walk, frame, host, label } = iteration;
  const { module, args } = step;
  walk.isComplete = false;
  if (frame.isGuarded) host.mayFail ??= cause;
  const isUnchanged = module.isReadOnly || fixedChange(iteration) === false;
  if (fixedChange(iteration) !== false || module.target) queueStandIn(iteration, node, cause);
  else if (!module.isReadOnly && cause.step !== label) {
    noteUnlisted(iteration, `an apply may run "${label}" after "${cause.step}", which counts as no change`);
    walk.unsure.set(node, cause);
  }

  const render = (value: unknown): unknown => attempt(() => iteration.render({ value, place: () => '' }));
  const unknown = computed(() => {
    throw cause;
  });
  const keys = module.setsVariables === 'keys' ? [...args.keys()].filter((key) => !module.params[key]).map(render) : [];
  const values = Object.fromEntries([...args].map(([key, { value }]) => [key, render(value)]));
  for (const one of attempt(() => receivers(iteration, hosts)) ?? hosts) {
    for (const name of module.factsSet?.(values) ?? []) one.variables.facts.set(name, unknown);
    for (const name of keys) one.variables.set.set(String(name), unknown);
    if (module.setsVariables === 'any' || keys.includes(undefined)) one.mayGetVariables ??= cause;
  }
  return unknownOutcome(
    cause,
    isUnchanged && !step.data.changed_when?.some((one) => one !== false) ? { changed: false } : {},
  );
}

/** A failure that only a plan foresees may not come to pass. */
export function sparedBy(iteration: Iteration, node: Node): Unknown | undefined {
  const { walk, doubt, label } = iteration;
  return doubt ?? walk.unsure.get(node) ?? (restsOnAssumptions(iteration) ? new Unknown(label) : undefined);
}

/** It stops the run only where a node is sure to reach it. */
export function refuseUnsupported(iteration: Iteration, open: (cause: Unknown) => Taken): Taken {
  const { walk, host, step, doubt, label } = iteration;
  const error = new InputError(...(step.problems ?? []));
  const isIgnored = iteration.flag('ignore_errors') === true;
  if (!doubt && !isIgnored && !restsOnAssumptions(iteration)) {
    walk.fail(host, { error, step });
    return open(new Unknown(label));
  }
  const consequence = isIgnored ? 'The step counts as failed' : 'A node that gets to this step will fail';
  for (const { place, message } of error.problems)
    walk.warnings.push({ node: host.node, message: `${describeProblem({ place, message })}. ${consequence}` });
  return isIgnored ? { iteration, outcome: failedOutcome(iteration, error) } : open(doubt ?? new Unknown(label));
}

// `validate` and `render` make the facts up.
function restsOnAssumptions({ walk, frame, step }: Iteration): boolean {
  const texts = (): string => JSON.stringify([frame.around.map(({ data }) => data), [...step.args.values()]]);
  return walk.mode === 'offline' && /facts|ansible_/.test(texts());
}
