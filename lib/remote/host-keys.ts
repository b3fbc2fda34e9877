import { appendFileSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { ServerHostKeyAlgorithm } from 'ssh2';
import { remember, unique } from '../collections.ts';
import { causeOf, errorCode, NodeError } from '../errors.ts';
import { entriesFor, fingerprint, judgeHostKey, type KnownKey, keyType, parseKnownHosts } from './known-hosts.ts';
import { commandLine } from './quote.ts';
import type { Login } from './ssh-config.ts';

/** A host that no known_hosts file lists. The person at the terminal may still accept it. */
export class UnknownHostError extends NodeError {
  readonly login: Login;
  readonly key: Buffer;

  constructor(login: Login, key: Buffer) {
    super(`its host key is not in ${login.knownHostsFiles[0]} (${keyType(key)} ${fingerprint(key)})`, {
      remedy: 'Add the key to that file after checking it, or set ssh.hostKeyPolicy to accept-new.',
    });
    this.login = login;
    this.key = key;
  }
}

const ALGORITHMS: ServerHostKeyAlgorithm[] = [
  'ssh-ed25519',
  'ecdsa-sha2-nistp256',
  'ecdsa-sha2-nistp384',
  'ecdsa-sha2-nistp521',
  'rsa-sha2-512',
  'rsa-sha2-256',
];

/** The known_hosts files of one run, each read once. */
export class HostKeys {
  readonly #files = new Map<string, KnownKey[]>();

  /** Recorded key types come first; otherwise a host with several keys would seem to have changed. */
  algorithms(login: Login): ServerHostKeyAlgorithm[] {
    const recorded = this.#entries(login).flatMap(({ marker, type }) => (marker ? [] : [type]));
    const preferred = ALGORITHMS.filter((name) => recorded.includes(name.startsWith('rsa-') ? 'ssh-rsa' : name));
    return unique([...preferred, ...ALGORITHMS]);
  }

  /** Throws unless the key is trusted. */
  verify(login: Login, key: Buffer): void {
    const verdict = judgeHostKey(this.#entries(login), key);
    if (verdict.status === 'changed') {
      const forget = commandLine('ssh-keygen', '-f', verdict.entry.file, '-R', login.knownName);
      throw new NodeError(`its host key has changed: ${fingerprint(key)} is not the key in ${verdict.entry.place}`, {
        remedy: `Someone may be intercepting the connection. If the node was reinstalled, check the new key and run: ${forget}`,
      });
    }
    if (verdict.status === 'revoked') {
      throw new NodeError(`its host key is revoked in ${verdict.entry.place}`, {
        remedy: 'Give the node a new host key.',
      });
    }
    if (verdict.status === 'unknown') {
      if (login.hostKeyPolicy !== 'accept-new') throw new UnknownHostError(login, key);
      this.record(login, key);
    }
  }

  record(login: Login, key: Buffer): void {
    const [file] = login.knownHostsFiles;
    const line = `${login.knownName} ${keyType(key)} ${key.toString('base64')}\n`;
    try {
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      appendFileSync(file, /[^\n]$/.test(readIfPresent(file)) ? `\n${line}` : line, { mode: 0o600 });
    } catch (error) {
      throw new NodeError(`its host key cannot be recorded in ${file}: ${causeOf(error)}`, {
        remedy: 'Set ssh.knownHosts to a file that you can write.',
      });
    }
    this.#files.delete(file);
  }

  #entries(login: Login): KnownKey[] {
    const read = (file: string): KnownKey[] =>
      remember(this.#files, file, () => parseKnownHosts(readIfPresent(file), file));
    return entriesFor(login.knownHostsFiles.flatMap(read), login.knownName);
  }
}

function readIfPresent(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return '';
    throw new NodeError(`cannot read ${file}: ${causeOf(error)}`, { remedy: 'Check ssh.knownHosts.' });
  }
}
