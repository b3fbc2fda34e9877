// One step for all its hosts: `run_once`, the loop, and what becomes of a failure.
import { uniqueBy } from '../../collections.ts';
import { attempt, describeProblem, InputError, NodeError } from '../../errors.ts';
import type { Step } from '../read/model.ts';
import { LimitError } from '../template/error.ts';
import { takeIteration } from './attempts.ts';
import { inside } from './frame.ts';
import { Iteration, type Taken } from './iteration.ts';
import { loopControl, loopKeyOf, loopVariables } from './loops.ts';
import type { Host, Member, Outcome, PlayState } from './model.ts';
import { leaveOpen } from './open-steps.ts';
import { failedOutcome, joinOutcomes, SKIPPED, unknownOutcome, withKeys } from './outcomes.ts';
import { committed } from './perform.ts';
import { noted, register } from './register.ts';
import type { Walk } from './state.ts';
import { pausing, sideBySide, Unknown, type Walking } from './waiting.ts';

/** Returns the iterations that ask the runner for more, such as an include. */
export function* takeStep(step: Step, members: Member[], play: PlayState, walk: Walk): Walking<Taken[]> {
  const given = members.map(({ host, frame }) => new Iteration(step, { host, frame: inside(frame, step), play, walk }));
  const isOnce = attempt(() => given[0]?.flag('run_once')) === true;
  // The first host may turn out to have failed, and the step is then the next one's.
  if (isOnce && walk.access.allowsFailures) yield* committed(walk);
  const all = given.filter(({ host }) => walk.isActive(host));
  const [first] = all;
  if (!first) return [];
  const width = isOnce ? 1 : Number(attempt(() => first.keyword('throttle'))) || all.length;
  const taken: Taken[] = [];
  for (let start = 0; start < (isOnce ? 1 : all.length); start += width) {
    const hostsOf = (one: Iteration): Host[] => (isOnce ? all : [one]).map(({ host }) => host);
    const walks = all.slice(start, start + width).map((one) => takeOn(one, hostsOf(one)));
    taken.push(...(yield* sideBySide(walks)).flat());
    play.index += 1;
  }
  return taken.filter(({ control }) => control);
}

function* takeOn(whole: Iteration, hosts: Host[]): Walking<Taken[]> {
  const taken: Taken[] = [];
  let outcome: Outcome;
  try {
    outcome = yield* takeAll(whole, hosts, taken);
  } catch (error) {
    if (!(error instanceof InputError || error instanceof NodeError)) throw error;
    stopAtLimit(error, whole.walk);
    outcome = whole.doubt ? leaveOpen(whole, whole.host.node, whole.doubt, hosts) : failedOutcome(whole, error);
  }
  stopAtLimit(outcome.failure?.error, whole.walk);
  register(whole, outcome, hosts);
  const { walk, frame, label } = whole;
  // A step that is done on another node, or for other hosts, must have gone well before those take the next.
  const isForOthers = hosts.length > 1 && walk.access.allowsFailures;
  if (whole.host.isDelegating || isForOthers) yield* committed(walk);
  whole.host.isDelegating = false;
  if (isForOthers && whole.host.failure) for (const host of hosts) walk.fail(host, whole.host.failure);
  const { failure } = outcome;
  if (!failure || attempt(() => whole.flag('ignore_errors'))) return taken;
  // The precheck's guess at a secret may be what a template has refused.
  if (
    walk.mode === 'precheck' &&
    taken.concat({ iteration: whole, outcome }).some(({ iteration }) => iteration.secretsRead.length > 0)
  )
    return [];
  for (const host of hosts) walk.fail(host, failure, frame.isGuarded);
  // The walk goes on to find other mistakes, and what follows from this one is none.
  if (walk.isActive(whole.host)) {
    register(whole, unknownOutcome(new Unknown(label)), hosts);
    if (whole.step.module.setsVariables) whole.host.mayGetVariables ??= new Unknown(label);
  }
  return [];
}

function stopAtLimit(error: unknown, { isApplying, problems }: Walk): void {
  if (!isApplying && error instanceof InputError && error.cause instanceof LimitError)
    throw new InputError(...uniqueBy([...problems, ...error.problems], describeProblem));
}

function* takeAll(whole: Iteration, hosts: Host[], taken: Taken[]): Walking<Outcome> {
  const { step, walk, host } = whole;
  if (loopKeyOf(step) === undefined) return noted(yield* takeIteration(whole, 0, hosts), taken);
  const loop = yield* itemsUnlessSkipped(whole);
  if (loop === false) return SKIPPED;
  if (loop instanceof Unknown) return leaveOpen(whole, host.node, loop, hosts);

  const outcomes: Outcome[] = [];
  const pauseSeconds = walk.isApplying ? Number(loopControl(whole, 'pause') ?? 0) : 0;
  for (const [count, own] of loop.entries()) {
    if (count > 0 && pauseSeconds > 0) {
      yield ['commit'];
      yield* pausing(pauseSeconds, walk.access.signal);
    }
    if (!walk.isActive(host)) break;
    const iteration = whole.with(own);
    const values = Object.fromEntries([...own].map(([name, variable]) => [name, variable.read?.()]));
    const outcome = withKeys(noted(yield* takeIteration(iteration, count, hosts), taken), values);
    outcomes.push(outcome);
    register(iteration, outcome, hosts);
    // Ansible goes through the other items first, which only matters if the playbook goes on.
    if (outcome.failure && !whole.frame.isGuarded && !attempt(() => whole.flag('ignore_errors'))) break;
    const exits = [step.data.loop_control?.break_when ?? []].flat();
    const place = (): string => iteration.placeOf('loop_control');
    const { scope } = iteration.with(new Map());
    if (exits.length > 0 && (yield* iteration.knowing(() => exits.every((exit) => scope.holds(exit, place)))) === true)
      break;
  }
  return joinOutcomes(outcomes);
}

/** `when: names is defined` may be what keeps `loop: "{{ names }}"` from failing. */
function* itemsUnlessSkipped(
  whole: Iteration,
): Walking<NonNullable<ReturnType<typeof loopVariables>> | Unknown | false> {
  const { origin, data } = whole.step;
  const asksFirst = origin.dialect === 'provision' && !data.loop_control && !/\bitem\b/.test(String(data.when));
  if (asksFirst && (yield* whole.meetsConditions()) === false) return false;
  let obstacle: unknown;
  try {
    const loop = yield* whole.knowing(() => loopVariables(whole) ?? []);
    if (!(loop instanceof Unknown)) return loop;
    obstacle = loop;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    obstacle = error;
  }
  try {
    const holds = yield* whole.meetsConditions();
    if (holds !== true) return holds;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
  }
  if (obstacle instanceof Unknown) return obstacle;
  throw obstacle;
}
