import { buildProgram } from '../../lib/cli/program.ts';

/** Runs only the parser, so that no example connects anywhere. Gives the command's name, or throws the usage error. */
export async function parseOnly(args) {
  const program = buildProgram(() => {});
  let ran;
  for (const command of [program, ...program.commands]) command.configureOutput({ writeOut() {}, writeErr() {} });
  for (const command of program.commands) command.action(() => void (ran = command.name()));
  await program.parseAsync(args, { from: 'user' }).catch((error) => {
    if (error.exitCode !== 0) throw error;
  });
  return ran;
}
