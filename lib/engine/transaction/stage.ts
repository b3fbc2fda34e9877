import { NodeError } from '../../errors.ts';
import { readPackageFile } from '../../package-files.ts';
import { commandLine, quote, shellScript } from '../../remote/quote.ts';
import type { Shell } from '../../remote/shell.ts';
import { formatMode } from '../../resources/file-content.ts';
import { STATE_FOLDER } from '../../resources/resource.ts';
import { RUNS_FOLDER } from '../state/run-record.ts';
import type { Validation } from '../task.ts';
import type { Transaction } from './build.ts';
import { type Outcome, readOutcome, sharpen } from './outcome.ts';
import { type FileWrite, WRITE_REMEDY } from './script.ts';
import { fetchBulk, uploadBulk } from './upload.ts';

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
  validations: (Validation & { isSilent?: boolean })[],
): Promise<StagedTransaction> {
  const folder = `${RUNS_FOLDER}/${name}`;
  const files = new Map(transaction.files).set('transaction.sh', transactionScript());
  const checks = validations.length > 0 ? prepareValidations(folder, transaction.writes, validations, files) : [];
  const contents = [...files].map(([file, content]) => ({ file, bytes: Buffer.from(content) }));
  const script = [
    shellScript('lib/engine/transaction/shell/stage.sh', folder),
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
    await shell.run(refusalScript(folder, transaction)).catch(() => undefined);
    const [, index, output = ''] = /^invalid (\d+)\n(.*)/s.exec(String(reply.stdout)) ?? [];
    const validation = validations[Number(index)];
    if (!validation)
      throw new NodeError(`staging files in ${STATE_FOLDER} failed`, {
        output: reply.stderr,
        remedy: sharpen(WRITE_REMEDY, reply.stderr),
      });
    throw new NodeError(`${validation.name} failed`, {
      output: validation.isSilent
        ? 'Its output is hidden, since the file holds a secret.'
        : output.replaceAll(`${folder}/staged`, '').replaceAll('/.provision-staged', ''),
      remedy: validation.remedy,
    });
  }

  const launch = async (mode: 'commit' | 'undo'): Promise<Outcome> => {
    const { stdout, stderr } = await shell.run(shellScript('lib/engine/transaction/shell/launch.sh', folder, mode), {
      timeoutSeconds: transaction.timeoutSeconds,
    });
    return readOutcome(String(stdout), stderr, folder, transaction);
  };
  return { commit: () => launch('commit'), undo: () => launch('undo'), discard };
}

export function transactionScript(): string {
  const parts = [
    'lib/engine/transaction/shell/links.sh',
    'lib/engine/transaction/shell/files.sh',
    'lib/engine/transaction/shell/runs.sh',
    'lib/engine/transaction/shell/transaction.sh',
  ];
  return ['cd "${0%/*}" || exit', ...parts.map(readPackageFile)].join('\n');
}

// The node keeps the record of a run that it refused, or a rollback would take the run before it for the last.
function refusalScript(folder: string, { enlistment }: Transaction): string {
  return [
    `cd ${quote(folder)} || exit`,
    shellScript('lib/engine/transaction/shell/runs.sh'),
    `[ -e received ] && empty_run . && echo refused >outcome && ${enlistment} && { drop_old_runs; exit; }`,
    commandLine('rm', '-rf', folder),
  ].join('\n');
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
    return commandLine('offer', name, path, formatMode(after.mode), after.owner, after.group);
  });
  files.set('removed', writes.map(({ path, after }) => (after ? '' : `${path}\n`)).join(''));
  for (const [index, { script }] of validations.entries()) {
    files.set(`validation.${index}`, `${shellScript('lib/engine/transaction/shell/validation.sh')}\n${script}\n`);
  }
  return [
    'mkdir "$folder/staged" || exit',
    ...offers,
    ...validations.map((_, index) => `validate ${index}`),
    'rm -rf "$folder/staged"',
  ];
}
