import { readFileSync } from 'node:fs';
import { succeed } from '../../support/cli.ts';
import { labInventory, waitFor } from '../harness/index.ts';

/** The lab's inventory without the sections that touch every node, so that a run is about the balancers alone. */
export function balancerInventory(lab, changes = {}) {
  const { cluster, ssh, nodes, vrrpIps } = labInventory(lab);
  return { cluster, ssh, nodes, vrrpIps, ...changes };
}

/** Gives nodes what they need to reach the package repository, and nothing that restarts a service. */
export async function openRepository(lab, names) {
  const script = [
    `echo 'Acquire::https::Proxy "${lab.proxyUrl}"; Acquire::http::Proxy "${lab.proxyUrl}"; Acquire::https::CaInfo "/etc/lab-ca.pem";' >/etc/apt/apt.conf.d/lab`,
    'cat >/etc/lab-ca.pem',
  ].join('\n');
  await Promise.all(names.map((name) => lab.exec(name, script, { input: readFileSync(lab.caFile) })));
}

/** Bare nodes, and then HAProxy and Keepalived on the two balancers. Their packages come with the image. */
export async function setUpBalancers(lab, inventory = balancerInventory(lab)) {
  await lab.reset(undefined, { withPackages: true });
  await openRepository(lab, ['lb-1', 'lb-2']);
  await succeed('apply --hosts balancers', inventory);
}

/** The main process of each running unit: it changes with a restart, and not with a reload. */
export async function mainPids(lab, name, units) {
  return (await lab.exec(name, `systemctl show --property MainPID --value ${units.join(' ')}`)).stdout.split(/\s+/);
}

/** HAProxy's current worker: it changes with a reload too. */
export async function haproxyWorker(lab, name) {
  return (await lab.exec(name, 'echo show info | socat - /var/lib/haproxy/provision.sock | grep ^Pid:')).stdout;
}

export function spare(lab, name, changes = {}) {
  const { address, roles } = lab.node(name);
  return { name, address, roles, ...changes };
}

/** A node of the lab stays off after a reboot, so this plays its firmware while `work` runs. */
export async function withFirmware(lab, names, work) {
  let isDone = false;
  const firmware = names.map((name) =>
    waitFor(`the work on ${name} to end`, () => lab.powerOn(name).then(() => isDone), { timeout: 900_000 }),
  );
  try {
    return await work();
  } finally {
    isDone = true;
    await Promise.all(firmware);
  }
}
