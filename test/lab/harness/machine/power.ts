import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { namespacePath, plug, unplug } from '../network/network.ts';
import { harnessFile, machinePaths } from '../paths.ts';
import { readState } from '../state.ts';
import { findMachine, GATEWAY, kubernetesRole, type LabNode } from '../topology.ts';
import { isVm } from '../vm/access.ts';
import { bootVm } from '../vm/boot.ts';
import { cgroupMountPoint, hasProcesses, killCgroup } from './cgroups.ts';
import { startDetached } from './detached.ts';
import { waitUntilReady } from './ready.ts';

export async function powerOn(name: string) {
  const machine = findMachine(name);
  if (hasProcesses(name)) return;
  // A machine that shut itself down still has its cgroup and its namespace.
  await powerOff(name);
  if (isVm(name)) return bootVm(machine);
  await plug(machine);
  await boot(machine);
  await waitUntilReady(machine);
}

export async function powerOff(name: string) {
  await killCgroup(findMachine(name).name);
  await unplug(name);
}

/** `layers` are the folders that the next disk is made of, uppermost first, in place of the machine's usual image. */
export async function powerOffAndWipe(name: string, layers: string[] = []) {
  const { upper, layersFile, vm } = machinePaths(name);
  await powerOff(name);
  for (const folder of [upper, vm]) await rm(folder, { recursive: true, force: true });
  if (layers.length > 0) writeFileSync(layersFile, layers.join(':'));
  else await rm(layersFile, { force: true });
}

export function imageOf(name: 'base' | 'balancer' | 'kubernetes' | 'gateway') {
  return join(readState().images, name);
}

async function boot(machine: LabNode) {
  const { name } = machine;
  const { folder, bootLog, layersFile } = machinePaths(name);
  const image = existsSync(layersFile) ? readFileSync(layersFile, 'utf8') : imageOf(imageName(machine));
  const script = [harnessFile('machine/boot.sh'), name, folder, image, namespacePath(name), cgroupMountPoint()!];
  await startDetached(name, ['unshare', '--mount', 'bash', ...script], bootLog);
}

function imageName(machine: LabNode) {
  if (machine === GATEWAY) return 'gateway';
  return kubernetesRole(machine) ? 'kubernetes' : 'base';
}
