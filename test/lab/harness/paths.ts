import { join } from 'node:path';

/** `npm test` runs a second lab beside the usual one. They share only the images. */
export const IS_SECOND = process.env.LAB_SECOND === '1';
export const NAME = IS_SECOND ? 'provision-lab2' : 'provision-lab';
export const CACHE = '/var/cache/provision-lab';
export const STATE = `/var/lib/${NAME}`;
export const LOCK = `/run/lock/${NAME}.lock`;

export const CREDENTIALS = join(STATE, 'credentials');
export const IDENTITY_FILE = join(CREDENTIALS, 'id_ed25519');
export const KNOWN_HOSTS_FILE = join(CREDENTIALS, 'known_hosts');
export const CA_FILE = join(CREDENTIALS, 'corporate-ca.pem');
export const MIRROR_CA_FILE = join(CREDENTIALS, 'mirror-ca.pem');
export const INVENTORY_FILE = join(STATE, 'inventory.yaml');
export const MACHINES = join(STATE, 'machines');

/** A machine's disk is an overlay: its image, then `identity`, then whatever it writes to `upper`. */
export function machinePaths(name: string) {
  const folder = join(MACHINES, name);
  return {
    folder,
    identity: join(folder, 'identity'),
    upper: join(folder, 'upper'),
    /** Exists while the machine does not have its usual image, and lists what it has instead. */
    layersFile: join(folder, 'layers'),
    /** Holds the snapshot of a bare node, until the harness does something to that node. */
    untouched: join(folder, 'untouched'),
    /** Exists while the machine is a virtual one, and holds what it needs to boot. */
    vm: join(folder, 'vm'),
    bootLog: join(folder, 'boot.log'),
  };
}

export function harnessFile(path: string) {
  return join(import.meta.dirname, path);
}
