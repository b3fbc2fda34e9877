import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execaSync } from 'execa';
import { provision } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch.ts';
import { attachLab } from './harness/index.ts';

export const lab = attachLab();
export const NODE = lab.node('lb-1').address;

/** An inventory of nodes without roles. A key of `ssh` that is undefined is left out. */
export function inventoryOf(ssh = {}, names = ['lb-1']) {
  return {
    ssh: { user: 'ops', identityFile: lab.identityFile, knownHosts: lab.knownHostsFile, ...ssh },
    nodes: names.map((name) => ({ name, address: lab.node(name).address, roles: [] })),
    proxy: { http: lab.proxyUrl, https: lab.proxyUrl },
  };
}

export function plan(inventory, env = {}) {
  return provision('plan', inventory, { env });
}

/** A plan lists the proxy's files only after it has read the node as root. */
export function expectEntered({ exitCode, all }) {
  expect(exitCode, all).to.equal(0);
  expect(all).to.include('/etc/apt/apt.conf.d/');
}

/** Exit 1 and one message that matches every pattern, with no stack trace. */
export function expectFailure({ exitCode, all, stderr }, ...patterns) {
  expect(exitCode, all).to.equal(1);
  expect(stderr.match(/^error: /gm), all).to.have.length(1);
  expect(all).not.to.match(/internal error|^\s+at .*:\d+/m);
  for (const pattern of patterns) expect(stderr.slice(stderr.search(/^error: /m))).to.match(pattern);
}

export function newKey({ type = 'ed25519', passphrase = '', file = join(scratchFolder(), 'key') } = {}) {
  execaSync('ssh-keygen', ['-q', '-t', type, '-a', '1', '-N', passphrase, '-C', '', '-f', file]);
  return file;
}

export function publicKeyOf(file) {
  return readFileSync(`${file}.pub`, 'utf8').trim();
}

export function knownHosts(...lines) {
  return join(scratchFolder({ known_hosts: lines.map((line) => `${line}\n`).join('') }), 'known_hosts');
}

/** A home folder whose ~/.ssh has this config, and copies of these files. */
export function homeWith({ config, ...copies }) {
  const home = scratchFolder();
  mkdirSync(join(home, '.ssh'));
  if (config !== undefined) writeFileSync(join(home, '.ssh/config'), config);
  for (const [name, source] of Object.entries(copies)) copyFileSync(source, join(home, '.ssh', name));
  return home;
}
