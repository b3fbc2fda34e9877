import { remember, uniqueBy } from '../collections.ts';
import type { Node } from '../inventory/inventory.ts';
import type { PlaybookGroup } from '../playbook/playbook.ts';
import { ask } from '../remote/probe.ts';
import type { Shell } from '../remote/shell.ts';
import { fingerprintOf } from '../resources/file-content.ts';
import { actionName } from '../resources/resource.ts';
import { groupsOf, type Hook, type RolloutGroup } from './groups.ts';
import type { Mask } from './mask.ts';
import { nextState, type StateChange } from './next-state.ts';
import { observe } from './observe.ts';
import { refuseRivals } from './ownership.ts';
import type { NodePlan } from './plan.ts';
import { digestOfText, type Manifest, type TurnRecord } from './run-record.ts';
import { mayAffect } from './sequence.ts';
import { type StagedTransaction, stage } from './staging.ts';
import { digestOfState, type NodeState } from './state.ts';
import { FORMAT_VERSION } from './stored.ts';
import type { Validation } from './task.ts';
import { buildTransaction, type Surroundings, type Transaction } from './transaction.ts';
import type { Change, OwedAction, Turn } from './turns.ts';

export interface StagingContext {
  groups: RolloutGroup[];
  listedGroups: PlaybookGroup[];
  mask: Mask;
  cluster: string | undefined;
  adopt: boolean;
  /** The folder's name, and the record of the run that is kept in it. */
  name: string;
  record: Omit<TurnRecord, 'changes' | 'files'>;
  /** By the name of a `once` validation, the node that has taken it on. */
  triers: Map<string, Node>;
}

export interface StagedTurn extends StagedTransaction {
  turn: Turn;
  stateAfter: NodeState;
}

/**
 * Looks again at those of a turn's resources that the node's earlier turns may have changed. Nothing is added that was
 * not planned, and an edit that someone else made meanwhile is still refused at the commit.
 */
export async function refreshTurn(
  shell: Shell,
  plan: NodePlan,
  turn: Turn,
  earlier: Turn[],
  adopt: boolean,
): Promise<Turn> {
  const done = earlier.flatMap(({ changes }) => changes);
  const unpredictable = new Set(done.flatMap(({ item, difference }) => (difference?.opaque ? item.provides : [])));
  const written = new Set(done.flatMap(editedPaths));
  const follows = ({ item, difference }: Change): boolean =>
    difference?.unmet !== undefined || done.some((change) => mayAffect(change, item));
  const stale = turn.changes
    .filter(
      (change) =>
        !change.difference ||
        follows(change) ||
        change.item.needs.some((tag) => unpredictable.has(tag)) ||
        editedPaths(change).some((path) => written.has(path)),
    )
    .map(({ item }) => item);
  if (stale.length === 0) return turn;
  const differences = await ask(shell, observe(stale));
  const foreign = refuseRivals(differences, plan.survey.state, plan.survey.owners);
  if (foreign && !adopt) throw foreign;
  const changes = turn.changes.flatMap(({ item, difference: planned }) => {
    const found = stale.includes(item) ? differences.get(item) : planned;
    // A file that a package has just brought is still new, seen from the start of the run.
    const action = planned && planned.action !== 'unknown' ? planned.action : found?.action;
    return found && action ? [{ item, difference: { ...found, action } }] : [];
  });
  for (const [index, { difference }] of changes.entries()) {
    if (difference.unmet && (index === 0 || difference.operations.length === 0)) throw difference.unmet;
  }
  // What turned out to be right already causes no restart.
  const caused = new Set([
    ...changes.flatMap(({ item }) => item.notify.map(actionName)),
    ...earlier.flatMap(({ postponed }) => postponed.map(({ action }) => actionName(action))),
    ...plan.survey.state.pending.map(({ action }) => action),
  ]);
  const isCaused = ({ action }: OwedAction): boolean => caused.has(actionName(action));
  return { ...turn, changes, actions: turn.actions.filter(isCaused), postponed: turn.postponed.filter(isCaused) };
}

export async function stageTurn(
  shell: Shell,
  plan: NodePlan,
  turn: Turn,
  state: NodeState,
  context: StagingContext,
): Promise<StagedTurn> {
  const { mask, record } = context;
  const change = nextState({ ...plan.survey, state }, turn, context.cluster, (text) => mask.apply(text) !== text);
  const transaction = buildTransaction(turn, change, surroundingsOf(plan, turn, context.groups), record);
  const changes: TurnRecord['changes'] = turn.changes.map(({ item, difference }) => ({
    task: item.owner,
    resource: item.name,
    action: difference?.action,
    irreversible: difference?.irreversible || item.resource?.irreversible || undefined,
  }));
  changes.push(
    ...turn.actions.map(({ owner, action }) => ({ task: owner, resource: action.subject, action: action.verb })),
  );
  const files = transaction.writes.map(({ path }) => path);
  const manifest = JSON.stringify(manifestOf(plan, turn, transaction, change, context.listedGroups));
  const described = mask.apply({ command: record.command, changes, files });
  const whole: TurnRecord = { ...record, ...described, manifest: digestOfText(manifest) };
  transaction.files.set('manifest.json', manifest).set('run.json', `${JSON.stringify(whole, undefined, 1)}\n`);
  const validations = validationsFor(plan, turn, context.triers).map((validation) => ({
    ...validation,
    isSilent: validation.paths?.some((path) => holdsSecrets(path, plan)),
  }));
  const staged = await stage(shell, context.name, transaction, validations);
  return { ...staged, turn, stateAfter: change.after };
}

function manifestOf(
  plan: NodePlan,
  turn: Turn,
  { writes }: Transaction,
  { before, during, after }: StateChange,
  groups: PlaybookGroup[],
): Manifest {
  return {
    version: FORMAT_VERSION,
    files: writes.map((write) => ({
      path: write.path,
      before: write.before && fingerprintOf(write.before),
      after: write.after && fingerprintOf(write.after),
    })),
    states: { before: digestOfState(before), during: digestOfState(during), after: digestOfState(after) },
    resources: turn.changes.map(({ item: { id, owner, name } }) => ({ id, owner, name })),
    validations: validationsOf(plan, turn),
    groups,
  };
}

// A program that rejects a file tends to quote it, and this run may not know the secret that another has put there.
function holdsSecrets(path: string, { survey: { state, items, differences } }: NodePlan): boolean {
  const coming = [...differences].map(([{ name }, { memo }]) => ({ name, memo }));
  return (
    [...state.resources, ...coming].some(({ name, memo }) => name === path && Object(memo).sensitive === true) ||
    items.some(({ name, resource }) => name === path && resource?.isSecret)
  );
}

export function validationsOf({ wanted }: NodePlan, turn: Turn): NodePlan['wanted']['validations'] {
  const edits = turn.changes.flatMap((change) =>
    editedPaths(change).map((path) => ({ owner: change.item.owner, path })),
  );
  const due = wanted.validations.filter(({ owner, paths }) =>
    edits.some((edit) => (paths ? paths.includes(edit.path) : edit.owner === owner)),
  );
  return uniqueBy(due, ({ name }) => name);
}

function editedPaths({ difference }: Change): string[] {
  return (difference?.operations ?? []).flatMap((operation) => (operation.type === 'edit' ? operation.path : []));
}

function validationsFor(plan: NodePlan, turn: Turn, triers: Map<string, Node>): Validation[] {
  return validationsOf(plan, turn).filter(
    ({ name, once }) => !once || remember(triers, name, () => plan.node) === plan.node,
  );
}

export function surroundingsOf({ node }: NodePlan, turn: Turn, groups: RolloutGroup[]): Surroundings {
  const own = turn.disruptive ? groupsOf(node, groups) : [];
  const applies = ({ nodes }: Hook): boolean => nodes?.includes(node) ?? true;
  return {
    gates: uniqueBy(
      own.flatMap(({ gates }) => gates?.(node) ?? []),
      ({ label }) => label,
    ),
    before: own.flatMap(({ before = [] }) => before).filter(applies),
    after: own.flatMap(({ after = [] }) => after).filter(applies),
  };
}
