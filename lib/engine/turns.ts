import { groupBy, remember, unique } from '../collections.ts';
import { type Action, actionName, type Difference } from '../resources/resource.ts';
import type { Item, Observation } from './observe.ts';
import { unknownItems } from './sequence.ts';
import type { NodeState } from './state.ts';

export interface Change {
  item: Item;
  /** Undefined when it looks right now, but an earlier phase may change that. */
  difference: Difference | undefined;
}

export interface OwedAction {
  owner: string;
  action: Action;
  /** An earlier run left it undone. */
  wasPending?: boolean;
}

/** What one node does in one phase: completely, or not at all. */
export interface Turn {
  phase: number;
  changes: Change[];
  actions: OwedAction[];
  /** Caused here, but merged into a later turn, or left pending by `--no-restart`. */
  postponed: OwedAction[];
  disruptive: boolean;
}

export interface NodeSurvey extends Observation {
  items: Item[];
  owners: string[];
  /** The playbooks of this run. They prune nothing, but do what they still owe. */
  playbooks?: string[];
  state: NodeState;
}

export function planTurns(survey: NodeSurvey, phaseOf: (item: Item) => number, noRestart = false): Turn[] {
  const turns = new Map<number, Turn>();
  const turnIn = (phase: number): Turn =>
    remember(turns, phase, () => ({ phase, changes: [], actions: [], postponed: [], disruptive: false }));
  const changes = changesOf(survey);
  for (const change of changes) turnIn(phaseOf(change.item)).changes.push(change);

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
      if (!canWait) turnIn(phase).actions.push(owed);
      else if (turns.has(phase)) turnIn(phase).postponed.push(owed);
    }
  }

  for (const turn of turns.values()) {
    turn.actions.sort((a, b) => Number(a.action.disruptive ?? false) - Number(b.action.disruptive ?? false));
    turn.disruptive =
      turn.actions.some(({ action }) => action.disruptive) ||
      turn.changes.some((change) => change.difference?.disruptive || interrupts(change));
  }
  return [...turns.values()].toSorted((a, b) => a.phase - b.phase);
}

/** Whether a change takes something down, or may. Waves, guards and `--no-restart` all go by this. */
export function interrupts({ item, difference }: Change): boolean {
  return item.resource?.interrupts === true || (difference?.disruptive === true && !difference.hitless);
}

/** The names of the actions that will still be owed after these turns. */
export function leftPending(survey: NodeSurvey, turns: Turn[]): string[] {
  const done = turns.flatMap(({ actions }) => actions.map(({ action }) => actionName(action)));
  const owed = [...pendingActions(survey), ...turns.flatMap(({ postponed }) => postponed)].map(({ action }) => action);
  return unique(owed.filter(({ unit }) => stillMatters(unit, survey)).map(actionName)).filter(
    (name) => !done.includes(name),
  );
}

/** What the node owes for tasks and playbooks that take no part in this run. */
export function owedByOthers(survey: NodeSurvey): NodeState['pending'] {
  const own = pendingActions(survey).map(({ action }) => actionName(action));
  return survey.state.pending.filter(
    ({ action }) => !own.includes(action) && stillMatters(survey.state.actions[action]?.unit, survey),
  );
}

/** An action on a unit that is not running is moot. */
function stillMatters(unit: string | undefined, { running }: NodeSurvey): boolean {
  return unit === undefined || running.has(unit);
}

function changesOf(survey: NodeSurvey): Change[] {
  const unknown = new Set(unknownItems(survey));
  return survey.items
    .map((item) => ({ item, difference: survey.differences.get(item) }))
    .filter(({ item, difference }) => difference ?? unknown.has(item));
}

// Today's definition of an action replaces the one that the node remembers.
function pendingActions({ state, owners, playbooks = [], items }: NodeSurvey): OwedAction[] {
  const current = new Map(items.flatMap(({ notify }) => notify).map((action) => [actionName(action), action]));
  return state.pending.flatMap(({ owner, action: name }) => {
    const action = current.get(name) ?? state.actions[name];
    return action && ([...owners, ...playbooks].includes(owner) || current.has(name))
      ? [{ owner, action, wasPending: true }]
      : [];
  });
}

/** A unit that starts in this phase reads the new files anyway, and one that stops need not. */
function runsThrough(unit: string, phase: number, survey: NodeSurvey, phaseOf: (item: Item) => number): boolean {
  const [item, difference] = [...survey.differences].find(([, found]) => found.unit?.name === unit) ?? [];
  const runsNow = survey.running.has(unit);
  if (!item || !difference?.unit) return runsNow;
  return difference.unit.running ? runsNow || phaseOf(item) < phase : runsNow && phaseOf(item) > phase;
}
