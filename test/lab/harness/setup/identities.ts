import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CREDENTIALS, KNOWN_HOSTS_FILE, machinePaths } from '../paths.ts';
import { inParallel, runScript } from '../support.ts';
import { GATEWAY, kubernetesRole, type LabNode, MACHINES } from '../topology.ts';

/** Makes the lab's keys and certificates, and for each machine the layer that sets it apart from its image. */
export async function writeIdentities() {
  await runScript('setup/credentials.sh', CREDENTIALS);
  await inParallel(MACHINES, writeIdentity);
  writeFileSync(KNOWN_HOSTS_FILE, MACHINES.map(knownHostsLine).join(''));
}

/** A session costs more than the rest of a login. One node of each image keeps it, so that tests still meet it. */
export async function skipLogind(images: string) {
  const others = MACHINES.filter(({ name }) => name !== 'lb-1' && name !== 'w-1');
  const layers = others.map(({ name }) => machinePaths(name).identity);
  await runScript('setup/skip-logind.sh', join(images, 'base'), ...layers);
}

/** For a machine that joins a running lab. */
export async function addIdentity(machine: LabNode) {
  if (existsSync(machinePaths(machine.name).identity)) return;
  await writeIdentity(machine);
  appendFileSync(KNOWN_HOSTS_FILE, knownHostsLine(machine));
}

async function writeIdentity(machine: LabNode) {
  const { name, address } = machine;
  const { identity } = machinePaths(name);
  const role = kubernetesRole(machine);
  await runScript('setup/machine.sh', identity, CREDENTIALS, name, address, GATEWAY.address);
  if (role) await runScript('setup/kubernetes.sh', identity, CREDENTIALS, role);
  if (machine === GATEWAY) await runScript('setup/gateway.sh', identity, CREDENTIALS);
}

function knownHostsLine({ name, address, address6 }: LabNode) {
  const key = readFileSync(join(machinePaths(name).identity, 'etc/ssh/ssh_host_ed25519_key.pub'), 'utf8');
  return `${name},${address},${address6} ${key}`;
}
