import { onNodes } from '../../collections.ts';
import type { RunRequest } from '../../playbook/runner/request.ts';
import { type ExecResult, execute } from '../../project/exec.ts';
import { commandLine } from '../../remote/quote.ts';
import type { ConnectionOptions } from '../options.ts';
import { paint, print, printError, splitLines, type Text } from '../output.ts';
import { inService, siteRequest } from '../request.ts';
import { runQuery } from '../result.ts';
import { failureLines } from '../views/problems.ts';

const TIMED_OUT = 124;

export function run(words: string[], options: ConnectionOptions & { timeout?: number }): Promise<number> {
  const timeout = options.timeout || 300;
  // One word is a script, with pipes and all. Several are a program and its arguments, just as they were typed.
  const script = words.length === 1 ? String(words[0]) : commandLine(...words);
  const site = inService(siteRequest(undefined, options), options);
  const read = (request: RunRequest): ReturnType<typeof execute> => execute(request, script, timeout);
  return runQuery(site, options, read, ({ nodes }) => {
    const results = nodes.flatMap(({ name, error, ...result }) => (error ? [] : { name, value: result as ExecResult }));
    print(onNodes(results).flatMap((result) => resultLines(result.nodes, result, timeout)));
    printError(failureLines(nodes));
  });
}

export function resultLines(
  names: string[],
  { exitCode, stdout, stderr, truncated }: ExecResult,
  timeout: number,
): Text[] {
  const linesOf = (text: string): string[] => (text === '' ? [] : splitLines(text.replace(/\n$/, ''), '  '));
  const marker = (stream: string, bytes = 0): Text[] =>
    bytes > 0 ? [paint('red', `  [${stream} truncated at 8 MB: ${bytes} more bytes are not shown]`)] : [];
  const failure = exitCode === TIMED_OUT ? ` (ended after ${timeout} s)` : ` (exit ${exitCode})`;
  return [
    [paint('bold', names.join(', ')), exitCode === 0 ? '' : paint('red', failure)],
    ...linesOf(stdout),
    ...marker('stdout', truncated?.stdout),
    ...linesOf(stderr).map((line) => paint('yellow', line)),
    ...marker('stderr', truncated?.stderr),
  ];
}
