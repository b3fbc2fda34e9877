import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import type { Prompter } from '../remote/transport.ts';
import { formatText, printError, splitLines } from './output.ts';

/** Asks on standard error, so that `--json` keeps standard output. `clearScreen` ends the progress display first. */
export function terminalPrompter(clearScreen: () => Promise<void>, signal: AbortSignal): Prompter {
  const ask = async (question: string, isHidden: boolean): Promise<string> => {
    await clearScreen();
    const lines = splitLines(question);
    const prompt = `${formatText(lines.pop() ?? '')} `;
    printError(lines);
    const output = isHidden ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
    const terminal = createInterface({ input: process.stdin, output, terminal: true, historySize: 0 });
    if (isHidden) process.stderr.write(prompt);
    // In raw mode the terminal sends no signal of its own.
    terminal.on('SIGINT', () => process.kill(process.pid, 'SIGINT'));
    const closed = new Promise<undefined>((resolve) => terminal.once('close', () => resolve(undefined)));
    const answer = await Promise.race([terminal.question(prompt, { signal }), closed]).catch(() => undefined);
    terminal.close();
    if (isHidden) process.stderr.write('\n');
    return answer ?? '';
  };
  return {
    confirm: async (question) => /^y(es)?$/i.test((await ask(`${question} [y/N]`, false)).trim()),
    secret: (question) => ask(question, true),
  };
}
