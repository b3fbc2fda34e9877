import { NodeError } from '../../errors.ts';
import type { Transaction } from './build.ts';
import { WRITE_REMEDY } from './script.ts';

const STATUSES = ['committed', 'refused', 'rolled-back', 'failed'] as const;
// What shell/transaction.sh and shell/launch.sh report beside the transaction's own keys.
const OWN_FAILURES: Record<string, Transaction['failures'][number]> = {
  signal: {
    message: 'its transaction was stopped by a signal, as at a shutdown',
    remedy: 'Run the command again once the node is up.',
  },
  start: { message: 'its transaction did not start', remedy: WRITE_REMEDY },
};

export interface Outcome {
  /** `refused`: nothing was touched. `failed`: undoing did not succeed either. */
  status: (typeof STATUSES)[number];
  error?: NodeError;
}

/** Words what a transaction reports: its failure, and each failure of its undo. */
export function readOutcome(report: string, stderr: string, folder: string, transaction: Transaction): Outcome {
  const [first = '', ...records] = report.split('\n\x1e');
  const status = STATUSES.find((known) => known === first.trim());
  const log = `The node's log is ${folder}/log.`;
  if (!status) {
    const remedy = `Some of its changes may have been made: \`provision plan\` shows which are left. ${log}`;
    return {
      status: 'failed',
      error: new NodeError('its transaction ended without a result', { output: stderr, remedy }),
    };
  }
  const failures = records.flatMap((record) => {
    const [, direction, key = '', output = ''] = /^(\w+) (\w+)\n?(.*)/s.exec(record) ?? [];
    const failure = OWN_FAILURES[key] ?? transaction.failures[Number(key)];
    return failure
      ? [{ ...failure, isUndo: direction === 'undo', output: (key === 'start' ? stderr : output).trim() }]
      : [];
  });
  if (failures.length === 0) return { status };
  const causes = failures.filter(({ isUndo }) => !isUndo).map(({ message }) => message);
  const left = failures.filter(({ isUndo }) => isUndo).map(({ message }) => message);
  const notUndone = left.length > 0 ? [`the node could not be brought back to how it was: ${left.join('; ')}`] : [];
  const outputs = failures.map(({ message, output }) =>
    output && failures.length > 1 ? `${message}:\n${output}` : output,
  );
  const remedies = [
    ...failures.map(({ remedy, output }) => remedy && sharpen(remedy, output)),
    left.length > 0 ? 'What is still pending is recorded: the next apply tries again.' : '',
    status === 'refused' ? '' : log,
  ];
  const error = new NodeError([...causes, ...notUndone].join(', and '), {
    output: outputs.filter(Boolean).join('\n'),
    remedy: [...new Set(remedies)].filter(Boolean).join(' '),
  });
  return { status, error };
}

/** Replaces a general remedy where the output shows the cause. */
export function sharpen(remedy: string, output: string): string {
  if (/No space left on device|Disk quota exceeded/.test(output))
    return 'The disk is full: free some space, and run the command again.';
  if (output.includes('has changed since the plan')) return 'Run the command again to see the new difference.';
  if (output.includes('Read-only file system'))
    return 'The file system is read-only: remount it for writing, and run the command again.';
  if (remedy === WRITE_REMEDY && output.includes('Operation not permitted'))
    return 'The file or its folder may be immutable: see `lsattr`.';
  return remedy;
}
