import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { harnessFile, NAME } from '../paths.ts';
import { waitFor } from '../wait-for.ts';

/** Where cgroup v2 is mounted: the first on a pure host, the second on a hybrid one. */
export function cgroupMountPoint() {
  return ['/sys/fs/cgroup', '/sys/fs/cgroup/unified'].find((path) => existsSync(join(path, 'cgroup.controllers')));
}

/** Without a name: the parent of all the lab's cgroups. */
export function cgroupPath(name = '') {
  return join(cgroupMountPoint()!, NAME, name);
}

/** Wraps a command so that neither it nor any descendant survives `killCgroup(name)`. */
export function inCgroup(name: string, command: string[]): [string, string[]] {
  mkdirSync(cgroupPath(name), { recursive: true });
  return ['bash', [harnessFile('machine/in-cgroup.sh'), cgroupPath(name), ...command]];
}

export function hasProcesses(name: string) {
  const events = join(cgroupPath(name), 'cgroup.events');
  return existsSync(events) && readFileSync(events, 'utf8').includes('populated 1');
}

export async function killCgroup(name = '') {
  const path = cgroupPath(name);
  await waitFor(`the processes in ${path} to end`, () => {
    if (!existsSync(path)) return true;
    writeFileSync(join(path, 'cgroup.kill'), '1');
    if (hasProcesses(name)) return false;
    removeTree(path);
    return true;
  });
}

function removeTree(path: string) {
  for (const entry of readdirSync(path, { withFileTypes: true })) {
    if (entry.isDirectory()) removeTree(join(path, entry.name));
  }
  rmdirSync(path);
}
