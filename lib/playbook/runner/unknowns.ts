// What follows from the order of a node's steps: which of them earlier changes may affect.
import { groupBy, unique } from '../../collections.ts';
import type { Change, Comparison, PlannedResource } from '../../engine/model.ts';
import { comparePositions, precedes } from '../../engine/plan/phases.ts';
import { actionName } from '../../resources/resource.ts';
import type { StepDifference } from '../modules/module.ts';
import { affects, bothRemove, goSameWay, isIncomplete } from './influence.ts';
import type { PlannedStep } from './model.ts';
import { forecastRepeats } from './repeats.ts';

/** Marks the steps that look right only for now, and moves them behind the changes that they must see. */
export function reviewSteps(comparison: Comparison): void {
  const { resources, differences, unknown } = comparison;
  if (differences.size === 0) return;
  forecastRepeats(comparison);
  // A check that holds and follows no change is no change.
  for (const planned of resources) {
    if (differences.get(planned)?.onlyAfterChanges) differences.delete(planned);
    else if (differences.has(planned)) break;
  }
  const steps = (resources as PlannedStep[]).filter(({ isOrdered }) => isOrdered);
  splitSegments(steps, comparison);

  const changes: Change[] = [...differences].map(([planned, difference]) => ({ planned, difference }));
  for (const step of steps.toSorted((a, b) => comparePositions(a.position, b.position))) {
    if (differences.has(step)) continue;
    if (changes.some((change) => dependsOn(step, change) && !goSameWay(change.planned, step))) unknown.add(step);
    // What may turn out to be a change may affect later steps too.
    if (unknown.has(step)) changes.push({ planned: step, difference: undefined });
  }
  for (const [planned, { unmet, isFirm }] of differences as Map<PlannedResource, StepDifference>) {
    if (unmet && isFirm && !changes.some((change) => dependsOn(planned, change))) throw unmet;
  }
}

export function dependsOn(planned: PlannedResource, change: Change): boolean {
  const isGuarded = (planned as PlannedStep).resource?.guard !== undefined;
  return precedes(change.planned, planned) && (isGuarded || affects(change, planned));
}

/**
 * The steps of one segment are compared together, before any of them runs. One that a change in its own segment may
 * affect moves behind that, and so is compared again. Steps with changes stay wherever they can, to be undone together.
 */
function splitSegments(steps: PlannedStep[], { differences, unknown }: Comparison): void {
  const handled = afterHandlers(steps, differences);
  for (const segment of groupBy(steps, ({ position }) => position.join()).values()) {
    const [place = 0, index = 0, iteration = 0] = segment[0].position;
    let part = 0;
    let earlier: Change[] = [];
    for (const step of segment) {
      const difference = differences.get(step);
      const causes = earlier.filter(
        ({ planned, difference: cause }) =>
          !(step.isAssumed && planned.id === step.id) &&
          affects({ planned, difference: cause }, step) &&
          !goSameWay(planned, step) &&
          !bothRemove(planned, step),
      );
      const waits = !difference && (causes.length > 0 || handled.has(step));
      // A unit's stop must stay before its start.
      const leads = waits && segment.findLast(({ id }) => id === step.id) !== step;
      if (leads || (difference && causes.some((cause) => isIncomplete({ planned: step, difference }, cause)))) {
        part += 2;
        earlier = [];
      }
      if (waits) unknown.add(step);
      step.position = [place, index, iteration, waits && !leads ? part + 1 : part];
      if (difference && !difference.onlyAfterChanges) earlier.push({ planned: step, difference });
    }
  }
}

/** The steps that follow a handler which runs a command. It runs after the last step that notifies it. */
function afterHandlers(steps: PlannedResource[], differences: Comparison['differences']): Set<PlannedResource> {
  const commandsOf = ({ notify }: PlannedResource): string[] =>
    notify.filter(({ verb }) => verb === 'run').map(actionName);
  const due = unique(steps.filter((step) => differences.has(step)).flatMap(commandsOf));
  const positions = due.map((name) => steps.findLastIndex((step) => commandsOf(step).includes(name)));
  return new Set(steps.slice(Math.min(...positions) + 1));
}
