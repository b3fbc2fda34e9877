// Makes a staged transaction of a changeset, with the records that `history` and `rollback` go by.
import { remember, uniqueBy } from '../../collections.ts';
import type { Node } from '../../inventory/inventory.ts';
import { fingerprintOf } from '../../resources/file-content.ts';
import { editsOf } from '../../resources/file-part.ts';
import type { Connections } from '../cluster/connections.ts';
import type { Changeset, DesiredState, NodePlan } from '../model.ts';
import { secretFilesOf } from '../plan/compare.ts';
import type { ListedGroup } from '../rollout/groups.ts';
import { nextState, type StateChange } from '../state/next-state.ts';
import { digestOfText, type Manifest, type RunRecord } from '../state/run-record.ts';
import { digestOfState, type NodeState } from '../state/state.ts';
import { FORMAT_VERSION } from '../state/stored.ts';
import { buildTransaction, type GroupScripts, type Transaction } from './build.ts';
import { type StagedTransaction, stage } from './stage.ts';

/** What the transactions of one phase share. */
export interface StagingContext {
  connections: Connections;
  listedGroups: ListedGroup[];
  cluster: string | undefined;
  record: Omit<RunRecord, 'changes' | 'files'>;
  /** By the name of a `once` validation, the node that runs it for the others. */
  validators: Map<string, Node>;
}

export interface StagedChangeset extends StagedTransaction {
  changeset: Changeset;
  stateBefore: NodeState;
  stateAfter: NodeState;
}

/** `folder` is the transaction's name on the node. */
export async function stageChangeset(
  plan: NodePlan,
  changeset: Changeset,
  { folder, scripts }: { folder: string; scripts: GroupScripts },
  { connections, listedGroups, cluster, record, validators }: StagingContext,
): Promise<StagedChangeset> {
  const { mask } = connections;
  const { shell, state } = connections.sessionOf(plan.node);
  const change = nextState({ ...plan.observation, state }, changeset, cluster, (text) => mask.apply(text) !== text);
  const transaction = buildTransaction(changeset, change, scripts, record);
  const changes: RunRecord['changes'] = [
    ...changeset.changes.map(({ planned, difference }) => ({
      task: planned.heading ?? planned.owner,
      resource: planned.name,
      action: difference?.action,
      irreversible: difference?.irreversible || planned.resource?.irreversible || undefined,
    })),
    ...changeset.actions.map(({ owner, action }) => ({ task: owner, resource: action.subject, action: action.verb })),
  ];
  const files = transaction.writes.map(({ path }) => path);
  const manifest = JSON.stringify(manifestOf(plan, changeset, transaction, change, listedGroups));
  const described = mask.apply({ command: record.command, changes, files });
  const whole: RunRecord = { ...record, ...described, manifest: digestOfText(manifest) };
  transaction.files.set('manifest.json', manifest).set('run.json', `${JSON.stringify(whole, undefined, 1)}\n`);

  // A program that rejects a file tends to quote it, and this run may not know the secret that another has put there.
  const secretFiles = [state, change.during].map((known) => secretFilesOf(plan.observation.resources, known));
  const validations = validationsOf(plan, changeset)
    .filter(({ name, once }) => !once || remember(validators, name, () => plan.node) === plan.node)
    .map((validation) => ({
      ...validation,
      isSilent: validation.paths?.some((path) => secretFiles.some((some) => some.has(path))),
    }));
  const staged = await stage(shell, folder, transaction, validations);
  return { ...staged, changeset, stateBefore: change.before, stateAfter: change.after };
}

export function validationsOf({ desired }: NodePlan, { changes }: Changeset): DesiredState['validations'] {
  const edits = changes.flatMap(({ planned, difference }) =>
    editsOf(difference).map(({ path }) => ({ planned, path })),
  );
  const due = desired.validations.filter(({ owner, paths, onlyFor }) =>
    edits.some(
      ({ planned, path }) =>
        (paths ? paths.includes(path) : planned.owner === owner) &&
        (onlyFor?.some((resource) => resource === planned.resource) ?? true),
    ),
  );
  return uniqueBy(due, ({ name, script }) => `${name}\n${script}`).map((one) => ({ ...one, onlyFor: undefined }));
}

function manifestOf(
  plan: NodePlan,
  changeset: Changeset,
  { writes }: Transaction,
  { before, during, after }: StateChange,
  groups: ListedGroup[],
): Manifest {
  return {
    version: FORMAT_VERSION,
    files: writes.map((write) => ({
      path: write.path,
      before: write.before && fingerprintOf(write.before),
      after: write.after && fingerprintOf(write.after),
    })),
    states: { before: digestOfState(before), during: digestOfState(during), after: digestOfState(after) },
    resources: changeset.changes.map(({ planned: { id, owner, name } }) => ({ id, owner, name })),
    validations: validationsOf(plan, changeset),
    groups,
  };
}
