import { isDeepStrictEqual } from 'node:util';
import { groupBy, unique } from '../../collections.ts';
import { NodeError } from '../../errors.ts';
import type { Node } from '../../inventory/inventory.ts';
import { ask } from '../../remote/probe.ts';
import type { FileMemo } from '../../resources/file.ts';
import { secretsIn } from '../../resources/masking.ts';
import type { Difference, FileContent, Resource } from '../../resources/resource.ts';
import { revive } from '../../resources/revival.ts';
import type { DesiredState } from '../plan/evaluate.ts';
import type { Connections } from '../cluster/connections.ts';
import { type NodeHistory, readHistory } from '../state/history.ts';
import type { PlannedResource } from '../plan/observe.ts';
import type { ActiveTask, RunRequest } from '../request.ts';
import { hiddenNames, type NodeState, type ResourceRecord } from '../state/state.ts';
import type { Description, NodeContext, Restoration } from '../task.ts';
import { type ChosenRun, chooseRun } from './choose-run.ts';
import { type Earlier, readEarlier } from './earlier.ts';
import { type Evidence, hasChanged, lossesBy } from './hand-edits.ts';
import { type Left, readLeft } from './left.ts';

/** A task that owns something on the node, and takes part in the rollback. */
type Owner = ActiveTask & { context: NodeContext<unknown> };

/**
 * Returns the function that says what a node must have to be as before the request's run and all later ones.
 * Throws a NodeError when the nodes cannot tell which run that is.
 */
export async function rollbackEvaluator(
  request: RunRequest,
  active: ActiveTask[],
  connections: Connections,
  contextOf: (node: Node, task: ActiveTask) => NodeContext<unknown>,
): Promise<(node: Node) => Promise<DesiredState>> {
  const histories = new Map<string, NodeHistory>();
  const connected = request.hosts.filter((node) => connections.sessions.has(node));
  await connections.each({ title: undefined, nodes: connected }, async (node) => {
    histories.set(node.name, await ask(connections.sessionOf(node).shell, readHistory));
  });
  const typed = request.rollback?.run;
  const unread = request.hosts.map(({ name }) => name).filter((name) => !histories.has(name));
  const chosen = chooseRun(histories, unread, typed);

  return async (node) => {
    const { shell, state } = connections.sessionOf(node);
    const history = histories.get(node.name) as NodeHistory;
    const warnings = historyWarnings(history, chosen);
    const wanted: DesiredState = {
      owners: [],
      rollbackOf: chosen.run,
      claims: [],
      validations: [],
      warnings,
      notes: [],
    };
    const earlier = await readEarlier(shell, history, state, chosen);
    if (!earlier) return wanted;
    connections.mask.add(hiddenNames(earlier.state.resources));
    connections.mask.add(secretsInFiles(earlier, state), 'prose');
    wanted.notes.push(
      `this goes back to before the run ${chosen.run} (${chosen.command}). Packages stay installed, and the next apply follows the inventory again`,
    );
    if (chosen.shard && typed === undefined)
      warnings.push(
        `that run was shard ${chosen.shard} alone. To undo all shards, name the earliest of their runs from \`provision history\`, without --shard`,
      );
    const lasting = earlier.transactions.flatMap(({ record }) =>
      record.changes.filter(({ irreversible }) => irreversible),
    );
    warnings.push(...unique(lasting.map(({ action, resource }) => `"${action} ${resource}" cannot be rolled back`)));

    const touched = touchedRecords(earlier, state);
    wanted.owners = unique([...touched].map(({ owner }) => owner));
    const ownerOf = (name: string): Owner | undefined => {
      const entry = node.retired ? undefined : active.find(({ task }) => task.name === name);
      return entry && { ...entry, context: contextOf(node, entry) };
    };
    const recordsOf = groupBy(earlier.state.resources, (record) => record.owner);
    for (const owner of unique([...recordsOf.keys(), ...wanted.owners]).filter((name) =>
      wanted.owners.includes(name),
    )) {
      const description = describeEarlier(recordsOf.get(owner) ?? [], touched, earlier, state, ownerOf(owner));
      const validations = description.validations ?? recordedValidations(owner, earlier);
      wanted.claims.push(...description.resources.map((resource) => ({ owner, resource })));
      wanted.validations.push(...validations.map((validation) => ({ ...validation, owner })));
      warnings.push(...(description.warnings ?? []));
      wanted.notes.push(...(description.notes ?? []));
    }
    const standing = state.resources.filter((record) => touched.has(record));
    const left = await ask(shell, readLeft(earlier, standing));
    return {
      ...wanted,
      groups: earlier.transactions.flatMap(({ manifest }) => manifest.groups),
      review: (item, difference) =>
        withLosses(item, difference, { earlier, left, owner: ownerOf(item.owner), warnings }),
    };
  };
}

function historyWarnings(history: NodeHistory, { run, doubtful }: ChosenRun): string[] {
  const unclear = history.filter(
    (transaction) => doubtful.has(transaction.run) && transaction.stands && !transaction.isSwitch,
  );
  return unique([
    ...unclear.map(
      (transaction) => `the run ${transaction.run} may have come after ${run}, but stays: name it to roll it back`,
    ),
    ...history.flatMap(({ damage }) => damage?.message ?? []),
  ]);
}

// A rollback resolves no secret, and a program that fails may quote the files that come and go.
function secretsInFiles({ state, backups, current }: Earlier, today: NodeState): string[] {
  return [...state.resources, ...today.resources].flatMap(({ name, memo }) =>
    [backups.get(name), current.get(name)].flatMap((file) =>
      file ? secretsIn(String(file.content), Object(memo).sensitive ?? false) : [],
    ),
  );
}

/** The records, earlier ones and today's, that the runs changed. All else on the node is left alone. */
function touchedRecords({ state, transactions }: Earlier, today: NodeState): Set<ResourceRecord> {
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

function describeEarlier(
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
    const current = today.resources.find((other) => other.id === id);
    const exists = current !== undefined;
    const notify = record.notify.flatMap((action) => earlier.state.actions[action] ?? []);
    const relations = { needs, provides, releases, notify };
    const past = { kind, memo, exists, today: current?.kind === kind ? current.memo : undefined, backupOf, wasMissing };
    const revived = touched.has(record) ? revive({ ...past, ...relations }) : undefined;
    // What those runs did not touch is claimed as it is, so that it is neither removed nor repaired.
    return revived
      ? [{ ...revived, id }]
      : exists
        ? [{ kind, id, name, wish: record.wish, ...relations, look: () => ({ scripts: [], parse: () => undefined }) }]
        : [];
  });
  return {
    resources: [...before, ...resources, ...after],
    // What is removed altogether has nothing left to check.
    validations: owner && (records.length > 0 ? validationsOf(owner) : []),
    warnings: records.flatMap((record) => (touched.has(record) ? warningsOf(record, earlier) : [])),
    notes,
  };
}

// A playbook's checks are those that the runs themselves used, since the playbook may have changed or be elsewhere.
function recordedValidations(
  name: string,
  { transactions, backups }: Earlier,
): NonNullable<Description['validations']> {
  return transactions
    .toReversed()
    .flatMap(({ manifest }) => manifest.validations)
    .filter(({ owner, paths }) => owner === name && (paths?.some((path) => backups.get(path)) ?? true))
    .map((validation) => ({
      ...validation,
      remedy: 'The earlier content does not pass this check today. Mend the cause, or apply the content that you want.',
    }));
}

function withLosses(
  item: PlannedResource,
  difference: Difference,
  { earlier, left, owner, warnings }: { earlier: Earlier; left: Left; owner: Owner | undefined; warnings: string[] },
): Difference {
  const isSwitched: Evidence['isSwitched'] = (path, written, found) => {
    const { kept, contents }: Restoration =
      unlessRefused(() => owner?.task.restore?.(owner.context, new Map([[path, String(written.content)]]))) ?? {};
    return kept?.includes(path) || (found !== undefined && contents?.[path] === String(found.content));
  };
  const { lost, unknown } = lossesBy(item, difference, { earlier, left, isSwitched });
  warnings.push(
    ...unknown.map(
      (path) => `${path} is not as provision wrote it. A command of that run may have changed it, or a person`,
    ),
  );
  if (lost.length === 0) return difference;
  return {
    ...difference,
    summary: [difference.summary, 'changed by hand since'].filter(Boolean).join('; '),
    objection: new NodeError(
      `${lost.join(', ')} was changed by hand after that run, and the rollback would lose that`,
      {
        remedy: '`provision rollback --dry-run` shows the difference. Save what you want to keep, then pass --force.',
      },
    ),
  };
}

function validationsOf({ task, context }: Owner): Description['validations'] {
  return unlessRefused(() => task.describe(context).validations ?? []);
}

// That a task refuses today's inventory is no reason to keep the node from going back.
function unlessRefused<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof NodeError) return undefined;
    throw error;
  }
}

function warningsOf({ kind, name, memo }: ResourceRecord, { backups, current }: Earlier): string[] {
  const backup = backups.get(name);
  if (!backup || (kind !== 'file' && kind !== 'block')) return [];
  const { sensitive, summary } = memo as FileMemo;
  const today = String(current.get(name)?.content ?? '');
  const isGone = (text: string): boolean => !today.includes(text);
  const certificates = String(backup.content).match(/-----BEGIN CERTIFICATE-----[^-]*/g) ?? [];
  return [
    ...(secretsIn(String(backup.content), sensitive).some(isGone)
      ? [`this brings back old credentials in ${name}, which may no longer work or be safe`]
      : []),
    ...(certificates.some(isGone) ? [`this brings back a certificate that was removed: ${summary ?? name}`] : []),
  ];
}
