// Makes resources of what a node recorded before the runs that a rollback takes back.
import { isDeepStrictEqual } from 'node:util';
import { uniqueBy } from '../../collections.ts';
import { NodeError } from '../../errors.ts';
import { known } from '../../remote/probe.ts';
import { kindCalled } from '../../resources/kinds.ts';
import { actionName, type FileContent, type Resource } from '../../resources/resource.ts';
import { isAdoptable, type NodeState, type ResourceRecord, recordsOf } from '../state/state.ts';
import type { Description, NodeContext, Task } from '../task.ts';
import type { Earlier } from './earlier.ts';
import { hasChanged } from './hand-edits.ts';
import { contentWarnings } from './warnings.ts';

/** A task that owns something on the node, and takes part in the rollback. */
export interface Owner {
  task: Task;
  context: NodeContext<unknown>;
}

/** The records, earlier ones and today's, that the runs changed. All else on the node is left alone. */
export function touchedRecords({ state, transactions }: Earlier, today: NodeState): Set<ResourceRecord> {
  const essenceOf = ({ resources }: NodeState): Map<string, unknown> =>
    new Map(resources.map(({ id, kind, owner, memo }) => [id, [kind, owner, memo]]));
  const [before, after] = [essenceOf(state), essenceOf(today)];
  return new Set(
    [...state.resources, ...today.resources].filter(
      (record) =>
        !isDeepStrictEqual(before.get(record.id), after.get(record.id)) ||
        transactions.some((transaction) => hasChanged(transaction, record)),
    ),
  );
}

/** One owner's resources as they were. */
export function describeEarlier(
  records: ResourceRecord[],
  touched: Set<ResourceRecord>,
  earlier: Earlier,
  today: NodeState,
  owner: Owner | undefined,
): Description {
  const files = records.flatMap(({ kind, name }) => {
    const backup = kind === 'file' && earlier.backups.get(name);
    return backup ? [[name, String(backup.content)] as const] : [];
  });
  const restoration = records.length > 0 ? owner?.task.restore?.(owner.context, new Map(files)) : undefined;
  const { contents = {}, kept = [], before = [], after = [], notes } = restoration ?? {};
  const backupOf = (path: string): FileContent | undefined => {
    const backup = kept.includes(path) ? undefined : earlier.backups.get(path);
    const content = contents[path];
    return backup && content !== undefined && !backup.bulk ? { ...backup, content: Buffer.from(content) } : backup;
  };
  const wasMissing = (path: string): boolean =>
    !kept.includes(path) && earlier.backups.has(path) && !earlier.backups.get(path);
  const resources = records.flatMap((record): Resource[] => {
    const { id, kind, name, memo, needs, provides, releases } = record;
    const current = recordsOf(today).get(id);
    const exists = current !== undefined;
    // A playbook is not asked again, so the handlers that the run has added must come from today's record.
    const actions = [
      ...record.notify.flatMap((action) => earlier.state.actions[action] ?? []),
      ...(isAdoptable(record.owner) ? (current?.notify ?? []) : []).flatMap((action) => today.actions[action] ?? []),
    ];
    const relations = { needs, provides, releases, notify: uniqueBy(actions, actionName) };
    const past = { relations, exists, today: current?.kind === kind ? current.memo : undefined, backupOf, wasMissing };
    const revived = touched.has(record) ? kindCalled(kind).revive(memo, past) : undefined;
    if (revived) return [{ ...revived, id }];
    // What those runs did not touch is claimed as it is, so that it is neither removed nor repaired.
    return exists ? [{ kind, id, name, desiredKey: record.wish, ...relations, look: () => known(undefined) }] : [];
  });
  return {
    resources: [...before, ...resources, ...after],
    // What is removed altogether has nothing left to check.
    validations: owner && (records.length > 0 ? validationsOf(owner) : []),
    warnings: records.flatMap((record) => (touched.has(record) ? contentWarnings(record, earlier) : [])),
    notes,
  };
}

// A playbook's checks are those that the runs themselves used, since the playbook may have changed or be elsewhere.
export function recordedValidations(
  name: string,
  { transactions, backups }: Earlier,
): NonNullable<Description['validations']> {
  const recorded = transactions
    .toReversed()
    .flatMap(({ manifest }) => manifest.validations)
    .filter(({ owner, paths }) => owner === name && (paths?.some((path) => backups.get(path)) ?? true));
  return uniqueBy(recorded, (validation) => validation.name).map((validation) => ({
    ...validation,
    remedy: 'The earlier content does not pass this check today. Fix the cause, or apply the content that you want.',
  }));
}

function validationsOf({ task, context }: Owner): Description['validations'] {
  return unlessRefused(() => task.describe(context).validations ?? []);
}

// That a task refuses today's inventory is no reason to keep the node from going back.
export function unlessRefused<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof NodeError) return undefined;
    throw error;
  }
}
