import { existsSync } from 'node:fs';
import { onController } from '../network/network.ts';
import { IDENTITY_FILE, KNOWN_HOSTS_FILE, machinePaths } from '../paths.ts';
import { findMachine } from '../topology.ts';

const SSH_OPTIONS = [
  `IdentityFile=${IDENTITY_FILE}`,
  `UserKnownHostsFile=${KNOWN_HOSTS_FILE}`,
  'IdentitiesOnly=yes',
  'BatchMode=yes',
  'ConnectTimeout=20',
  'ServerAliveInterval=20',
];

export function isVm(name: string) {
  return existsSync(machinePaths(name).vm);
}

/** Wraps a command so that root runs it on the virtual machine. */
export function overSsh(name: string, command: string[]) {
  const line = command.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ');
  const options = SSH_OPTIONS.flatMap((option) => ['-o', option]);
  return onController(['ssh', '-F', 'none', ...options, `root@${findMachine(name).address}`, line]);
}
