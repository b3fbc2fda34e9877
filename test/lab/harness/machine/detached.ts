import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { SYSTEM_PATH } from '../support.ts';
import { inCgroup } from './cgroups.ts';

/** Starts what must outlive this process, such as a machine. `killCgroup(name)` ends it. */
export async function startDetached(name: string, command: string[], logFile: string, cwd = '/') {
  const log = openSync(logFile, 'w');
  const child = spawn(...inCgroup(name, command), {
    cwd,
    env: { PATH: SYSTEM_PATH },
    detached: true,
    stdio: ['ignore', log, log],
  });
  closeSync(log);
  await once(child, 'spawn');
  child.unref();
}
