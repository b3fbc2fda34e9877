// Most tests of balancers only send requests to the other nodes, which then need no reset.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { machinePaths } from '../paths.ts';
import { hasProcesses } from './cgroups.ts';
import { snapshot } from './snapshot.ts';

export function markUntouched(name: string) {
  writeFileSync(machinePaths(name).untouched, JSON.stringify(snapshot(name)));
}

export function markTouched(name: string) {
  rmSync(machinePaths(name).untouched, { force: true });
}

/** The mark tells of what the harness did, and the disk of what `provision` did. */
export function isUntouched(name: string) {
  const { untouched } = machinePaths(name);
  return (
    hasProcesses(name) && existsSync(untouched) && readFileSync(untouched, 'utf8') === JSON.stringify(snapshot(name))
  );
}
