// What can happen to a node's network. All of it stays inside the lab's namespaces.
import { execa } from 'execa';
import { waitFor } from '../harness/index.ts';
import { NAME } from '../harness/paths.ts';

export const FLUSH = 'ip addr flush dev eth0 scope global';

export function addAddresses(lab, name, ipv6Options = 'nodad') {
  const { address, address6 } = lab.node(name);
  return `ip addr replace ${address}/24 dev eth0 && ip addr replace ${address6}/64 dev eth0 ${ipv6Options}`;
}

/** Gives a node a new interface on the lab's bridge, down and without addresses. */
export async function plugIn(name, { device = 'eth0', port = name, mac = [] } = {}) {
  const peer = ['peer', 'name', device, ...mac, 'netns', `${NAME}-${name}`];
  await execa('ip', ['link', 'add', port, 'up', 'master', 'br0', 'type', 'veth', ...peer]);
}

/** Makes eth0 anew, as a driver that is loaded again does. */
export async function recreateInterface(lab, name) {
  const number = Number(lab.node(name).address.split('.')[3]).toString(16).padStart(2, '0');
  await plugIn(name, { mac: ['address', `02:00:00:00:00:${number}`] });
  await lab.exec(name, `ip link set eth0 up && ${addAddresses(lab, name)}`);
}

/** Cuts the power, and boots with `script` run before all services. Returns when they have had their first try. */
export async function bootWith(lab, name, script) {
  const unit = `[Unit]\nDefaultDependencies=no\nBefore=sysinit.target\n[Service]\nType=oneshot\nExecStart=/bin/sh -c '${script}'\n[Install]\nWantedBy=sysinit.target\n`;
  await lab.exec(name, 'cat >/etc/systemd/system/late.service && systemctl enable late', { input: unit });
  await lab.powerOff(name);
  // The lab waits for SSH, which cannot answer until the test brings the network back.
  lab.powerOn(name).catch(() => {});
  await waitFor(`${name} to boot`, () => lab.exec(name, 'systemctl is-active multi-user.target'));
  await lab.exec(name, 'systemctl disable late');
}
