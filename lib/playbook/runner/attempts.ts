// One iteration from its conditions to its outcome: `changed_when`, `failed_when`, `until`, and what it sets.
import { setTimeout as pause } from 'node:timers/promises';
import { integer } from '../../document/fields.ts';
import { attempt, describeProblem, InputError, NodeError } from '../../errors.ts';
import type { Node } from '../../inventory/inventory.ts';
import type { Answer, Control, Result } from '../modules/module.ts';
import { computed, fixed, type Variables } from '../read/variables.ts';
import { LazyRecord } from '../template/values/lazy.ts';
import { delegateCalled, fixedChange, targetOf } from './context.ts';
import type { Iteration } from './iteration.ts';
import type { Host, Outcome } from './model.ts';
import { failedOutcome, outcomeOf, SKIPPED, unknownOutcome, withKeys } from './outcomes.ts';
import { type Performed, perform } from './perform.ts';
import { noteUnlisted, queueRecord, queueStandIn } from './queue-step.ts';
import { awaiting, Unknown, type Walking } from './waiting.ts';

const COUNT = integer(0, 1_000_000);

export interface Taken {
  iteration: Iteration;
  outcome: Outcome;
  control?: Control;
}

/** `hosts` get the variables and facts that it sets: its own, or all under `run_once`. */
export function* takeIteration(iteration: Iteration, count: number, hosts: Host[]): Walking<Taken> {
  let node = iteration.host.node;
  const open = (cause: Unknown): Taken => ({ iteration, outcome: leaveOpen(iteration, node, cause, hosts) });
  try {
    const holds = yield* iteration.meetsConditions();
    if (holds === false) return { iteration, outcome: SKIPPED };
    if (holds instanceof Unknown) iteration.doubt ??= holds;
    if (iteration.doubt) iteration.walk.isComplete = false;
    iteration.host.stepsTaken += 1;
    if (iteration.step.problems) return refuseUnsupported(iteration, open);
    const target = yield* iteration.knowing(() => targetOf(iteration));
    if (target instanceof Unknown) return open(target);
    node = target;
    if (iteration.walk.access.reach && node !== iteration.host.node) yield* iteration.walk.access.reach(node);

    const performed = yield* repeat(iteration, node, count);
    if (performed instanceof Unknown) return open(performed);
    const { outcome, answer } = performed;
    const spared = outcome.failure && sparedBy(iteration, node);
    if (spared) return open(spared);
    if (answer && !outcome.failure) accept(answer, iteration, hosts);
    return { iteration, outcome, control: answer?.control };
  } catch (error) {
    if (!(error instanceof InputError || error instanceof NodeError)) throw error;
    const spared = iteration.doubt ?? (error instanceof NodeError ? iteration.walk.unsure.get(node) : undefined);
    return spared ? open(spared) : { iteration, outcome: failedOutcome(iteration, error) };
  }
}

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

function* repeat(iteration: Iteration, node: Node, count: number): Walking<Performed | Unknown> {
  const { step, play, walk } = iteration;
  const isRepeated = step.data.until !== undefined || step.data.retries !== undefined;
  const limits = yield* iteration.knowing(() =>
    isRepeated ? [iteration.keyword<number>('retries', COUNT) ?? 3, Number(iteration.keyword('delay') ?? 5)] : [0, 0],
  );
  if (limits instanceof Unknown) return limits;
  const [retries = 0, delay = 0] = limits;
  for (let attempts = 1; ; attempts++) {
    const id = [play.place, play.index, iteration.host.node.index + 1, count, attempts].join('-');
    const performed = yield* perform(iteration, node, id);
    if (performed instanceof Unknown || performed.outcome === SKIPPED) return performed;
    const judged = yield* iteration.knowing(() => judge(performed.outcome, iteration, isRepeated ? { attempts } : {}));
    if (judged instanceof Unknown) {
      if (iteration.frame.isGuarded) iteration.host.mayFail ??= judged;
      return { ...performed, outcome: unknownOutcome(judged) };
    }
    const { outcome, isDone } = judged;
    if (performed.hadEffect && walk.isApplying && outcome.isChanged())
      queueRecord(iteration, node, { action: 'run', operations: [], irreversible: true });
    if (isDone || !isRepeated) return { ...performed, outcome };
    // A plan does not wait for what may yet come about.
    if (!walk.isApplying) return new Unknown(iteration.label);
    if (attempts > retries || walk.access.mustStop?.()) {
      const msg = `it did not meet \`until\` in ${attempts} attempts`;
      return {
        outcome: outcomeOf(iteration, {
          msg,
          ...(outcome.read() as Result),
          attempts: Math.max(1, attempts - 1),
          failed: true,
        }),
      };
    }
    yield* awaiting(() => pause(Math.max(0, delay) * 1000));
    walk.access.forget?.();
  }
}

function judge(raw: Outcome, iteration: Iteration, more: Result): { outcome: Outcome; isDone: boolean } {
  const { register, changed_when, failed_when } = iteration.step.data;
  const changed = fixedChange(iteration);
  const isJudged = failed_when || 'attempts' in more || (changed_when && changed === undefined);
  if (!isJudged) return { outcome: changed === undefined ? raw : withKeys(raw, { changed }), isDone: true };
  const given = raw.read();
  if (given instanceof LazyRecord) {
    iteration.walk.isComplete = false;
    return {
      outcome: unknownOutcome(new Unknown(iteration.label), changed === false ? { changed } : {}),
      isDone: true,
    };
  }
  const result = { ...given, ...more };
  const holds = (key: Parameters<Iteration['holds']>[0]): boolean | undefined =>
    iteration.with(new Map(register ? [[register, fixed(result)]] : [])).holds(key);
  result.changed = holds('changed_when') ?? result.changed;
  const hasFailed = holds('failed_when');
  if (hasFailed !== undefined) Object.assign(result, { failed: hasFailed, failed_when_result: hasFailed });
  const isDone = holds('until') ?? !result.failed;
  const isAsBefore = raw.failure && result.failed;
  const outcome = outcomeOf(iteration, hasFailed && !raw.failure ? { ...result, msg: '`failed_when` holds' } : result);
  const failure = outcome.failure && { ...(isAsBefore ? (raw.failure as never) : outcome.failure), result };
  return { outcome: { ...outcome, read: () => result, failure }, isDone };
}

function accept({ facts = {}, variables, message }: Answer, iteration: Iteration, hosts: Host[]): void {
  const { doubt, walk, host, isSensitive } = iteration;
  const unlessDoubted = (values: Variables): Variables =>
    new Map(
      [...values].map(([name, variable]) => {
        if (!doubt) return [name, isSensitive && variable.read ? { ...variable, isSecret: true } : variable];
        return [
          name,
          computed(() => {
            throw doubt;
          }),
        ];
      }),
    );
  const added = unlessDoubted(new Map(Object.entries(facts).map(([name, value]) => [name, fixed(value)])));
  for (const one of added.size > 0 || variables ? receivers(iteration, hosts) : []) {
    for (const [name, variable] of added) one.variables.facts.set(name, variable);
    for (const [name, variable] of unlessDoubted(variables?.values ?? new Map()))
      one.variables[variables?.layer ?? 'set'].set(name, variable);
  }
  if (message === undefined || doubt) return;
  walk.notes.push({
    node: host.node,
    position: [iteration.play.place, iteration.play.index],
    message: `${iteration.label}: ${isSensitive ? 'hidden, as it holds a secret' : message}`,
  });
}

function receivers(iteration: Iteration, hosts: Host[]): Host[] {
  const name = iteration.flag('delegate_facts') && iteration.keyword<string>('delegate_to');
  return name ? [iteration.walk.hostOf(delegateCalled(String(name), iteration.play.group.inventory.nodes))] : hosts;
}

/** A failure that only a plan foresees may not come to pass. */
function sparedBy(iteration: Iteration, node: Node): Unknown | undefined {
  const { walk, doubt, label } = iteration;
  return doubt ?? walk.unsure.get(node) ?? (restsOnAssumptions(iteration) ? new Unknown(label) : undefined);
}

// `validate` and `render` make the facts up.
function restsOnAssumptions({ walk, frame, step }: Iteration): boolean {
  const texts = (): string => JSON.stringify([frame.around.map(({ data }) => data), [...step.args.values()]]);
  return walk.mode === 'offline' && /facts|ansible_/.test(texts());
}

/** It stops the run only where a node is sure to reach it. */
function refuseUnsupported(iteration: Iteration, open: (cause: Unknown) => Taken): Taken {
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
