import { groupBy } from '../../collections.ts';
import { inspect } from '../../engine/inspect.ts';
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

function parseResult(output: string): Result {
  const parts = output.split('\0');
  const [stderr = '', status] = parts.splice(-2);
  return { exitCode: Number(status), stdout: parts.join('\0'), stderr };
}

function resultLines(names: string[], { exitCode, stdout, stderr }: Result, timeout: number): Text[] {
  const linesOf = (text: string): string[] => (text === '' ? [] : splitLines(text.replace(/\n$/, ''), '  '));
  const failure = exitCode === TIMED_OUT ? ` (ended after ${timeout} s)` : ` (exit ${exitCode})`;
  return [
    [paint('bold', names.join(', ')), exitCode === 0 ? '' : paint('red', failure)],
    ...linesOf(stdout),
    ...linesOf(stderr).map((line) => paint('yellow', line)),
  ];
}
