// Reads what a node kept of the runs that a rollback takes back, and checks all of it before any of it is used.
import { uniqueBy } from '../../collections.ts';
import { NodeError } from '../../errors.ts';
import { allProbes, ask } from '../../remote/probe.ts';
import type { Shell } from '../../remote/shell.ts';
import { digestOf, readAnyFile, readFile, verified } from '../../resources/file-content.ts';
import { type FileContent, isInternal } from '../../resources/resource.ts';
import { damaged, type NodeHistory, type PastTransaction } from '../state/history.ts';
import type { Manifest, RunRecord } from '../state/run-record.ts';
import { digestOfState, emptyState, type NodeState, parseState, STATE_FILE } from '../state/state.ts';
import type { ChosenRun } from './choose-run.ts';
import { readManifest } from './manifests.ts';

export interface UndoneTransaction extends PastTransaction {
  record: RunRecord;
  manifest: Manifest;
}

/** A node as it was before a run. */
export interface Earlier {
  state: NodeState;
  /** Those that are taken back, oldest first. */
  transactions: UndoneTransaction[];
  /** For each file that the transactions changed. Undefined: there was none. */
  backups: Map<string, FileContent | undefined>;
  current: Map<string, FileContent | undefined>;
}

/** Undefined when nothing of those runs stands on the node. */
export async function readEarlier(
  shell: Shell,
  history: NodeHistory,
  today: NodeState,
  { undone, doubtful }: ChosenRun,
): Promise<Earlier | undefined> {
  // A run that may be a later one stays, with a warning; but not one that nobody could take back afterwards.
  const start = history.findIndex(({ run, expiry }) => undone.has(run) || (expiry === 'dropped' && doubtful.has(run)));
  const since = start === -1 ? [] : history.slice(start);
  since.filter(({ isSwitch }) => !isSwitch).forEach(refuseUnusable);
  const inEffect = since.flatMap(({ record, ...transaction }) =>
    transaction.stands && record ? [{ ...transaction, record }] : [],
  );
  if (inEffect.every(({ isSwitch }) => isSwitch)) return undefined;

  const manifests = await ask(shell, allProbes(inEffect.map(({ folder, record }) => readManifest(folder, record))));
  const all = inEffect.map((transaction, index) => ({ ...transaction, manifest: manifests[index] as Manifest }));
  if (all.at(-1)?.folder === since.findLast(({ stands }) => stands)?.folder) refuseOtherState(all.at(-1), today);
  const transactions = all.filter(({ isSwitch }) => !isSwitch);
  const first = transactions[0] as UndoneTransaction;
  const versions = transactions.flatMap(({ folder, manifest }) =>
    manifest.files.map((file, index) => ({ ...file, copy: `${folder}/old.${index}` })),
  );
  // The oldest backup of each file is the one that counts.
  const files = uniqueBy(versions, ({ path }) => path);
  const [state, backups, current] = await ask(
    shell,
    allProbes([
      readFile(`${first.folder}/old.state`),
      allProbes(files.map(({ copy }) => readAnyFile(copy))),
      allProbes(files.map(({ path }) => readAnyFile(path))),
    ]),
  );
  const restorable = files.flatMap(({ path, before, copy }, index) => {
    if (isInternal(path))
      return refuseOtherOriginal(
        versions.findLast((last) => last.path === path),
        current[index],
      );
    const backup = before && verified(backups[index], before);
    if (before && !backup) throw damaged(copy, backups[index] ? 'damaged' : 'missing');
    return [[path, backup] as const];
  });
  return {
    state: stateBefore(first, state, history.find(({ stands }) => stands)?.folder === first.folder),
    transactions,
    backups: new Map(restorable),
    current: new Map(files.map(({ path }, index) => [path, current[index]])),
  };
}

function refuseUnusable({ run, stands, expiry, damage }: PastTransaction): void {
  if (damage) throw damage;
  if (!stands || !expiry) return;
  throw expiry === 'dropped'
    ? new NodeError(`its backups reach back only to after the run ${run}`, {
        remedy: 'Roll back to a later run, or apply the inventory of that time.',
      })
    : new NodeError('it deleted its backups when it was retired', {
        remedy:
          'To bring it back, take "state: absent" off it and apply. To roll back the others, leave it out with --hosts.',
      });
}

// What a rollback removes follows from today's state, so a state that has lost a record would leave a file behind.
function refuseOtherState(last: UndoneTransaction | undefined, today: NodeState): void {
  const { before, during, after } = last?.manifest.states ?? {};
  if (!last || !after) return;
  if ((last.outcome === 'committed' ? [after] : [before, during, after]).includes(digestOfState(today))) return;
  throw new NodeError(`${STATE_FILE} is not as the run ${last.run} left it`, {
    remedy: `Copy ${last.folder}/state.${last.outcome === 'committed' ? 'after' : 'during'} over it, or apply the inventory of that time.`,
  });
}

// A file that the runs took over gets its original back from this copy.
function refuseOtherOriginal(last: Manifest['files'][number] | undefined, found: FileContent | undefined): [] {
  if (last?.after && (found && digestOf(found)) !== last.after.digest)
    throw damaged(last.path, found ? 'damaged' : 'missing');
  return [];
}

function stateBefore(
  { folder, manifest }: UndoneTransaction,
  copy: FileContent | undefined,
  isFirstEver: boolean,
): NodeState {
  const path = `${folder}/old.state`;
  const state = copy ? parseState(String(copy.content), path, () => damaged(path)) : emptyState();
  const isRight = manifest.states ? digestOfState(state) === manifest.states.before : copy !== undefined || isFirstEver;
  if (isRight) return state;
  throw damaged(path, copy ? 'damaged' : 'missing');
}
