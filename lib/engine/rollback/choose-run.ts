import { groupBy } from '../../collections.ts';
import { InputError, NodeError } from '../../errors.ts';
import type { NodeHistory, PastTransaction } from '../state/history.ts';
import { RunOrder } from '../state/run-order.ts';
import type { RunRecord } from '../state/run-record.ts';

/** The run that a rollback goes back to before. */
export interface ChosenRun extends Pick<RunRecord, 'run' | 'command' | 'shard'> {
  /** It and all later runs. */
  undone: Set<string>;
  /** Runs on other nodes that may have come later. They stay. */
  doubtful: Set<string>;
}

const HISTORY = '`provision history` lists the runs that the nodes remember.';
const NAME_ONE = `Name the run to go back to before: provision rollback RUN. ${HISTORY}`;

/**
 * The run whose id starts with `typed`, or the last one. `unread` names the nodes without an entry in `histories`.
 * Throws a NodeError when the nodes cannot tell which run that is.
 */
export function chooseRun(histories: Map<string, NodeHistory>, unread: string[], typed: string | undefined): ChosenRun {
  if (unread.length > 0 && typed === undefined) {
    throw new NodeError(`the last run cannot be told while the history of ${unread.join(', ')} cannot be read`, {
      remedy: NAME_ONE,
    });
  }
  const order = new RunOrder([...histories.values()]);
  const transactionsOf = groupBy([...histories.values()].flat(), ({ run }) => run);
  const run = typed === undefined ? lastRun(order, transactionsOf, histories) : namedRun(typed, transactionsOf, unread);
  const { command, shard } = transactionsOf.get(run)?.find(({ record }) => record)?.record ?? {};
  const { later, doubtful } = order.after(run);
  return { run, command, shard, undone: later.add(run), doubtful };
}

function lastRun(
  order: RunOrder,
  transactionsOf: Map<string, PastTransaction[]>,
  histories: Map<string, NodeHistory>,
): string {
  const counts = (run: string): boolean => !transactionsOf.get(run)?.some(({ isSwitch }) => isSwitch);
  const run = order.newestFirst().find(counts);
  if (run === undefined) throw new InputError({ message: 'the nodes remember no run to roll back', remedy: HISTORY });
  const rivals = [...order.after(run).doubtful].filter(counts);
  if (rivals.length > 0) {
    throw new NodeError(`the nodes cannot tell whether the run ${run} or ${rivals.join(', ')} was the last`, {
      remedy: `They changed different nodes, and a clock was wrong. ${NAME_ONE}`,
    });
  }
  for (const [name, transactions] of histories) {
    const damage = transactions.find((transaction) => transaction.run === run && transaction.damage)?.damage;
    if (damage) throw new NodeError(`the last run cannot be read on ${name}: ${damage.message}`, damage);
  }
  const transactions = transactionsOf.get(run) ?? [];
  const { rollbackOf, command } = transactions.find(({ record }) => record)?.record ?? {};
  // The same command after an interrupted rollback must finish it, and not take it back.
  if (rollbackOf !== undefined) return namedRun(rollbackOf, transactionsOf, []);
  if (transactions.some(({ stands }) => stands)) return run;
  throw new InputError({
    message: `the last run, ${run} (${command}), failed and left nothing to undo`,
    remedy: `To go further back, name a run: provision rollback RUN. ${HISTORY}`,
  });
}

function namedRun(typed: string, transactionsOf: Map<string, PastTransaction[]>, unread: string[]): string {
  const [found, ...others] = [...transactionsOf].filter(
    ([run, transactions]) => run.startsWith(typed) && transactions.some(({ expiry }) => expiry !== 'dropped'),
  );
  if (!found && unread.length > 0) {
    throw new NodeError(`no node that could be read remembers a run "${typed}"`, {
      remedy: `Bring ${unread.join(', ')} back first. ${HISTORY}`,
    });
  }
  if (!found) throw new InputError({ message: `the nodes remember no run "${typed}"`, remedy: HISTORY });
  if (others.length > 0)
    throw new InputError({ message: `"${typed}" fits ${others.length + 1} runs`, remedy: HISTORY });
  if (found[1].some(({ isSwitch }) => isSwitch)) {
    throw new InputError({
      message: `the run ${found[0]} set a switch, and rollback keeps switches`,
      remedy: 'Use `provision maintenance` or `provision traffic`.',
    });
  }
  return found[0];
}
