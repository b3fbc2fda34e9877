import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa, execaSync } from 'execa';
import { scratchFolder } from '../support/scratch.ts';

export function newKey({ type = 'ed25519', passphrase = '', format = 'RFC4716' } = {}) {
  const file = join(scratchFolder(), 'key');
  const size = type === 'rsa' ? ['-b', '2048'] : [];
  execaSync('ssh-keygen', ['-q', '-t', type, ...size, '-m', format, '-a', '1', '-N', passphrase, '-C', '', '-f', file]);
  return file;
}

export function publicKeyOf(file) {
  return readFileSync(`${file}.pub`, 'utf8').trim();
}

export function blobOf(file) {
  return Buffer.from(publicKeyOf(file).split(' ')[1], 'base64');
}

export function knownHosts(...lines) {
  return join(scratchFolder({ known_hosts: lines.map((line) => `${line}\n`).join('') }), 'known_hosts');
}

/** A home folder whose ~/.ssh has this config, and copies of these files. */
export function homeWith({ config = '', ...copies }) {
  const home = scratchFolder({ '.ssh/config': config });
  for (const [name, source] of Object.entries(copies)) copyFileSync(source, join(home, '.ssh', name));
  return home;
}

/** Calls `work` with $HOME changed, until it returns or its promise settles. */
export function withHome(home, work) {
  const { HOME } = process.env;
  const restore = () => void (process.env.HOME = HOME);
  process.env.HOME = home;
  const result = work();
  if (result instanceof Promise) return result.finally(restore);
  restore();
  return result;
}

/** Calls `work` with the socket of an ssh-agent that holds these keys. */
export async function withAgent(files, work) {
  const socket = join(scratchFolder(), 'agent');
  const agent = execa('ssh-agent', ['-D', '-a', socket], { reject: false });
  try {
    await new Promise((resolve) => agent.stdout.once('data', resolve));
    await execa('ssh-add', files, { env: { SSH_AUTH_SOCK: socket } });
    return await work(socket);
  } finally {
    agent.kill();
  }
}
