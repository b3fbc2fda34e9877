import { groupBy } from '../../collections.ts';
import { inspect } from '../../engine/cluster/inspect.ts';
import { NodeError } from '../../errors.ts';
import { probe } from '../../remote/probe.ts';
import { commandLine, shellScript } from '../../remote/quote.ts';
import { attend } from '../attend.ts';
import { EXIT } from '../exit-status.ts';
import type { ConnectionOptions } from '../options.ts';
import { paint, print, printError, printJson, splitLines, type Text } from '../output.ts';
import { inService, siteRequest } from '../request.ts';
import { errorKeys } from '../views/json.ts';
import { failureLines } from '../views/problems.ts';

interface Result {
  exitCode: number;
  stdout: string;
  stderr: string;
  /** The bytes that each stream had beyond its limit. Left out when both are whole. */
  truncated?: { stdout: number; stderr: number };
}

const TIMED_OUT = 124;

export function run(words: string[], options: ConnectionOptions & { timeout?: number }): Promise<number> {
  const timeout = options.timeout || 300;
  // One word is a script, with pipes and all. Several are a program and its arguments, just as they were typed.
  const script = words.length === 1 ? String(words[0]) : commandLine(...words);
  const question = probe(shellScript('lib/cli/shell/exec.sh', timeout, script), parseResult);
  return attend(inService(siteRequest(undefined, options), options), options, async (request) => {
    const answers = await inspect({ ...request, emit: undefined }, (askAll) => askAll(() => question), timeout + 30);
    const nodes = answers.map(({ node, value, error }) => ({ name: node.name, value, error }));
    const ok = nodes.every(({ value }) => value?.exitCode === 0);
    if (options.json) {
      printJson({ ok, nodes: nodes.map(({ name, value, error }) => ({ name, ...value, ...errorKeys(error) })) });
    } else {
      const answered = nodes.flatMap(({ name, value }) => (value ? [{ name, value }] : []));
      const groups = [...groupBy(answered, ({ value }) => JSON.stringify(value)).values()];
      print(
        groups.flatMap((same) =>
          resultLines(
            same.map(({ name }) => name),
            same[0].value,
            timeout,
          ),
        ),
      );
      printError(failureLines(nodes));
    }
    return ok ? EXIT.done : EXIT.failed;
  });
}

export function parseResult(output: string): Result {
  const parts = output.split('\0');
  const [stderr = '', counts = ''] = parts.splice(-2);
  const numberOf = (key: string): number => Number(new RegExp(`^${key} *(\\d+)$`, 'm').exec(counts)?.[1]);
  const [exitCode, truncated] = [numberOf('status'), { stdout: numberOf('stdout'), stderr: numberOf('stderr') }];
  if (Number.isNaN(exitCode + truncated.stdout + truncated.stderr)) {
    throw new NodeError('the exit status of the command was lost', {
      remedy: 'Check that it does not kill the shell that runs it.',
    });
  }
  return { exitCode, stdout: parts.join('\0'), stderr, ...(truncated.stdout + truncated.stderr > 0 && { truncated }) };
}

export function resultLines(names: string[], { exitCode, stdout, stderr, truncated }: Result, timeout: number): Text[] {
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
