// Commands whose output the playbook reads.
import { mapProbe, probe } from '../../remote/probe.ts';
import { commandLine, shellScript } from '../../remote/quote.ts';
import { type Built, type ModuleContext, question, type Result, type Work } from './module.ts';

const RESULTS = '/run/provision-results';

export interface Command {
  script: string;
  /** As the operator would type it. */
  shown: string;
  /** Exits 0 when there is nothing to do. */
  unless?: string;
  /** The result then. */
  skipped: Result;
  /** More of the result. */
  more: Result;
  keepsEnds?: boolean;
  timeoutSeconds: number;
  /** The step that runs this script in a transaction. */
  build(script: string): Built;
}

/**
 * A command that may turn out to be no change runs outside any transaction: a run that changes nothing must leave no
 * record, which would push out a backup.
 */
export function commandWork(command: Command, context: ModuleContext): Work {
  const { script, shown, unless, skipped, timeoutSeconds } = command;
  const { promise, needsResult, mayFail, id, isLocal, isHandler } = context;
  const captured = (...args: string[]): string =>
    `work() {\n${script}\n}\n${shellScript('lib/playbook/modules/shell/capture.sh', ...args)}`;
  const parse = (output: string): Result => (output === '' ? {} : resultOf(output, command));
  if ((promise === undefined || isHandler) && !isLocal) {
    const result = (isChanged: boolean): Result => (isChanged ? {} : skipped);
    if (!needsResult) return command.build(context.isSensitive() ? `exec >/dev/null 2>&1\n${script}` : script);
    const file = `${RESULTS}/${id}`;
    const strictness = mayFail ? '' : context.isSensitive() ? 'silent' : 'strict';
    const read = `${commandLine('cat', '--', file)} 2>/dev/null && ${commandLine('rm', '--', file)}; true`;
    return { ...command.build(captured(file, strictness)), result, afterwards: probe(read, parse) };
  }
  const guard = unless === undefined ? '' : `if (\n${unless}\n) >/dev/null 2>&1; then exit 0; fi\n`;
  // The id keeps two steps with the same command from sharing one answer.
  const run = mapProbe(probe(`# ${id}\n${guard}${captured('', '')}`, String), parse);
  const isChange = promise === undefined || promise === 'judged';
  return question(run, {
    timeoutSeconds,
    ...(promise === 'read-only' ? { ran: `\`${shown}\`` } : { effect: `run \`${shown}\`` }),
    ...(isChange && {
      isListed: true,
      meanwhile: () => ({
        ...command.build(script),
        afterwards: probe('true', () => ({})),
        result: (isChanged) => (isChanged ? {} : skipped),
      }),
    }),
    next: (result) => ({ result: 'rc' in result ? { ...result, changed: true } : skipped }),
  });
}

function resultOf(output: string, { more, keepsEnds }: Command): Result {
  const [end, last] = [output.lastIndexOf('\0'), output.lastIndexOf('\n')];
  const [stdout, stderr] = [output.slice(0, end), output.slice(end + 1, last)].map((text) =>
    keepsEnds ? text : text.replace(/[\r\n]+$/, ''),
  );
  const rc = Number(output.slice(last + 1));
  return { ...more, rc, stdout, stderr, failed: rc !== 0, msg: rc === 0 ? '' : `it exited with ${rc}` };
}
