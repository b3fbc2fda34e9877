// Packs a node's changes, and the actions that they cause, into changesets.
import { groupBy, remember, unique } from '../../collections.ts';
import { actionName } from '../../resources/resource.ts';
import { shortName } from '../../resources/service.ts';
import type { Change, Changeset, Observation, PendingAction, PlannedResource } from '../model.ts';
import type { NodeState } from '../state/state.ts';

type PhaseOf = (planned: PlannedResource) => number;

export function planChangesets(observation: Observation, phaseOf: PhaseOf, noRestart = false): Changeset[] {
  const byIndex = new Map<number, Changeset>();
  const changesetAt = (index: number): Changeset =>
    remember(byIndex, index, () => ({
      index,
      phase: index,
      changes: [],
      actions: [],
      postponed: [],
      disruptive: false,
    }));
  const changes = changesOf(observation);
  for (const change of changes) changesetAt(phaseOf(change.planned)).changes.push(change);

  const causes = [
    ...pendingActions(observation).map((pending) => ({ ...pending, phase: 0 })),
    ...changes.flatMap(({ planned }) =>
      planned.notify.map((action) => ({
        owner: planned.resource?.ownedBy ?? planned.owner,
        action,
        phase: phaseOf(planned),
      })),
    ),
  ].filter(({ action, phase }) => action.unit === undefined || runsThrough(action.unit, phase, observation, phaseOf));

  for (const sameAction of groupBy(causes, ({ action }) => actionName(action)).values()) {
    const byPhase = [...groupBy(sameAction, ({ phase }) => phase)].toSorted(([a], [b]) => a - b);
    for (const [index, [phase, [{ phase: _, ...pending }]]] of byPhase.entries()) {
      // One restart after the last cause serves them all. What prepares later phases cannot wait.
      const { disruptive, followsLastCause, hitless, inevitable, stopsFirst } = pending.action;
      const isMerged = (disruptive || followsLastCause) && !stopsFirst && index < byPhase.length - 1;
      const canWait = !inevitable && (isMerged || (disruptive && noRestart && !hitless));
      if (!canWait) changesetAt(phase).actions.push(pending);
      else if (byIndex.has(phase)) changesetAt(phase).postponed.push(pending);
    }
  }

  const changesets = [...byIndex.values()].toSorted((a, b) => a.index - b.index);
  const phaseWith = new Map<object, number>();
  for (const changeset of changesets) {
    changeset.actions.sort((a, b) => Number(a.action.disruptive ?? false) - Number(b.action.disruptive ?? false));
    changeset.disruptive =
      changeset.actions.some(({ action }) => action.disruptive) ||
      changeset.changes.some((change) => change.difference?.disruptive || interrupts(change));
    for (const together of changeset.changes.flatMap(({ planned }) => planned.together ?? []))
      changeset.phase = remember(phaseWith, together, () => changeset.phase);
  }
  // What lies between two that go together goes with them.
  changesets.reduceRight((later, changeset) => (changeset.phase = Math.min(later, changeset.phase)), Infinity);
  return changesets;
}

/** Whether a change takes something down, or may. Waves, guards and `--no-restart` all go by this. */
export function interrupts({ planned, difference }: Change): boolean {
  return planned.resource?.interrupts === true || (difference?.disruptive === true && !difference.hitless);
}

function changesOf({ resources, differences, unknown }: Observation): Change[] {
  return resources
    .filter((planned) => differences.has(planned) || unknown.has(planned))
    .map((planned) => ({ planned, difference: differences.get(planned) }));
}

/** The names of the actions that will still be pending after these changesets. */
export function leftPending(observation: Observation, changesets: Changeset[]): string[] {
  const done = changesets.flatMap(({ actions }) => actions.map(({ action }) => actionName(action)));
  const due = [...pendingActions(observation), ...changesets.flatMap(({ postponed }) => postponed)]
    .map(({ action }) => action)
    .filter(({ unit }) => !isObsolete(unit, observation));
  return unique(due.map(actionName)).filter((name) => !done.includes(name));
}

/** The pending actions of owners that take no part in this run. */
export function pendingForOthers(observation: Observation): NodeState['pending'] {
  const { pending, actions } = observation.state;
  const own = [
    ...pendingActions(observation).map(({ action }) => action),
    ...observation.resources.flatMap(({ resolves = [] }) => resolves),
  ].map(actionName);
  return pending.filter(({ action }) => !own.includes(action) && !isObsolete(actions[action]?.unit, observation));
}

/** An action on a unit that is not running has nothing to do. */
export function isObsolete(unit: string | undefined, { running }: Observation): boolean {
  return unit !== undefined && !running.has(unit);
}

// Today's definition of an action replaces the one that the node remembers.
function pendingActions({ state, owners, resources }: Observation): PendingAction[] {
  const resolved = new Set(resources.flatMap(({ resolves = [] }) => resolves.map(actionName)));
  const current = new Map(resources.flatMap(({ notify }) => notify).map((action) => [actionName(action), action]));
  return state.pending.flatMap(({ owner, action: name }) => {
    const action = current.get(name) ?? state.actions[name];
    const isDue = (owners.includes(owner) || current.has(name)) && !resolved.has(name);
    return action && isDue ? [{ owner, action, wasPending: true }] : [];
  });
}

/** A unit that starts in this phase reads the new files anyway, and one that stops need not. */
function runsThrough(unit: string, phase: number, { differences, running }: Observation, phaseOf: PhaseOf): boolean {
  const [planned, difference] =
    [...differences].find(([, found]) => found.unit && shortName(found.unit.name) === shortName(unit)) ?? [];
  const runsNow = running.has(unit);
  if (!planned || !difference?.unit) return runsNow;
  return difference.unit.running ? runsNow || phaseOf(planned) < phase : runsNow && phaseOf(planned) > phase;
}
