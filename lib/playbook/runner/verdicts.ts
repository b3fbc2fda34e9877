// Tells of each queued step whether it changes something, or that this is unknown.
import { groupBy } from '../../collections.ts';
import type { Change, Comparison, NodePlan } from '../../engine/model.ts';
import { isFileResource } from '../../resources/file-part.ts';
import { isBuilt, isFailure, isQuestion } from '../modules/module.ts';
import { type Asked, settleFailed } from './answers.ts';
import { affects, goSameWay, isOpaque, reaches } from './influence.ts';
import { isTask, type PlannedStep, type Queued, type QueuedStep } from './model.ts';
import { plainly } from './queue-step.ts';
import type { Walk } from './state.ts';
import { Unknown } from './waiting.ts';

type Found = Comparison & Pick<NodePlan, 'unchecked'>;

export function judgeAll(
  queue: Queued[],
  found: Found,
  asked: Map<QueuedStep, Asked>,
  walk: Walk,
): { ready: QueuedStep[]; first?: { label: string; position: number } } {
  const { resources, differences, unknown, unchecked } = found;
  const byOrigin = groupBy(
    [...resources, ...unchecked] as PlannedStep[],
    ({ source, position }) => source ?? position[0],
  );
  const changes: Change[] = [];
  const ready: QueuedStep[] = [];
  let first: { label: string; position: number } | undefined;
  for (const [position, queued] of queue.entries()) {
    const own = byOrigin.get(isTask(queued) ? queued.place : queued) ?? [];
    let added: Change[] = own
      .filter((planned) => differences.has(planned) || unknown.has(planned) || unchecked.includes(planned))
      .map((planned) => ({ planned, difference: differences.get(planned) }));
    if (isTask(queued)) {
      queued.isCompared = true;
      byOrigin.delete(queued.place);
    } else if (isOpen(queued)) {
      added = judge(queued, own, added, changes, asked.get(queued), walk);
      const isCertain =
        queued.verdict === 'unchanged' &&
        (changes.length === 0 || !queued.evaluated?.afterwards || !queued.needsResult);
      if (!queued.isSettled && (isCertain || (queued.isTrial && queued.verdict === 'changed'))) ready.push(queued);
      if (queued.isTrial) added = [];
    }
    if (added[0]) first ??= { label: labelOf(added[0]), position };
    changes.push(...added);
  }
  return { ready, first };
}

export function countsAsChange({ planned, difference }: Change): boolean {
  return !difference?.onlyAfterChanges && !(planned as PlannedStep).resource?.isQuiet;
}

export function isOpen(queued: Queued): boolean {
  return isTask(queued) ? !queued.isCompared : queued.verdict === undefined && !queued.isSettled;
}

/** Gives the step its verdict, and returns the changes that later steps must reckon with. */
function judge(
  step: QueuedStep,
  own: PlannedStep[],
  added: Change[],
  earlier: Change[],
  asked: Asked | undefined,
  walk: Walk,
): Change[] {
  const { work } = step;
  const paths = asked?.questions.flatMap(({ about = [] }) => about) ?? [];
  const alters = earlier.find((change) => paths.some((path) => reaches(change, path)));
  // The step's own first change may bring what its next one lacks.
  const unmet = added[0]?.difference?.unmet;
  const hasFailed = asked?.error !== undefined || isFailure(work) || (unmet && earlier.length === 0);
  step.isStale = alters !== undefined;
  if (alters || (hasFailed && step.mayBeSpared)) walk.isComplete = false;
  const cause = alters ? new Unknown(labelOf(alters)) : hasFailed ? step.mayBeSpared : undefined;
  if (cause && (hasFailed || !isBuilt(work) || !asked?.questions.every(({ isGuess }) => isGuess))) {
    step.verdict = cause;
    step.evaluated = plainly(step.standIn(cause), step.index);
    return step.evaluated.resources.map((resource) => ({
      planned: { ...resource, resource, source: step } as unknown as PlannedStep,
      difference: undefined,
    }));
  }
  if (hasFailed || !isBuilt(work)) {
    step.evaluated = undefined;
    step.isPlain = true;
    const error = asked?.error ?? unmet;
    if (error) settleFailed(step, error);
    else if (!isBuilt(work) && !isQuestion(work)) step.settle(work.result);
    return [];
  }
  const doubt = own.map((planned) => earlier.find((change) => putsInDoubt(change, planned))).find(Boolean);
  const isVague = added.some(({ difference }) => !difference || difference.unmet);
  const last = alters ?? doubt ?? (isVague ? (earlier.at(-1) ?? added[0]) : undefined);
  const differs = added.some(countsAsChange);
  step.verdict = last ? new Unknown(labelOf(last)) : differs ? 'changed' : 'unchanged';
  step.isPlain =
    !alters &&
    !added.some(
      (change) =>
        isOpaque(change) || change.planned.resource?.kind === 'command' || change.difference?.action === 'start',
    );
  return added;
}

function putsInDoubt(change: Change, planned: PlannedStep): boolean {
  const { resource } = planned;
  if (resource?.kind === 'command') return resource.guard !== undefined;
  // Changes of one file are compared one on top of the other.
  const isSameFile = change.planned.name === planned.name && [change.planned.resource, resource].every(isFileResource);
  return !(isSameFile && change.difference) && !goSameWay(change.planned, planned) && affects(change, planned);
}

function labelOf({ planned }: Change): string {
  return (planned as PlannedStep).source?.label ?? planned.owner;
}
