import { CommanderError } from 'commander';
import { errorCode, InputError, type Problem } from '../errors.ts';
import { EXIT } from './exit-status.ts';
import { paint, printError, printJson, splitLines } from './output.ts';
import { buildProgram } from './program.ts';
import { problemLines } from './views/problems.ts';

/** Runs one command line and returns the exit status. */
export async function main(args: string[]): Promise<number> {
  // A closed pipe must not end a rollout half-way.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error) => {
      if (errorCode(error) !== 'EPIPE') throw error;
    });
  }
  let status: number = EXIT.done;
  try {
    await buildProgram((result) => (status = result)).parseAsync(args, { from: 'user' });
    return status;
  } catch (error) {
    return reportFailure(error, args.includes('--json'));
  }
}

function reportFailure(error: unknown, asJson: boolean): number {
  const report = (errors: Problem[]): void => (asJson ? printJson({ ok: false, errors }) : undefined);
  if (error instanceof CommanderError) {
    if (error.exitCode === 0) return EXIT.done;
    report([{ message: error.message.replace(/^error: /, '') }]);
    return EXIT.badInput;
  }
  if (error instanceof InputError) {
    report(error.problems);
    printError(error.problems.flatMap((problem) => problemLines('error', problem)));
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
