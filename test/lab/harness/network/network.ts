import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { markTouched } from '../machine/untouched.ts';
import { NAME } from '../paths.ts';
import { inParallel, runScript } from '../support.ts';
import { CONTROLLER, findMachine, type LabNode, MACHINES } from '../topology.ts';

const NAMESPACES = '/run/netns';
const PREFIX = `${NAME}-`;
const HUB = PREFIX + CONTROLLER.name;

export function namespacePath(name: string) {
  return join(NAMESPACES, PREFIX + name);
}

export function onController(command: string[]) {
  return ['nsenter', `--net=${namespacePath(CONTROLLER.name)}`, '--', ...command];
}

export function isOnController() {
  const controller = statSync(namespacePath(CONTROLLER.name), { throwIfNoEntry: false });
  const own = statSync('/proc/self/ns/net');
  return controller?.dev === own.dev && controller.ino === own.ino;
}

export async function createBridge() {
  await runScript('network/create-bridge.sh', HUB, macAddress(CONTROLLER));
  await resetControllerAddresses();
}

export async function resetControllerAddresses() {
  await runScript('network/set-addresses.sh', HUB, 'br0', CONTROLLER.address, CONTROLLER.address6);
}

export async function plug(machine: LabNode) {
  const namespace = PREFIX + machine.name;
  await runScript('network/plug.sh', HUB, machine.name, namespace, macAddress(machine));
  await runScript('network/set-addresses.sh', namespace, 'eth0', machine.address, machine.address6);
}

/** For the tap device that qemu has made. It ends with qemu. */
export async function plugTap(name: string) {
  await execa('ip', ['-n', HUB, 'link', 'set', 'dev', name, 'master', 'br0', 'up']);
}

/** A namespace goes on answering ARP and ping without any process, so a machine that is off must lose its own. */
export async function unplug(name: string) {
  markTouched(name);
  if (!existsSync(namespacePath(name))) return;
  // The kernel destroys a namespace lazily, and the port's name has to be free at once.
  await execa('ip', ['-n', HUB, 'link', 'delete', 'dev', name], { reject: false });
  await execa('ip', ['netns', 'delete', PREFIX + name]);
}

export async function cutLink(name: string) {
  markTouched(name);
  await execa('ip', ['-n', HUB, 'link', 'set', 'dev', findMachine(name).name, 'down']);
}

export async function restoreLink(name: string) {
  await runScript('network/raise-port.sh', HUB, findMachine(name).name);
}

export async function flushNeighbours() {
  const plugged = [CONTROLLER, ...MACHINES].filter(({ name }) => existsSync(namespacePath(name)));
  // A test that runs beside this one may unplug a machine meanwhile.
  await inParallel(plugged, ({ name }) => execa({ reject: false })`ip -n ${PREFIX + name} neighbour flush all`);
}

export async function removeNamespaces() {
  const names = existsSync(NAMESPACES) ? readdirSync(NAMESPACES).filter((name) => name.startsWith(PREFIX)) : [];
  await inParallel(names, (name) => execa('ip', ['netns', 'delete', name]));
}

// Fixed, so that neighbours' caches stay right when a machine comes back.
export function macAddress({ address }: LabNode) {
  return `02:00:00:00:00:${Number(address.split('.')[3]).toString(16).padStart(2, '0')}`;
}
