import { groupBy, unique } from '../collections.ts';
import { InputError, NodeError } from '../errors.ts';
import type { Node } from '../inventory/inventory.ts';
import { allProbes, ask } from '../remote/probe.ts';
import type { Shell } from '../remote/shell.ts';
import type { FileMemo } from '../resources/file.ts';
import { readAnyFile, readFile } from '../resources/file-content.ts';
import { secretsIn } from '../resources/masking.ts';
import type { FileContent, Resource } from '../resources/resource.ts';
import { revive } from '../resources/revival.ts';
import type { Wanted } from './evaluate.ts';
import type { Fleet } from './fleet.ts';
import { mergeHistories, type NodeHistory, type PastRun, readHistory } from './history.ts';
import type { ActiveTask, RunRequest } from './request.ts';
import { emptyState, type NodeState, parseState, type ResourceRecord } from './state.ts';
import { type Description, liveFact, type NodeContext } from './task.ts';

export const historyFact = liveFact('history', readHistory);

type ChosenRun = Pick<PastRun, 'run' | 'command' | 'shard'>;

/** A node as it was before a run. */
interface Earlier {
  state: NodeState;
  /** By path, for the files that this run or a later one changed. */
  backups: Map<string, FileContent>;
  current: Map<string, FileContent>;
  /** What those runs did that stays. */
  lasting: string[];
}

/** Returns the function that says what a node must have to be as before the request's run and all later ones. */
export function rollbackEvaluator(
  request: RunRequest,
  active: ActiveTask[],
  fleet: Fleet,
  contextOf: (node: Node, task: ActiveTask) => NodeContext<unknown>,
): (node: Node) => Promise<Wanted> {
  const historyOf = (node: Node): NodeHistory | undefined =>
    fleet.visits.get(node)?.facts.get(historyFact.name) as NodeHistory | undefined;
  const histories = new Map(
    request.hosts.flatMap((node) =>
      fleet.visits.has(node) ? [[node.name, historyOf(node) as NodeHistory] as const] : [],
    ),
  );
  const typed = request.rollback?.run;
  const { run, command, shard }: ChosenRun = histories.size > 0 ? chooseRun(histories, typed) : { run: '' };

  return async (node) => {
    const { shell, state } = fleet.visitOf(node);
    const wanted: Wanted = { owners: [], rollbackOf: run, claims: [], validations: [], warnings: [], notes: [] };
    const earlier = await readEarlier(shell, historyOf(node) as NodeHistory, run);
    if (!earlier) return wanted;
    wanted.owners = unique([...earlier.state.resources, ...state.resources].map(({ owner }) => owner));
    wanted.notes.push(
      `this goes back to before the run ${run} (${command}). Packages stay installed, and the next apply follows the inventory again`,
    );
    if (shard && typed === undefined)
      wanted.warnings.push(
        `that run was shard ${shard} alone. To undo all shards, name the earliest of their runs from \`provision history\`, without --shard`,
      );
    wanted.warnings.push(...earlier.lasting.map((change) => `"${change}" cannot be rolled back`));
    for (const [owner, records] of groupBy(earlier.state.resources, (record) => record.owner)) {
      const entry = node.retired ? undefined : active.find(({ task }) => task.name === owner);
      const {
        resources,
        validations = [],
        warnings = [],
        notes = [],
      } = describeEarlier(records, earlier, state, entry && { ...entry, context: contextOf(node, entry) });
      wanted.claims.push(...resources.map((resource) => ({ owner, resource })));
      wanted.validations.push(...validations.map((validation) => ({ ...validation, owner })));
      wanted.warnings.push(...warnings);
      wanted.notes.push(...notes);
    }
    return wanted;
  };
}

function chooseRun(histories: Map<string, NodeHistory>, typed: string | undefined): ChosenRun {
  const runs = mergeHistories(histories);
  const [found, ...others] =
    typed === undefined
      ? runs.filter(({ isSwitch, nodes }) => !isSwitch && nodes.some(({ changes }) => changes.length > 0)).slice(0, 1)
      : runs.filter(({ run }) => run.startsWith(typed));
  const remedy = '`provision history` lists the runs that the nodes remember.';
  if (!found)
    throw new InputError({
      message: typed === undefined ? 'the nodes remember no run to roll back' : `the nodes remember no run "${typed}"`,
      remedy,
    });
  // The same command after an interrupted rollback must finish it, and not take it back.
  if (typed === undefined && found.rollbackOf) return chooseRun(histories, found.rollbackOf);
  if (others.length > 0) throw new InputError({ message: `"${typed}" fits ${others.length + 1} runs`, remedy });
  if (found.isSwitch)
    throw new InputError({
      message: `the run ${found.run} set a switch, and rollback keeps switches`,
      remedy: 'Use `provision maintenance` or `provision traffic`.',
    });
  return found;
}

async function readEarlier(
  shell: Shell,
  { turns, droppedRun }: NodeHistory,
  run: string,
): Promise<Earlier | undefined> {
  if (droppedRun !== undefined && droppedRun >= run) {
    throw new NodeError(`its backups reach back only to after the run ${droppedRun}`, {
      remedy: 'Roll back to a later run, or apply the inventory of that time.',
    });
  }
  const since = turns.filter((turn) => turn.run >= run && turn.stands && !turn.isSwitch);
  if (!since[0]) return undefined;
  // Reversed, so that the oldest backup of each file wins.
  const copies = [
    ...new Map(
      since
        .toReversed()
        .flatMap(({ folder, files }) => files.map((path, index) => [path, `${folder}/old.${index}`] as const)),
    ),
  ];
  const [state, backups, current] = await ask(
    shell,
    allProbes([
      readFile(`${since[0].folder}/old.state`),
      allProbes(copies.map(([, copy]) => readAnyFile(copy))),
      allProbes(copies.map(([path]) => readAnyFile(path))),
    ]),
  );
  const byPath = (found: (FileContent | undefined)[]): Map<string, FileContent> =>
    new Map(copies.flatMap(([path], index) => (found[index] ? [[path, found[index]] as const] : [])));
  return {
    state: state ? parseState(String(state.content)) : emptyState(),
    backups: byPath(backups),
    current: byPath(current),
    lasting: unique(
      since.flatMap(({ changes }) =>
        changes.filter(({ irreversible }) => irreversible).map(({ action, resource }) => `${action} ${resource}`),
      ),
    ),
  };
}

function describeEarlier(
  records: ResourceRecord[],
  earlier: Earlier,
  today: NodeState,
  entry: (ActiveTask & { context: NodeContext<unknown> }) | undefined,
): Description {
  const files = new Map(
    records.flatMap(({ kind, name }) =>
      kind === 'file' && earlier.backups.has(name) ? [[name, String(earlier.backups.get(name)?.content)] as const] : [],
    ),
  );
  const {
    contents = {},
    kept = [],
    before = [],
    after = [],
    notes,
  } = entry?.task.restore?.(entry.context, files) ?? {};
  const backupOf = (path: string): FileContent | undefined => {
    const backup = kept.includes(path) ? undefined : earlier.backups.get(path);
    return backup && contents[path] !== undefined ? { ...backup, content: Buffer.from(contents[path]) } : backup;
  };
  const resources = records.flatMap((record): Resource[] => {
    const { id, kind, name, memo, needs, provides, releases } = record;
    const current = today.resources.find((other) => other.id === id);
    const exists = current !== undefined;
    const relations = {
      needs,
      provides,
      releases,
      notify: record.notify.flatMap((action) => earlier.state.actions[action] ?? []),
    };
    const revived = revive({
      kind,
      memo,
      exists,
      today: current?.kind === kind ? current.memo : undefined,
      backupOf,
      ...relations,
    });
    // What those runs did not touch is claimed as it is, so that it is neither removed nor repaired.
    return revived
      ? [{ ...revived, id }]
      : exists
        ? [{ kind, id, name, wish: record.wish, ...relations, look: () => ({ scripts: [], parse: () => undefined }) }]
        : [];
  });
  return {
    resources: [...before, ...resources, ...after],
    validations: entry && validationsOf(entry),
    warnings: records.flatMap((record) => warningsOf(record, earlier)),
    notes,
  };
}

function validationsOf({ task, context }: ActiveTask & { context: NodeContext<unknown> }): Description['validations'] {
  try {
    return task.describe(context).validations;
  } catch (error) {
    // That the task refuses today's inventory is no reason to keep the node from going back.
    if (error instanceof NodeError) return [];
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
