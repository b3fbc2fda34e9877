import { groupBy, uniqueBy } from '../collections.ts';
import { type Probe, probe } from '../remote/probe.ts';
import { shellScript } from '../remote/quote.ts';
import { STATE_FOLDER } from '../resources/resource.ts';

export const RUNS_FOLDER = `${STATE_FOLDER}/runs`;

/** run.json in the folder of a turn. Format version 1. */
export interface TurnRecord {
  version: number;
  /** Sorts by time. */
  run: string;
  phase: number;
  startedAt: string;
  operator: string;
  command?: string;
  /** Such as 1/4. */
  shard?: string;
  /** Maintenance or a drain: rollback keeps those. */
  isSwitch?: boolean;
  /** For a rollback: the run that it went back to before. */
  rollbackOf?: string;
  changes: { task: string; resource: string; action?: string; irreversible?: boolean }[];
  /** The backup of the file at index N is `old.N`. */
  files: string[];
}

export interface PastTurn extends TurnRecord {
  folder: string;
  /** `unfinished`: the node lost power, or is still at it. */
  outcome: 'committed' | 'refused' | 'rolled-back' | 'failed' | 'unfinished';
  /** Whether any of it may still be in effect. */
  stands: boolean;
}

export interface NodeHistory {
  /** Oldest first. */
  turns: PastTurn[];
  /** The newest run whose backups were dropped. */
  droppedRun: string | undefined;
}

export interface PastRun
  extends Pick<TurnRecord, 'run' | 'startedAt' | 'operator' | 'command' | 'shard' | 'isSwitch' | 'rollbackOf'> {
  nodes: { name: string; outcome: PastTurn['outcome']; changes: TurnRecord['changes'] }[];
}

export function newRunId(startedAt: string): string {
  return startedAt.replaceAll(/[-:Z]/g, '').replaceAll(/[T.]/g, '-');
}

export const readHistory: Probe<NodeHistory> = probe(
  shellScript('lib/engine/shell/history.sh', RUNS_FOLDER),
  (output) => {
    const [dropped = '', ...entries] = output.split('\0');
    return { turns: entries.flatMap(parseTurn), droppedRun: dropped.trim() || undefined };
  },
);

/** The runs that the nodes remember, newest first. */
export function mergeHistories(histories: Map<string, NodeHistory>): PastRun[] {
  const all = [...histories].flatMap(([name, { turns }]) => turns.map((turn) => ({ name, turn })));
  return [...groupBy(all, ({ turn }) => turn.run).values()]
    .map((same): PastRun => {
      const { run, startedAt, operator, command, shard, isSwitch, rollbackOf } = same[0].turn;
      const nodes = [...groupBy(same, ({ name }) => name)].map(([name, own]) => ({
        name,
        outcome: (own.at(-1) ?? own[0]).turn.outcome,
        changes: uniqueBy(
          own.flatMap(({ turn }) => (turn.stands ? turn.changes : [])),
          (change) => JSON.stringify(change),
        ),
      }));
      return { run, startedAt, operator, command, shard, isSwitch, rollbackOf, nodes };
    })
    .toSorted((a, b) => (a.run < b.run ? 1 : -1));
}

function parseTurn(entry: string): PastTurn[] {
  const [, folder = '', word, begun, json = ''] = /^(\S+) (\S+) (\S+)\n(.*)/s.exec(entry) ?? [];
  const outcome = word as PastTurn['outcome'];
  try {
    return [
      { ...(JSON.parse(json) as TurnRecord), folder, outcome, stands: begun === 'begun' && outcome !== 'rolled-back' },
    ];
  } catch {
    // A power cut can leave the record of a turn that never began empty.
    return [];
  }
}
