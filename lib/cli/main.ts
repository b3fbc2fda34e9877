import { CommanderError } from 'commander';
import { causeOf, errorCode, InputError, type Problem } from '../errors.ts';
import { completions } from './completion/candidates.ts';
import { EXIT } from './exit-status.ts';
import { paint, printError, printFile, printJson, splitLines } from './output.ts';
import { buildProgram } from './program.ts';
import { printProblems } from './views/problems.ts';

/** Runs one command line and returns the exit status. */
export async function main(args: string[]): Promise<number> {
  for (const stream of [process.stdout, process.stderr]) stream.off('error', survive).on('error', survive);
  let status: number = EXIT.done;
  try {
    const program = buildProgram((result) => (status = result));
    // The shells' scripts send half-typed lines, which the parser would refuse.
    if (args[0] === '__complete') printFile(await completions(program, args.slice(1)));
    else await program.parseAsync(args, { from: 'user' });
    return status;
  } catch (error) {
    const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
    return reportFailure(error, own.includes('--json'));
  }
}

let isOutputLost = false;

// Output that cannot be written must not end a rollout half-way. A reader that went away is no failure at all.
function survive(error: Error): void {
  if (isOutputLost || errorCode(error) === 'EPIPE') return;
  isOutputLost = true;
  printProblems('error', { message: `cannot write the output: ${causeOf(error)}` });
  process.once('exit', () => (process.exitCode ||= EXIT.failed));
}

function reportFailure(error: unknown, asJson: boolean): number {
  const report = (errors: Problem[]): void => (asJson ? printJson({ ok: false, errors }) : undefined);
  if (error instanceof CommanderError) {
    if (error.exitCode === 0) return EXIT.done;
    report([
      { message: error.code === 'commander.help' ? 'no command is named' : error.message.replace(/^error: /, '') },
    ]);
    return EXIT.badInput;
  }
  if (error instanceof InputError) {
    report(error.problems);
    printProblems('error', ...error.problems);
    return EXIT.badInput;
  }
  const { message, stack = '' } = error instanceof Error ? error : new Error(String(error));
  report([{ message }]);
  printError([
    [paint('red', 'internal error: '), message],
    ...(process.env.PROVISION_DEBUG ? splitLines(stack) : ['  This is a bug. PROVISION_DEBUG=1 shows where it is.']),
  ]);
  return EXIT.failed;
}
