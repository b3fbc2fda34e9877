import { existsSync, readFileSync } from 'node:fs';
import { execa } from 'execa';
import { onController } from '../network/network.ts';
import { machinePaths } from '../paths.ts';
import { kubernetesRole, type LabNode } from '../topology.ts';
import { waitFor } from '../wait-for.ts';
import { criAnswers } from './cri.ts';
import { exec, initPid } from './exec.ts';

const BOOT_TIMEOUT_MS = 60_000;

/** sshd and the backends listen before their units count as started, so a finished boot covers them. */
export async function waitUntilReady(machine: LabNode) {
  const { name } = machine;
  try {
    await waitFor(`${name} to start systemd`, () => existsSync(`/proc/${initPid(name)}/root/run/systemd/private`));
    await waitFor(`${name} to finish booting`, () => hasBooted(name), { timeout: BOOT_TIMEOUT_MS });
    await waitFor(`SSH on ${name}`, () => acceptsConnections(machine.address, 22));
    if (kubernetesRole(machine)) await waitFor(`containerd on ${name}`, () => criAnswers(name));
  } catch (cause) {
    const log = readFileSync(machinePaths(name).bootLog, 'utf8');
    throw new Error(`${(cause as Error).message}\n${log}`, { cause });
  }
}

// "degraded" counts: a test may well reboot a node on which it broke a service.
async function hasBooted(name: string) {
  const { stdout } = await exec(name, 'timeout 5 systemctl is-system-running --wait', { reject: false });
  return stdout === 'running' || stdout === 'degraded';
}

function acceptsConnections(address: string, port: number) {
  const [program, ...args] = onController(['bash', '-c', `: </dev/tcp/${address}/${port}`]);
  return execa(program!, args, { timeout: 5000 });
}
