import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startDetached } from '../machine/detached.ts';
import { exec } from '../machine/exec.ts';
import { macAddress, onController, plugTap } from '../network/network.ts';
import { harnessFile, machinePaths } from '../paths.ts';
import type { LabNode } from '../topology.ts';
import { waitFor } from '../wait-for.ts';

const BOOT_TIMEOUT_MS = 180_000;

/** qemu runs in the machine's cgroup, so `powerOff` is a power cut, and `down` ends it. */
export async function bootVm(machine: LabNode) {
  const { name } = machine;
  const { vm, bootLog } = machinePaths(name);
  const kernelArguments = readFileSync(join(vm, 'kernel-arguments'), 'utf8');
  const script = [harnessFile('vm/boot.sh'), name, vm, macAddress(machine), join(vm, 'kernel'), kernelArguments];
  await startDetached(name, onController(['bash', ...script]), bootLog);
  try {
    await waitFor(`the tap device of ${name}`, () => plugTap(name).then(() => true));
    await waitFor(`${name} to finish booting`, () => hasBooted(name), { timeout: BOOT_TIMEOUT_MS });
  } catch (cause) {
    throw new Error(`${(cause as Error).message}\n${readFileSync(bootLog, 'utf8')}`, { cause });
  }
}

async function hasBooted(name: string) {
  const { stdout } = await exec(name, 'timeout 60 systemctl is-system-running --wait || true');
  return stdout === 'running' || stdout === 'degraded';
}
