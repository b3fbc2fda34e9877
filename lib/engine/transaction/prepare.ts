import { remember, uniqueBy } from '../../collections.ts';
import type { Node } from '../../inventory/inventory.ts';
import type { PlaybookGroup } from '../../playbook/playbook.ts';
import { ask } from '../../remote/probe.ts';
import type { Shell } from '../../remote/shell.ts';
import { fingerprintOf } from '../../resources/file-content.ts';
import { actionName } from '../../resources/resource.ts';
import { groupsOf, type GroupHook, type RolloutGroup } from '../rollout/groups.ts';
import type { Mask } from '../cluster/mask.ts';
import { nextState, type StateChange } from '../state/next-state.ts';
import { observe } from '../plan/observe.ts';
import { refuseRivals } from '../plan/ownership.ts';
import type { NodePlan } from '../plan/plan.ts';
import { digestOfText, type Manifest, type RunRecord } from '../state/run-record.ts';
import { mayAffect } from '../../playbook/runner/unknowns.ts';
import { type StagedTransaction, stage } from './stage.ts';
import { digestOfState, type NodeState } from '../state/state.ts';
import { FORMAT_VERSION } from '../state/stored.ts';
import type { Validation } from '../task.ts';
import { buildTransaction, type Surroundings, type Transaction } from './build.ts';
import type { Change, PendingAction, Changeset } from '../plan/changesets.ts';

export interface StagingContext {
  groups: RolloutGroup[];
  listedGroups: PlaybookGroup[];
  mask: Mask;
  cluster: string | undefined;
  adopt: boolean;
  /** The folder's name, and the record of the run that is kept in it. */
  name: string;
  record: Omit<RunRecord, 'changes' | 'files'>;
  /** By the name of a `once` validation, the node that has taken it on. */
  validators: Map<string, Node>;
}

export interface StagedChangeset extends StagedTransaction {
  changeset: Changeset;
  stateAfter: NodeState;
}

/**
 * Looks again at those of a changeset's resources that the node's earlier changesets may have changed. Nothing is added that was
 * not planned, and an edit that someone else made meanwhile is still refused at the commit.
 */
export async function refreshChangeset(
  shell: Shell,
  plan: NodePlan,
  changeset: Changeset,
  earlier: Changeset[],
  adopt: boolean,
): Promise<Changeset> {
  const done = earlier.flatMap(({ changes }) => changes);
  const unpredictable = new Set(done.flatMap(({ item, difference }) => (difference?.opaque ? item.provides : [])));
  const written = new Set(done.flatMap(editedPaths));
  const follows = ({ item, difference }: Change): boolean =>
    difference?.unmet !== undefined || done.some((change) => mayAffect(change, item));
  const stale = changeset.changes
    .filter(
      (change) =>
        !change.difference ||
        follows(change) ||
        change.item.needs.some((tag) => unpredictable.has(tag)) ||
        editedPaths(change).some((path) => written.has(path)),
    )
    .map(({ item }) => item);
  if (stale.length === 0) return changeset;
  const differences = await ask(shell, observe(stale));
  const foreign = refuseRivals(differences, plan.survey.state, plan.survey.owners);
  if (foreign && !adopt) throw foreign;
  const changes = changeset.changes.flatMap(({ item, difference: planned }) => {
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
  const isCaused = ({ action }: PendingAction): boolean => caused.has(actionName(action));
  return {
    ...changeset,
    changes,
    actions: changeset.actions.filter(isCaused),
    postponed: changeset.postponed.filter(isCaused),
  };
}

export async function stageChangeset(
  shell: Shell,
  plan: NodePlan,
  changeset: Changeset,
  state: NodeState,
  context: StagingContext,
): Promise<StagedChangeset> {
  const { mask, record } = context;
  const change = nextState({ ...plan.survey, state }, changeset, context.cluster, (text) => mask.apply(text) !== text);
  const transaction = buildTransaction(changeset, change, surroundingsOf(plan, changeset, context.groups), record);
  const changes: RunRecord['changes'] = changeset.changes.map(({ item, difference }) => ({
    task: item.owner,
    resource: item.name,
    action: difference?.action,
    irreversible: difference?.irreversible || item.resource?.irreversible || undefined,
  }));
  changes.push(
    ...changeset.actions.map(({ owner, action }) => ({ task: owner, resource: action.subject, action: action.verb })),
  );
  const files = transaction.writes.map(({ path }) => path);
  const manifest = JSON.stringify(manifestOf(plan, changeset, transaction, change, context.listedGroups));
  const described = mask.apply({ command: record.command, changes, files });
  const whole: RunRecord = { ...record, ...described, manifest: digestOfText(manifest) };
  transaction.files.set('manifest.json', manifest).set('run.json', `${JSON.stringify(whole, undefined, 1)}\n`);
  const validations = validationsFor(plan, changeset, context.validators).map((validation) => ({
    ...validation,
    isSilent: validation.paths?.some((path) => holdsSecrets(path, plan)),
  }));
  const staged = await stage(shell, context.name, transaction, validations);
  return { ...staged, changeset, stateAfter: change.after };
}

function manifestOf(
  plan: NodePlan,
  changeset: Changeset,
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
    resources: changeset.changes.map(({ item: { id, owner, name } }) => ({ id, owner, name })),
    validations: validationsOf(plan, changeset),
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

export function validationsOf({ wanted }: NodePlan, changeset: Changeset): NodePlan['wanted']['validations'] {
  const edits = changeset.changes.flatMap((change) =>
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

function validationsFor(plan: NodePlan, changeset: Changeset, validators: Map<string, Node>): Validation[] {
  return validationsOf(plan, changeset).filter(
    ({ name, once }) => !once || remember(validators, name, () => plan.node) === plan.node,
  );
}

export function surroundingsOf({ node }: NodePlan, changeset: Changeset, groups: RolloutGroup[]): Surroundings {
  const own = changeset.disruptive ? groupsOf(node, groups) : [];
  const applies = ({ nodes }: GroupHook): boolean => nodes?.includes(node) ?? true;
  return {
    gates: uniqueBy(
      own.flatMap(({ gates }) => gates?.(node) ?? []),
      ({ label }) => label,
    ),
    before: own.flatMap(({ before = [] }) => before).filter(applies),
    after: own.flatMap(({ after = [] }) => after).filter(applies),
  };
}
