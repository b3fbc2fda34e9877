// One iteration from its conditions to its outcome: `changed_when`, `failed_when`, and `until`.
import { integer } from '../../document/fields.ts';
import { InputError, NodeError } from '../../errors.ts';
import type { Node } from '../../inventory/inventory.ts';
import type { Result } from '../modules/module.ts';
import { fixed } from '../read/variables.ts';
import { LazyRecord } from '../template/values/lazy.ts';
import { fixedChange, targetOf } from './context.ts';
import type { Iteration, Taken } from './iteration.ts';
import type { Host, Outcome } from './model.ts';
import { leaveOpen, refuseUnsupported, sparedBy } from './open-steps.ts';
import { failedOutcome, outcomeOf, SKIPPED, unknownOutcome, withKeys } from './outcomes.ts';
import { type Performed, perform } from './perform.ts';
import { queueRecord } from './queue-step.ts';
import { accept } from './set-variables.ts';
import { pausing, Unknown, type Walking } from './waiting.ts';

const COUNT = integer(0, 1_000_000);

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
    yield* pausing(delay, walk.access.signal);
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
