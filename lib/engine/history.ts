import { groupBy, uniqueBy } from '../collections.ts';
import { NodeError } from '../errors.ts';
import { type Probe, probe } from '../remote/probe.ts';
import { shellScript } from '../remote/quote.ts';
import { RunOrder, type RunTime } from './run-order.ts';
import { RUNS_FOLDER, recordSchema, type TurnRecord } from './run-record.ts';
import { parseStored } from './stored.ts';

const OUTCOMES = ['committed', 'refused', 'rolled-back', 'failed', 'unfinished'] as const;
// Files that were copied one after another are this close, and two runs are not.
const SAME_MOMENT_MS = 250;

export interface PastTurn extends RunTime {
  folder: string;
  /** Whether the node put it on its list when it came. */
  isListed?: boolean;
  isSwitch: boolean;
  /** `unfinished`: the node lost power, or is still at it. */
  outcome: (typeof OUTCOMES)[number] | 'unknown';
  /** Whether any of it may still be in effect. */
  stands: boolean;
  /** Undefined when the folder is gone or cannot be trusted. */
  record?: TurnRecord;
  /** Why its backups are gone, as they should be. */
  expiry?: 'dropped' | 'purged';
  damage?: NodeError;
}

/** A node's turns in the order in which they came, oldest first. */
export type NodeHistory = PastTurn[];

export interface PastRun
  extends Pick<TurnRecord, 'run' | 'startedAt' | 'operator' | 'command' | 'shard' | 'isSwitch' | 'rollbackOf'> {
  nodes: { name: string; outcome: PastTurn['outcome']; changes: TurnRecord['changes'] }[];
}

export const readHistory: Probe<NodeHistory> = probe(
  shellScript('lib/engine/shell/history.sh', RUNS_FOLDER),
  parseHistory,
);

/** The runs that the nodes remember, newest first. */
export function mergeHistories(histories: Map<string, NodeHistory>): PastRun[] {
  const all = [...histories].flatMap(([name, turns]) =>
    turns.flatMap(({ record, ...turn }) => (record ? [{ name, record, ...turn }] : [])),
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
  const folders = new Map(entries.map(parseFolder).flatMap((turn) => (turn ? [[turn.folder, turn] as const] : [])));
  const lines = uniqueBy(
    order.matchAll(/^([\d-]+\.\d+) (change|switch)(?: (\S+) ([\d.]+))?$/gm),
    ([, name = '']) => name,
  );
  const listed = lines.map(([, name = '', kind, then, since]): PastTurn => {
    const found = folders.get(`${RUNS_FOLDER}/${name}`) ?? missingTurn(name);
    return {
      ...found,
      isSwitch: found.record?.isSwitch ?? kind === 'switch',
      isListed: then !== undefined,
      byUptime: then === boot ? now - (Number(uptime) - Number(since)) * 1000 : undefined,
    };
  });
  const unlisted = [...folders.values()].filter(({ folder }) => !listed.some((turn) => turn.folder === folder));
  const timed = [...listed, ...unlisted].map((turn) => {
    const time = written.get(turn.folder.slice(RUNS_FOLDER.length + 1));
    return { ...turn, byNodeClock: time === undefined ? undefined : now - (Number(date) - time) * 1000 };
  });
  return withDropped(inOrder(timed), droppedLine.trim());
}

function parseFolder(entry: string): PastTurn | undefined {
  const [, name = '', begun, backups, word, json = ''] = /^([\d-]+\.\d+) (\S+) (\S+)\n(.*)\n([^]*)/.exec(entry) ?? [];
  if (!name) return undefined;
  const { run, folder } = missingTurn(name);
  const outcome = OUTCOMES.find((known) => known === word) ?? 'unknown';
  const hasEnded = outcome === 'refused' || outcome === 'rolled-back';
  const stands = !hasEnded && (begun === 'begun' || outcome === 'committed');
  const record = parseStored(json, recordSchema);
  const turn: PastTurn = { run, folder, outcome, stands, isSwitch: false };
  if (record === 'newer')
    return {
      ...turn,
      damage: new NodeError(`a newer provision wrote ${folder}/run.json`, { remedy: 'Upgrade provision.' }),
    };
  if (record === 'damaged' || record.run !== run) {
    // A power cut can leave the record of a turn that never began empty.
    return stands || outcome !== 'unfinished' ? { ...turn, damage: damaged(`${folder}/run.json`) } : turn;
  }
  return {
    ...turn,
    record,
    isSwitch: record.isSwitch ?? false,
    expiry: backups === 'purged' ? backups : undefined,
    damage: outcome === 'unknown' ? damaged(`${folder}/outcome`) : undefined,
  };
}

function missingTurn(name: string): PastTurn {
  const folder = `${RUNS_FOLDER}/${name}`;
  const run = name.replace(/\.\d+$/, '');
  return { run, folder, isSwitch: false, outcome: 'unknown', stands: true, damage: damaged(folder, 'missing') };
}

// The first release kept no list. Its turns go by when the node itself wrote their logs.
function inOrder(turns: PastTurn[]): PastTurn[] {
  const stretches: PastTurn[][] = [];
  for (const [index, turn] of turns.entries()) {
    if (index === 0 || turn.isListed || turns[index - 1]?.isListed) stretches.push([]);
    stretches.at(-1)?.push(turn);
  }
  return stretches.flatMap((stretch) =>
    stretch.toSorted((a, b) => {
      const gap = (a.byNodeClock ?? Number.NaN) - (b.byNodeClock ?? Number.NaN);
      return a.run !== b.run && Math.abs(gap) > SAME_MOMENT_MS ? gap : a.folder < b.folder ? -1 : 1;
    }),
  );
}

// Of the runs whose backups were dropped, the node names the newest.
function withDropped(turns: PastTurn[], run: string): PastTurn[] {
  if (!/^[\d-]+$/.test(run)) return turns;
  const drop = (turn: PastTurn): PastTurn => (turn.record ? turn : { ...turn, damage: undefined, expiry: 'dropped' });
  const last = turns.findLastIndex((turn) => turn.run === run);
  return last === -1
    ? [drop(missingTurn(`${run}.001`)), ...turns]
    : turns.map((turn, index) => (index <= last ? drop(turn) : turn));
}
