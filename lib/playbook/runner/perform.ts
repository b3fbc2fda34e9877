// Carries one attempt of a step as far as the playbook needs it to go on.
import type { Node } from '../../inventory/inventory.ts';
import {
  type Answer,
  type Built,
  isBuilt,
  isFailure,
  isQuestion,
  type Question,
  type Work,
} from '../modules/module.ts';
import { mayRecover } from './context.ts';
import { isController } from './controller.ts';
import { type Described, describe } from './evaluate-step.ts';
import type { Iteration } from './iteration.ts';
import type { Outcome } from './model.ts';
import { outcomeOf, SKIPPED } from './outcomes.ts';
import { awaitedBy, queueStep } from './queue-step.ts';
import { noteUnlisted } from './stand-in.ts';
import type { Walk } from './state.ts';
import { Unknown, type Walking } from './waiting.ts';

export interface Performed {
  outcome: Outcome;
  answer?: Answer;
  /** It has done something outside any transaction. */
  hadEffect?: boolean;
}

export function* perform(iteration: Iteration, node: Node, id: string): Walking<Performed | Unknown> {
  const described = yield* iteration.knowing(() => {
    const { work, context, evaluate } = describe(iteration, node, id);
    const awaits = awaitedBy(iteration, node);
    return { work, context, evaluate, awaits, isTrial: iteration.flag('check_mode') === true };
  });
  if (described instanceof Unknown) return described;
  const { walk, host, step } = iteration;
  let work: Work | Unknown = described.work;
  // A command that the plan has passed over may write what this step reads.
  const isRead = isQuestion(work) && (work.ran !== undefined || (work.about !== undefined && step.module.isReadOnly));
  if (isRead && walk.unsure.has(node)) return walk.unsure.get(node) as Unknown;
  let hadEffect = false;
  // What sets facts cannot wait in a queue, and this machine has none.
  const isUrgent = step.module.factsSet !== undefined || isController(node);
  while (!(work instanceof Unknown) && isQuestion(work) && (!work.about || isUrgent)) {
    if (work.effect && described.isTrial && !work.meanwhile) return { outcome: SKIPPED };
    hadEffect ||= work.effect !== undefined && !described.isTrial;
    work = yield* ask(work, iteration, node, described.isTrial);
    if (!walk.isActive(host)) return { outcome: SKIPPED };
  }
  if (work instanceof Unknown) return work;
  if (!isBuilt(work) && !isQuestion(work))
    return { outcome: outcomeOf(iteration, work.result), answer: work, hadEffect };
  if (described.isTrial && isBuilt(work) && isBareCommand(work)) return { outcome: SKIPPED };
  const answer = isBuilt(work) && work.facts ? { result: {}, facts: work.facts } : undefined;
  if (!isController(node)) return { outcome: yield* enqueue(iteration, node, { ...described, work }), answer };
  if (hadEffect && !walk.isApplying) return new Unknown(iteration.label);
  return described.context.refuse(
    undefined,
    `${step.module.name} would change the machine that runs provision`,
    'There a step can only read and run commands: use `command` or `shell`.',
  );
}

/** Without `creates` or `removes`, `check_mode: true` has nothing to compare. */
function isBareCommand({ placement, resources }: Built): boolean {
  return placement.closes === 'commands' && resources.every(({ guard }) => guard === undefined);
}

/** A question whose answer any earlier change may alter. */
function* ask(question: Question, iteration: Iteration, node: Node, isTrial: boolean): Walking<Work | Unknown> {
  const { walk, host, label, doubt } = iteration;
  const { effect, isGuess, ran } = question;
  const unknown = new Unknown(label);
  if (effect && !isTrial && (isController(node) || question.writesLocally)) walk.localChange ??= unknown;
  if (effect && (isTrial || !(walk.isApplying || (question.isPreparation && walk.access.isForApply)))) {
    if (!isTrial) noteEffect(question, iteration, node);
    return question.meanwhile?.() ?? unknown;
  }
  if (ran && walk.access.skipsSecrets && iteration.scope.hasReadSecret) return unknown;
  if (!walk.access.ask) return 'assume' in question ? question.next(question.assume, []) : unknown;
  yield [walk.isApplying ? 'commit' : 'compare'];
  // A command may look at any node.
  const anywhere = walk.changing.values().next().value;
  const earlier = walk.changing.get(node) ?? (ran || isController(node) ? anywhere : undefined);
  const cause = doubt ?? (earlier === undefined ? earlier : new Unknown(earlier));
  // So may a request over the network. Its answer is good enough for a plan, and its failure is not.
  const isOutward = anywhere !== undefined && !cause && !isGuess && !iteration.step.module.factsSet;
  if (isOutward && !walk.isApplying) walk.unsure.set(node, new Unknown(anywhere));
  if (cause || isOutward) walk.isComplete = false;
  if ((cause && !isGuess) || !walk.isActive(host)) return cause ?? unknown;
  const answer = yield* walk.access.ask(node, question);
  if (effect) walk.access.forget?.();
  if (ran)
    walk.planNotes.push({ node: host.node, message: `this plan ran ${ran}, which "${label}" marks as read-only` });
  const work = question.next(answer, []);
  // An earlier step may bring what a guess has failed for.
  return cause && isFailure(work) ? cause : work;
}

function noteEffect(question: Question, iteration: Iteration, node: Node): void {
  const { walk, host, label } = iteration;
  walk.isComplete = false;
  if (!question.meanwhile) walk.unsure.set(node, new Unknown(label));
  if (question.isListed) return;
  const message = `an apply will ${question.effect} for "${label}", which counts as no change`;
  // Whether the package lists are due depends on the hour, which must not outdate a saved plan.
  if (question.meanwhile) walk.planNotes.push({ node: host.node, message });
  else noteUnlisted(iteration, message);
}

function* enqueue(
  iteration: Iteration,
  node: Node,
  described: Described & { isTrial: boolean; awaits: ReturnType<typeof awaitedBy> },
): Walking<Outcome> {
  const { walk, host, frame } = iteration;
  const { needsResult, mayFail, promise } = described.context;
  const { isTrial, work } = described;
  // A command whose failure is a result is committed either way, and then calls for no handler.
  const isCommand = isBuilt(work) && work.resources.some(({ kind }) => kind === 'command');
  const awaits = mayFail && isCommand ? undefined : described.awaits;
  const waits = walk.access.ask !== undefined && (mayFail || isTrial || promise === 'judged');
  // A failure that is a result must not undo the steps before it.
  if (waits) yield [walk.isApplying ? 'commit' : 'compare'];
  // The queues of two nodes are committed side by side, so what comes before must be done first.
  if (node !== host.node && !host.isDelegating) {
    host.isDelegating = true;
    yield* committed(walk);
  }
  if (!walk.isActive(host)) return SKIPPED;
  if (frame.handler) frame.handler.isQueued = true;
  const outcome = queueStep(iteration, node, described, {
    needsResult,
    mayFail,
    mayRecover: mayFail && mayRecover(iteration),
    isTrial,
    awaits,
  });
  if (!waits) return outcome;
  yield ['compare'];
  if (!outcome.queued.isSettled) {
    yield* committed(walk);
    if (!walk.isApplying && frame.isGuarded) host.mayFail ??= new Unknown(iteration.label);
  }
  // Its failure has left it pending.
  if (frame.handler && outcome.failure) frame.handler.isQueued = false;
  return outcome;
}

/** An apply goes on only once all steps so far are done. */
export function* committed(walk: Walk): Walking {
  walk.isComplete = false;
  if (walk.isApplying) yield ['commit'];
}
