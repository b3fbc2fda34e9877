import { groupBy, remember, unique } from '../../collections.ts';
import { type Action, actionName, type Difference } from '../../resources/resource.ts';
import type { PlannedResource, Comparison } from './observe.ts';
import { unknownItems } from '../../playbook/runner/unknowns.ts';
import type { NodeState } from '../state/state.ts';

export interface Change {
  item: PlannedResource;
  /** Undefined when it looks right now, but an earlier phase may change that. */
  difference: Difference | undefined;
}

export interface PendingAction {
  owner: string;
  action: Action;
  /** An earlier run left it undone. */
  wasPending?: boolean;
}

/** What one node does in one phase: completely, or not at all. */
export interface Changeset {
  phase: number;
  changes: Change[];
  actions: PendingAction[];
  /** Caused here, but merged into a later changeset, or left pending by `--no-restart`. */
  postponed: PendingAction[];
  disruptive: boolean;
}

export interface Observation extends Comparison {
  items: PlannedResource[];
  owners: string[];
  /** The playbooks of this run. They prune nothing, but do what they still owe. */
  playbooks?: string[];
  state: NodeState;
}

export function planChangesets(
  survey: Observation,
  phaseOf: (item: PlannedResource) => number,
  noRestart = false,
): Changeset[] {
  const changesets = new Map<number, Changeset>();
  const changesetIn = (phase: number): Changeset =>
    remember(changesets, phase, () => ({ phase, changes: [], actions: [], postponed: [], disruptive: false }));
  const changes = changesOf(survey);
  for (const change of changes) changesetIn(phaseOf(change.item)).changes.push(change);

  const causes = [
    ...pendingActions(survey).map((owed) => ({ ...owed, phase: 0 })),
    ...changes.flatMap(({ item }) =>
      item.notify.map((action) => ({ owner: item.resource?.ownedBy ?? item.owner, action, phase: phaseOf(item) })),
    ),
  ].filter(({ action, phase }) => action.unit === undefined || runsThrough(action.unit, phase, survey, phaseOf));

  for (const sameAction of groupBy(causes, ({ action }) => actionName(action)).values()) {
    const byPhase = [...groupBy(sameAction, ({ phase }) => phase)].toSorted(([a], [b]) => a - b);
    for (const [index, [phase, [{ phase: _, ...owed }]]] of byPhase.entries()) {
      // One restart after the last cause serves them all. What prepares later phases cannot wait.
      const { disruptive, followsLastCause, hitless, inevitable } = owed.action;
      const isMerged = (disruptive || followsLastCause) && index < byPhase.length - 1;
      const canWait = !inevitable && (isMerged || (disruptive && noRestart && !hitless));
      if (!canWait) changesetIn(phase).actions.push(owed);
      else if (changesets.has(phase)) changesetIn(phase).postponed.push(owed);
    }
  }

  for (const changeset of changesets.values()) {
    changeset.actions.sort((a, b) => Number(a.action.disruptive ?? false) - Number(b.action.disruptive ?? false));
    changeset.disruptive =
      changeset.actions.some(({ action }) => action.disruptive) ||
      changeset.changes.some((change) => change.difference?.disruptive || interrupts(change));
  }
  return [...changesets.values()].toSorted((a, b) => a.phase - b.phase);
}

/** Whether a change takes something down, or may. Waves, guards and `--no-restart` all go by this. */
export function interrupts({ item, difference }: Change): boolean {
  return item.resource?.interrupts === true || (difference?.disruptive === true && !difference.hitless);
}

/** The names of the actions that will still be owed after these changesets. */
export function leftPending(survey: Observation, changesets: Changeset[]): string[] {
  const done = changesets.flatMap(({ actions }) => actions.map(({ action }) => actionName(action)));
  const owed = [...pendingActions(survey), ...changesets.flatMap(({ postponed }) => postponed)].map(
    ({ action }) => action,
  );
  return unique(owed.filter(({ unit }) => stillMatters(unit, survey)).map(actionName)).filter(
    (name) => !done.includes(name),
  );
}

/** What the node owes for tasks and playbooks that take no part in this run. */
export function pendingForOthers(survey: Observation): NodeState['pending'] {
  const own = pendingActions(survey).map(({ action }) => actionName(action));
  return survey.state.pending.filter(
    ({ action }) => !own.includes(action) && stillMatters(survey.state.actions[action]?.unit, survey),
  );
}

/** An action on a unit that is not running is moot. */
function stillMatters(unit: string | undefined, { running }: Observation): boolean {
  return unit === undefined || running.has(unit);
}

function changesOf(survey: Observation): Change[] {
  const unknown = new Set(unknownItems(survey));
  return survey.items
    .map((item) => ({ item, difference: survey.differences.get(item) }))
    .filter(({ item, difference }) => difference ?? unknown.has(item));
}

// Today's definition of an action replaces the one that the node remembers.
function pendingActions({ state, owners, playbooks = [], items }: Observation): PendingAction[] {
  const current = new Map(items.flatMap(({ notify }) => notify).map((action) => [actionName(action), action]));
  return state.pending.flatMap(({ owner, action: name }) => {
    const action = current.get(name) ?? state.actions[name];
    return action && ([...owners, ...playbooks].includes(owner) || current.has(name))
      ? [{ owner, action, wasPending: true }]
      : [];
  });
}

/** A unit that starts in this phase reads the new files anyway, and one that stops need not. */
function runsThrough(
  unit: string,
  phase: number,
  survey: Observation,
  phaseOf: (item: PlannedResource) => number,
): boolean {
  const [item, difference] = [...survey.differences].find(([, found]) => found.unit?.name === unit) ?? [];
  const runsNow = survey.running.has(unit);
  if (!item || !difference?.unit) return runsNow;
  return difference.unit.running ? runsNow || phaseOf(item) < phase : runsNow && phaseOf(item) > phase;
}
