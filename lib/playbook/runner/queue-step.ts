// Puts a step into its node's queue, where it waits with the others to be compared and committed.
import type { Node } from '../../inventory/inventory.ts';
import { known } from '../../remote/probe.ts';
import { type Built, isBuilt, isQuestion, SLOT, type StepDifference, type Work } from '../modules/module.ts';
import { LazyRecord } from '../template/values/lazy.ts';
import { fixedChange } from './context.ts';
import { isController } from './controller.ts';
import type { Described } from './evaluate-step.ts';
import type { Iteration } from './iteration.ts';
import type { EvaluatedStep, Outcome, QueuedStep } from './model.ts';
import { actionOf, handlersCalled, namesNotified } from './notify.ts';
import { outcomeOf } from './outcomes.ts';
import { noteUnlisted, standInFor } from './stand-in.ts';
import { NotYet, Unknown } from './waiting.ts';

type Options = Partial<
  Pick<QueuedStep, 'needsResult' | 'mayFail' | 'mayRecover' | 'isTrial' | 'isQuiet' | 'resolves' | 'awaits'>
>;

/** The outcome asks for a comparison, or a commit, when someone reads what it does not have yet. */
export function queueStep(
  iteration: Iteration,
  node: Node,
  { work, evaluate }: Pick<Described, 'work' | 'evaluate'>,
  options: Options = {},
): Outcome & { queued: QueuedStep } {
  const { host, play, walk, frame, doubt } = iteration;
  let settled: Outcome | undefined;
  const queued: QueuedStep = {
    host,
    group: play.group,
    place: play.place,
    index: play.index,
    label: iteration.label,
    heading: frame.roles.length > 0 ? `role ${frame.roles.at(-1)?.name}` : play.group.play.playbook.heading,
    first: work,
    work,
    evaluate,
    standIn: standInFor(iteration),
    settle(result, error) {
      queued.isSettled = true;
      settled = outcomeOf(iteration, result, error);
      outcome.failure = settled.failure;
      if (settled.failure && !queued.mayFail) walk.fail(host, settled.failure);
    },
    needsResult: false,
    mayFail: false,
    isTrial: false,
    mayBeSpared: doubt ?? walk.unsure.get(node),
    isDelegated: node !== host.node,
    isQuiet: fixedChange(iteration) === false,
    together: frame.handler?.together,
    resolves: frame.handler?.action && [frame.handler.action],
    ...options,
  };
  if (walk.mode === 'precheck' || walk.mode === 'offline') {
    queued.work = assumed(work);
    queued.verdict = new Unknown(queued.label);
  }
  if (isBuilt(queued.work)) queued.evaluated = evaluate(queued.work);
  walk.queueOf(node).push(queued);
  // Only a run in parts can tell at its end that it has left nothing behind.
  if (queued.isQuiet && !options.isQuiet && !iteration.step.module.isReadOnly) walk.isComplete = false;

  const forecast = (key: string): unknown => {
    const { verdict, work: built, label } = queued;
    if (settled) return Object(settled.read())[key];
    if (verdict === undefined) throw new NotYet('compare');
    if (!doubt && key === 'skipped') return undefined;
    if (!doubt && key === 'failed' && !queued.mayFail) return false;
    if (verdict instanceof Unknown || !isBuilt(built)) throw verdict instanceof Unknown ? verdict : new Unknown(label);
    if (key === 'changed' && (verdict === 'unchanged' || !(doubt || queued.mayFail))) return verdict === 'changed';
    const value = built.result?.(verdict === 'changed')[key];
    if (doubt || queued.mayFail || (value === undefined && built.afterwards)) throw doubt ?? new Unknown(label);
    return value;
  };
  const record = new LazyRecord(() => {
    if (settled) return Object.keys(settled.read());
    throw queued.verdict === undefined ? new NotYet('compare') : new Unknown(queued.label);
  }, forecast);
  const outcome: Outcome & { queued: QueuedStep } = {
    queued,
    read: () => settled?.read() ?? record,
    isChanged: () => forecast('changed') === true,
    failure: undefined,
  };
  return outcome;
}

/** What the change of a step leaves pending until its handlers run. One whose result decides leaves nothing. */
export function awaitedBy(iteration: Iteration, node: Node): QueuedStep['awaits'] {
  const isPlain = iteration.step.data.changed_when === undefined || fixedChange(iteration);
  if (!isPlain || node !== iteration.host.node) return undefined;
  const handlers = namesNotified(iteration).flatMap((name) => handlersCalled(name, iteration));
  return handlers.flatMap((handler) => actionOf(handler, iteration) ?? []);
}

/** Lists a step that a plan cannot work out. */
export function queueStandIn(iteration: Iteration, node: Node, cause: Unknown): void {
  const built = standInFor(iteration)(cause);
  if (built.resources.length > 0 && iteration.walk.mode === 'plan') queuePlain(iteration, node, built);
}

/** Lists a change that takes no work, since it is made already or will not be. */
export function queueRecord(iteration: Iteration, node: Node, difference: StepDifference, options?: Options): void {
  const { label, play } = iteration;
  const resource = { kind: 'command', id: `command:${play.group.play.playbook.name}:${label}`, name: label };
  const placement = { slot: SLOT.scripts, isBlind: true };
  queuePlain(iteration, node, { resources: [{ ...resource, look: () => known(difference) }], placement }, options);
}

export function plainly(built: Built, index: number): EvaluatedStep {
  return { ...built, index, validations: [], isSensitive: false, standsAlone: true };
}

function queuePlain(iteration: Iteration, target: Node, work: Built, options?: Options): void {
  const { host, play, walk, label } = iteration;
  const node = isController(target) ? host.node : target;
  const { index } = play;
  if (!isController(node)) queueStep(iteration, node, { work, evaluate: (built) => plainly(built, index) }, options);
  else if (!walk.isApplying) {
    noteUnlisted(iteration, `"${label}" runs on this machine`);
    if (!walk.changing.has(node)) walk.changing.set(node, label);
  }
}

function assumed(work: Work): Work {
  return isQuestion(work) && 'assume' in work ? assumed(work.next(work.assume, [])) : work;
}
