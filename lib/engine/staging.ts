import { NodeError } from '../errors.ts';
import { readPackageFile } from '../package-files.ts';
import { commandLine, shellScript } from '../remote/quote.ts';
import type { Shell } from '../remote/shell.ts';
import { formatMode } from '../resources/file-content.ts';
import { STATE_FOLDER } from '../resources/resource.ts';
import { fetchBulk, uploadBulk } from './bulk.ts';
import { RUNS_FOLDER } from './history.ts';
import type { Validation } from './task.ts';
import type { Transaction } from './transaction.ts';
import { type FileWrite, WRITE_REMEDY } from './transaction-script.ts';

export interface Outcome {
  /** `refused`: nothing was touched. `failed`: undoing did not succeed either. */
  status: 'committed' | 'refused' | 'rolled-back' | 'failed';
  error?: NodeError;
}

/** A transaction whose files are on the node and have passed their validations. */
export interface StagedTransaction {
  commit(): Promise<Outcome>;
  /** Takes back a commit. */
  undo(): Promise<Outcome>;
  discard(): Promise<void>;
}

/** Uploads and validates in one exchange. No live file changes. */
export async function stage(
  shell: Shell,
  name: string,
  transaction: Transaction,
  validations: Validation[],
): Promise<StagedTransaction> {
  const folder = `${RUNS_FOLDER}/${name}`;
  const files = new Map(transaction.files).set('transaction.sh', readPackageFile('lib/engine/shell/transaction.sh'));
  const checks = validations.length > 0 ? prepareValidations(folder, transaction.writes, validations, files) : [];
  const contents = [...files].map(([file, content]) => ({ file, bytes: Buffer.from(content) }));
  const script = [
    shellScript('lib/engine/shell/stage.sh', folder),
    ...contents.map(({ file, bytes }) => commandLine('receive', file, bytes.length)),
    'confirm_payload',
    ...transaction.writes.flatMap(({ after, source }) => (after?.bulk ? fetchBulk(after.bulk, source) : [])),
    ...checks,
  ];

  const discard = async (): Promise<void> => {
    await shell.run(commandLine('rm', '-rf', folder)).catch(() => undefined);
  };
  await uploadBulk(shell, transaction.writes);
  const reply = await shell.run(script.join('\n'), {
    payload: Buffer.concat([...contents.map(({ bytes }) => bytes), Buffer.from('end\n')]),
    timeoutSeconds: 600,
  });
  if (reply.status !== 0) {
    await discard();
    const [, index, output = ''] = /^invalid (\d+)\n(.*)/s.exec(String(reply.stdout)) ?? [];
    const validation = validations[Number(index)];
    if (!validation)
      throw new NodeError(`staging files in ${STATE_FOLDER} failed`, {
        output: reply.stderr,
        remedy: sharpen(WRITE_REMEDY, reply.stderr),
      });
    throw new NodeError(`${validation.name} failed`, {
      output: output.replaceAll(`${folder}/staged`, ''),
      remedy: validation.remedy,
    });
  }

  const launch = async (mode: 'commit' | 'undo'): Promise<Outcome> => {
    const { stdout, stderr } = await shell.run(shellScript('lib/engine/shell/launch.sh', folder, mode), {
      timeoutSeconds: transaction.timeoutSeconds,
    });
    return readOutcome(String(stdout), stderr, folder, transaction);
  };
  return { commit: () => launch('commit'), undo: () => launch('undo'), discard };
}

// Files of one set name each other by their final paths, so the copies that are checked name each other's copies.
function prepareValidations(
  folder: string,
  writes: FileWrite[],
  validations: Validation[],
  files: Transaction['files'],
): string[] {
  const staged = new Set(writes.filter(({ after }) => after).map(({ path }) => path));
  const offers = writes.flatMap(({ path, source, after }) => {
    if (!after) return [];
    const text = after.content.toString('latin1');
    const relinked = text.replaceAll(/(?<![\w./-])\/[\w./-]+/g, (word) =>
      staged.has(word) ? `${folder}/staged${word}` : word,
    );
    const name = relinked === text ? source : `${source}.relinked`;
    if (relinked !== text) files.set(name, Buffer.from(relinked, 'latin1'));
    return commandLine('offer', name, path, formatMode(after.mode));
  });
  files.set('removed', writes.map(({ path, after }) => (after ? '' : `${path}\n`)).join(''));
  for (const [index, { script }] of validations.entries()) {
    files.set(`validation.${index}`, `${shellScript('lib/engine/shell/validation.sh')}\n${script}\n`);
  }
  return [...offers, ...validations.map((_, index) => `validate ${index}`)];
}

function readOutcome(report: string, stderr: string, folder: string, { failures }: Transaction): Outcome {
  const [status, key, ...lines] = report.split('\n');
  const log = `The node's log is ${folder}/log.`;
  if (status !== 'committed' && status !== 'refused' && status !== 'rolled-back' && status !== 'failed') {
    return {
      status: 'failed',
      error: new NodeError('its transaction ended without a result', {
        output: stderr,
        remedy: `${WRITE_REMEDY} ${log}`,
      }),
    };
  }
  const failure = key ? failures[Number(key)] : undefined;
  if (!failure) return { status };
  const message =
    status === 'failed' ? `${failure.message}, and the node could not be brought back to how it was` : failure.message;
  const remedy = [
    failure.remedy && sharpen(failure.remedy, lines.join('\n')),
    status === 'failed' ? 'What is still owed is recorded: the next apply tries again.' : '',
    status === 'refused' ? '' : log,
  ];
  return {
    status,
    error: new NodeError(message, { output: lines.join('\n'), remedy: remedy.filter(Boolean).join(' ') }),
  };
}

/** Replaces a general remedy where the output shows the cause. */
function sharpen(remedy: string, output: string): string {
  if (/No space left on device|Disk quota exceeded/.test(output))
    return 'The disk is full: free some space, and run the command again.';
  if (output.includes('has changed since the plan')) return 'Run the command again to see the new difference.';
  if (output.includes('Read-only file system'))
    return 'The file system is read-only: remount it for writing, and run the command again.';
  if (remedy === WRITE_REMEDY && output.includes('Operation not permitted'))
    return 'The file or its folder may be immutable: see `lsattr`.';
  return remedy;
}
