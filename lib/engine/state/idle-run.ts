// A role may write a temporary file and delete it on every run. Such runs must not push out the backups of real ones.
import { groupBy } from '../../collections.ts';
import { quote, shellScript } from '../../remote/quote.ts';
import { fingerprintOf, matches } from '../../resources/file-content.ts';
import type { Session } from '../cluster/connections.ts';
import type { Changeset } from '../model.ts';
import { RUNS_FOLDER } from './run-record.ts';
import { digestOfState, type NodeState } from './state.ts';

/** Drops the node's record of a run if its changes count as none, and have left its files and its state as they were. */
export async function forgetIfIdle(
  run: string,
  done: Changeset[],
  before: NodeState,
  { shell, state }: Session,
): Promise<void> {
  const changes = done.flatMap((changeset) => changeset.changes);
  const operations = changes.flatMap(({ difference }) => difference?.operations ?? []);
  const edits = operations.filter((operation) => operation.type === 'edit');
  const isQuiet = changes.every(({ planned }) => planned.isQuiet) && done.every(({ actions }) => actions.length === 0);
  if (
    changes.length === 0 ||
    !isQuiet ||
    edits.length < operations.length ||
    digestOfState(before) !== digestOfState(state)
  )
    return;
  const isAsBefore = [...groupBy(edits, ({ path }) => path).values()].every((same) => {
    const [first, last = first] = [same[0], same.at(-1)];
    const after = last.edit(last.observed);
    return matches(first.observed, after && fingerprintOf(after));
  });
  if (!isAsBefore) return;
  const script = `for folder in ${RUNS_FOLDER}/${quote(run)}.*; do cd "$folder" || exit; done\n${shellScript('lib/engine/transaction/shell/runs.sh')}`;
  await shell.run(`${script}\nforget ${quote(run)}`);
}
