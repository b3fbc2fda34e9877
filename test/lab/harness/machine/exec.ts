import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { SYSTEM_PATH } from '../support.ts';
import { findMachine } from '../topology.ts';
import { isVm, overSsh } from '../vm/access.ts';
import { cgroupPath } from './cgroups.ts';
import { markTouched } from './untouched.ts';

const CLEAN_ENVIRONMENT = [`PATH=${SYSTEM_PATH}`, 'HOME=/root', 'LC_ALL=C.UTF-8'];

/** Runs a bash script as root: without SSH, unless the machine is a virtual one. Each output loses its final newline, as in `$(...)`. */
export async function exec(name: string, script: string, options: { input?: string | Buffer; reject?: boolean } = {}) {
  const { input = '', reject = true } = options;
  const [program, ...args] = onMachine(name, ['bash', '-c', script]);
  const result = await execa(program!, args, { input, reject: false });
  const { stdout, stderr, exitCode = -1 } = result;
  if (reject && exitCode !== 0) {
    const ending = result.signal ?? `exit code ${exitCode}`;
    throw new Error([`A script on ${name} ended with ${ending}: ${script}`, stdout, stderr].filter(Boolean).join('\n'));
  }
  return { stdout, stderr, exitCode };
}

export function onMachine(name: string, command: string[]) {
  markTouched(name);
  if (isVm(name)) return overSsh(name, ['env', '-i', ...CLEAN_ENVIRONMENT, ...command]);
  return ['nsenter', `--target=${initPid(name)}`, '--all', '--', 'env', '-i', ...CLEAN_ENVIRONMENT, ...command];
}

/** The host's number for the machine's PID 1. */
export function initPid(name: string) {
  const file = join(cgroupPath(findMachine(name).name), 'payload/init.scope/cgroup.procs');
  const pids = existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : [];
  const pid = pids.find(isInit);
  if (!pid) throw new Error(`${name} is not running.`);
  return pid;
}

// systemd's short-lived children share its cgroup.
function isInit(pid: string) {
  try {
    return /^NSpid:.*\t1$/m.test(readFileSync(`/proc/${pid}/status`, 'utf8'));
  } catch {
    return false;
  }
}
