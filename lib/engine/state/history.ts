import { groupBy, uniqueBy } from '../../collections.ts';
import { NodeError } from '../../errors.ts';
import { type Probe, probe } from '../../remote/probe.ts';
import { shellScript } from '../../remote/quote.ts';
import { RunOrder, type RunTime } from './run-order.ts';
import { RUNS_FOLDER, type RunRecord, recordSchema } from './run-record.ts';
import { parseStored } from './stored.ts';

const OUTCOMES = ['committed', 'refused', 'rolled-back', 'failed', 'unfinished'] as const;
// Files that were copied one after another are this close, and two runs are not.
const SAME_MOMENT_MS = 250;

export interface PastTransaction extends RunTime {
  folder: string;
  /** Whether the node put it on its list when it came. */
  isListed?: boolean;
  isSwitch: boolean;
  /** `unfinished`: the node lost power, or is still at it. */
  outcome: (typeof OUTCOMES)[number] | 'unknown';
  /** Whether any of it may still be in effect. */
  stands: boolean;
  /** Undefined when the folder is gone or cannot be trusted. */
  record?: RunRecord;
  /** Why its backups are gone, as they should be. */
  expiry?: 'dropped' | 'purged';
  damage?: NodeError;
}

/** A node's transactions in the order in which they came, oldest first. */
export type NodeHistory = PastTransaction[];

export interface PastRun
  extends Pick<RunRecord, 'run' | 'startedAt' | 'operator' | 'command' | 'shard' | 'isSwitch' | 'rollbackOf'> {
  nodes: { name: string; outcome: PastTransaction['outcome']; changes: RunRecord['changes'] }[];
}

export const readHistory: Probe<NodeHistory> = probe(
  shellScript('lib/engine/state/shell/history.sh', RUNS_FOLDER),
  parseHistory,
);

/** The runs that the nodes remember, newest first. */
export function mergeHistories(histories: Map<string, NodeHistory>): PastRun[] {
  const all = [...histories].flatMap(([name, transactions]) =>
    transactions.flatMap(({ record, ...transaction }) => (record ? [{ name, record, ...transaction }] : [])),
  );
  const byRun = groupBy(all, ({ run }) => run);
  return new RunOrder([...histories.values()]).newestFirst().flatMap((run): PastRun[] => {
    const same = byRun.get(run);
    if (!same) return [];
    const { startedAt, operator, command, shard, isSwitch, rollbackOf } = same[0].record;
    const nodes = [...groupBy(same, ({ name }) => name)].map(([name, own]) => ({
      name,
      outcome: (own.at(-1) ?? own[0]).outcome,
      changes: uniqueBy(
        own.flatMap(({ stands, record }) => (stands ? record.changes : [])),
        (change) => JSON.stringify(change),
      ),
    }));
    return [{ run, startedAt, operator, command, shard, isSwitch, rollbackOf, nodes }];
  });
}

export function damaged(path: string, state = 'damaged'): NodeError {
  return new NodeError(`${path} is ${state}`, {
    remedy: 'Nothing is restored from it. Put it back from a backup of your own, or apply the inventory of that time.',
  });
}

function parseHistory(output: string): NodeHistory {
  const [droppedLine = '', order = '', times = '', ...entries] = output.split('\0');
  const [boot, uptime, date] = (entries.pop() ?? '').trim().split(' ');
  const now = performance.now();
  const written = new Map(
    [...times.matchAll(/^(\S+) .*\/([^/]+)\/log$/gm)].map(([, time, name]) => [name, Number(time)]),
  );
  const folders = new Map(
    entries
      .map(parseFolder)
      .flatMap((transaction) => (transaction ? [[transaction.folder, transaction] as const] : [])),
  );
  const lines = uniqueBy(
    order.matchAll(/^([\d-]+\.\d+) (change|switch)(?: (\S+) ([\d.]+))?$/gm),
    ([, name = '']) => name,
  );
  const listed = lines.map(([, name = '', kind, then, since]): PastTransaction => {
    const found = folders.get(`${RUNS_FOLDER}/${name}`) ?? missingTransaction(name);
    return {
      ...found,
      isSwitch: found.record?.isSwitch ?? kind === 'switch',
      isListed: then !== undefined,
      byUptime: then === boot ? now - (Number(uptime) - Number(since)) * 1000 : undefined,
    };
  });
  const unlisted = [...folders.values()].filter(
    ({ folder }) => !listed.some((transaction) => transaction.folder === folder),
  );
  const timed = [...listed, ...unlisted].map((transaction) => {
    const time = written.get(transaction.folder.slice(RUNS_FOLDER.length + 1));
    return { ...transaction, byNodeClock: time === undefined ? undefined : now - (Number(date) - time) * 1000 };
  });
  return withDropped(inOrder(timed), droppedLine.trim());
}

function parseFolder(entry: string): PastTransaction | undefined {
  const [, name = '', begun, backups, word, json = ''] = /^([\d-]+\.\d+) (\S+) (\S+)\n(.*)\n([^]*)/.exec(entry) ?? [];
  if (!name) return undefined;
  const { run, folder } = missingTransaction(name);
  const outcome = OUTCOMES.find((known) => known === word) ?? 'unknown';
  const hasEnded = outcome === 'refused' || outcome === 'rolled-back';
  const stands = !hasEnded && (begun === 'begun' || outcome === 'committed');
  const record = parseStored(json, recordSchema);
  const transaction: PastTransaction = { run, folder, outcome, stands, isSwitch: false };
  if (record === 'newer')
    return {
      ...transaction,
      damage: new NodeError(`a newer provision wrote ${folder}/run.json`, { remedy: 'Upgrade provision.' }),
    };
  if (record === 'damaged' || record.run !== run) {
    // A power cut can leave the record of a transaction that never began empty.
    return stands || outcome !== 'unfinished' ? { ...transaction, damage: damaged(`${folder}/run.json`) } : transaction;
  }
  return {
    ...transaction,
    record,
    isSwitch: record.isSwitch ?? false,
    expiry: backups === 'purged' ? backups : undefined,
    damage: outcome === 'unknown' ? damaged(`${folder}/outcome`) : undefined,
  };
}

function missingTransaction(name: string): PastTransaction {
  const folder = `${RUNS_FOLDER}/${name}`;
  const run = name.replace(/\.\d+$/, '');
  return { run, folder, isSwitch: false, outcome: 'unknown', stands: true, damage: damaged(folder, 'missing') };
}

// The first release kept no list. Its transactions go by when the node itself wrote their logs.
function inOrder(transactions: PastTransaction[]): PastTransaction[] {
  const stretches: PastTransaction[][] = [];
  for (const [index, transaction] of transactions.entries()) {
    if (index === 0 || transaction.isListed || transactions[index - 1]?.isListed) stretches.push([]);
    stretches.at(-1)?.push(transaction);
  }
  return stretches.flatMap((stretch) =>
    stretch.toSorted((a, b) => {
      const gap = (a.byNodeClock ?? Number.NaN) - (b.byNodeClock ?? Number.NaN);
      return a.run !== b.run && Math.abs(gap) > SAME_MOMENT_MS ? gap : a.folder < b.folder ? -1 : 1;
    }),
  );
}

// Of the runs whose backups were dropped, the node names the newest.
function withDropped(transactions: PastTransaction[], run: string): PastTransaction[] {
  if (!/^[\d-]+$/.test(run)) return transactions;
  const drop = (transaction: PastTransaction): PastTransaction =>
    transaction.record ? transaction : { ...transaction, damage: undefined, expiry: 'dropped' };
  const last = transactions.findLastIndex((transaction) => transaction.run === run);
  return last === -1
    ? [drop(missingTransaction(`${run}.001`)), ...transactions]
    : transactions.map((transaction, index) => (index <= last ? drop(transaction) : transaction));
}
