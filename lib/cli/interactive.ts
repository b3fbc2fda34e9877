import { InputError } from '../errors.ts';
import type { RunRequest } from '../playbook/runner/request.ts';
import type { Prompter } from '../remote/transport.ts';
import { type Log, openLog } from './event-log.ts';
import { EXIT } from './exit-status.ts';
import type { ConnectionOptions } from './options.ts';
import { printError } from './output.ts';
import { type Progress, plainProgress } from './progress/plain.ts';
import { terminalPrompter } from './prompter.ts';

export interface InteractiveRequest extends RunRequest, Pick<Progress, 'flush'> {
  signal: AbortSignal;
  log: Log;
}

/** With any of these, standard output has no room for progress. */
type Quiet = Partial<Record<'json' | 'watch' | 'markdown' | 'prometheus', boolean>>;

/** Gives a run its progress display, its prompts and its Ctrl-C, and returns the exit status. */
export async function runInteractive(
  request: RunRequest,
  options: ConnectionOptions & Quiet,
  work: (request: InteractiveRequest) => Promise<number>,
): Promise<number> {
  const log = openLog(options.log);
  log({ type: 'started', command: request.command });
  const { emit, flush } = await chooseProgress(options);
  const interruption = new AbortController();
  const { signal } = interruption;
  let isChanging = false;
  const interrupt = (): void => {
    log({ type: 'interrupted' });
    // Nodes finish or undo a transaction by themselves, so leaving is always safe; waiting only tells how it ended.
    if (signal.aborted || !isChanging) process.exit(EXIT.interrupted);
    printError(['', 'Interrupted: waiting for the changes in flight. Press Ctrl-C again to leave at once.']);
    interruption.abort();
  };
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
  try {
    const prompter = process.stdin.isTTY ? terminalPrompter(flush, signal) : undefined;
    const status = await work({
      ...request,
      sudoPassword: options.askSudoPassword ? await askSudoPassword(prompter) : undefined,
      emit(event) {
        isChanging ||= event.type === 'activity-started' && event.changesNodes;
        log(event);
        emit(event);
      },
      prompter,
      signal,
      flush,
      log,
    });
    return signal.aborted ? EXIT.interrupted : status;
  } finally {
    await flush();
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
  }
}

function askSudoPassword(prompter: Prompter | undefined): Promise<string> {
  if (prompter) return prompter.secret('sudo password:');
  throw new InputError({
    place: '--ask-sudo-password',
    message: 'there is no terminal to ask on',
    remedy: 'Set ssh.sudoPassword in the inventory, for example to { env: SUDO_PASSWORD }.',
  });
}

async function chooseProgress({ json, watch, markdown, prometheus }: Quiet): Promise<Progress> {
  if (json || watch || markdown || prometheus) return { emit: () => {}, flush: async () => {} };
  // Serial consoles and some CI runners report no width at all.
  if (!process.stdout.isTTY || process.env.TERM === 'dumb' || process.stdout.columns < 30) return plainProgress();
  return (await import('./progress/terminal.ts')).terminalProgress();
}
