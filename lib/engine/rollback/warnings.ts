// What an operator should know before a rollback.
import { unique } from '../../collections.ts';
import type { FileRecord } from '../../resources/file.ts';
import { secretsIn } from '../../resources/masking.ts';
import type { NodeHistory } from '../state/history.ts';
import type { ResourceRecord } from '../state/state.ts';
import type { ChosenRun } from './choose-run.ts';
import type { Earlier } from './earlier.ts';

export function historyWarnings(history: NodeHistory, { run, doubtful }: ChosenRun): string[] {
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

export function irreversibleWarnings({ transactions }: Earlier): string[] {
  const lasting = transactions.flatMap(({ record }) => record.changes.filter(({ irreversible }) => irreversible));
  return unique(lasting.map(({ action, resource }) => `"${action} ${resource}" cannot be rolled back`));
}

export function contentWarnings({ kind, name, memo }: ResourceRecord, { backups, current }: Earlier): string[] {
  const backup = backups.get(name);
  if (!backup || (kind !== 'file' && kind !== 'block')) return [];
  const { sensitive, summary } = memo as FileRecord;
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
