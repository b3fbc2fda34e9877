import { execa, type Options } from 'execa';
import { signalExitCode } from './interruption.ts';
import { inCgroup } from './machine/cgroups.ts';
import { CONTROLLER } from './topology.ts';

/** Runs a command on this terminal and returns its exit code. Whatever it leaves running ends with the lab. */
export async function runInForeground(command: string[], options: Pick<Options, 'env' | 'cancelSignal'> = {}) {
  const result = await execa(...inCgroup(CONTROLLER.name, command), { ...options, stdio: 'inherit', reject: false });
  return result.signal ? signalExitCode(result.signal) : (result.exitCode ?? 1);
}
