import { appendFileSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { remember } from '../collections.ts';
import { causeOf, errorCode, NodeError } from '../errors.ts';
import { fingerprint, hashedName, indexKnownHosts, type KnownKey, keyType, knownHostName } from './known-hosts.ts';
import type { Login } from './login.ts';
import { commandLine } from './quote.ts';

export interface PresentedKey {
  type: string;
  fingerprint: string;
}

/** A host that no known_hosts file lists. The person at the terminal may still accept it. */
export class UnknownHostError extends NodeError {
  readonly login: Pick<Login, 'knownName' | 'hostKeyPolicy'>;
  readonly key: PresentedKey;

  constructor({ knownName, hostKeyPolicy, knownHostsFiles }: Login, key: PresentedKey) {
    super(`its host key is not in ${knownHostsFiles[0]} (${key.type} ${key.fingerprint})`, {
      remedy: 'Add the key to that file after checking it, or set ssh.hostKeyPolicy to accept-new.',
    });
    this.login = { knownName, hostKeyPolicy };
    this.key = key;
  }
}

/** The known_hosts files of one run, each read once. */
export class HostKeys {
  readonly #files = new Map<string, (name: string) => KnownKey[]>();
  readonly #approved = new Set<string>();

  entries({ knownHostsFiles, knownName }: Login, name = knownName): KnownKey[] {
    return knownHostsFiles.flatMap((file) =>
      remember(this.#files, file, () => indexKnownHosts(readIfPresent(file), file))(name),
    );
  }

  /** Throws unless the key is trusted. */
  verify(login: Login, key: Buffer): void {
    if (isRecorded(key, this.entries(login))) return;
    const recorded = this.entries(login).filter(({ marker }) => marker === undefined);
    // Recorded types are offered first, so another type means that the host lost the recorded key.
    const replaced = recorded.find(({ type }) => type === keyType(key)) ?? recorded[0];
    if (replaced) throw changedKeyError(login, fingerprint(key), replaced);
    // Like OpenSSH, take the word of an entry without a port.
    if (isRecorded(key, this.#entriesWithoutPort(login))) return;
    this.admit(login, { type: keyType(key), fingerprint: fingerprint(key) });
    const name = login.hashesNames ? hashedName(login.knownName) : login.knownName;
    this.#append(login, `${name} ${keyType(key)} ${key.toString('base64')}\n`);
  }

  /** Throws unless a key that is not on file may be recorded, and makes the file ready for it. */
  admit(login: Login, key: PresentedKey): void {
    const recorded = this.entries(login).find(({ marker }) => marker === undefined);
    if (recorded) throw changedKeyError(login, key.fingerprint, recorded);
    const revoked = this.#entriesWithoutPort(login).find(
      (entry) => entry.marker === '@revoked' && fingerprint(entry.key) === key.fingerprint,
    );
    if (revoked) throw revokedKeyError(revoked);
    const isApproved = this.#approved.has(`${login.knownName} ${key.fingerprint}`);
    if (login.hostKeyPolicy !== 'accept-new' && !isApproved) throw new UnknownHostError(login, key);
    this.#append(login, '');
  }

  approve({ login, key }: UnknownHostError): void {
    this.#approved.add(`${login.knownName} ${key.fingerprint}`);
  }

  #entriesWithoutPort(login: Login): KnownKey[] {
    const hasOwnName = login.knownName === knownHostName(login.host, login.port);
    return hasOwnName ? this.entries(login, knownHostName(login.host, 22)) : [];
  }

  #append({ knownHostsFiles: [file] }: Login, text: string): void {
    try {
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      appendFileSync(file, /[^\n]$/.test(readIfPresent(file)) ? `\n${text}` : text, { mode: 0o600 });
    } catch (error) {
      throw new NodeError(`its host key cannot be recorded in ${file}: ${causeOf(error)}`, {
        remedy: 'Set ssh.knownHosts to a file that you can write.',
      });
    }
    this.#files.delete(file);
  }
}

/** Whether one of the entries records the key. Throws when one revokes it. */
function isRecorded(key: Buffer, entries: KnownKey[]): boolean {
  const matching = entries.filter((entry) => entry.key.equals(key));
  const revoked = matching.find(({ marker }) => marker === '@revoked');
  if (revoked) throw revokedKeyError(revoked);
  return matching.some(({ marker }) => marker === undefined);
}

export function changedKeyError(login: Login, presented: string, entry: Pick<KnownKey, 'file' | 'place'>): NodeError {
  const forget = commandLine('ssh-keygen', '-f', entry.file, '-R', login.knownName);
  return new NodeError(`its host key has changed: ${presented} is not the key in ${entry.place}`, {
    remedy: `Someone may be intercepting the connection. If the node was reinstalled, check the new key and run: ${forget}`,
  });
}

export function revokedKeyError(entry: KnownKey | undefined): NodeError {
  return new NodeError(`its host key is revoked${entry ? ` in ${entry.place}` : ''}`, {
    remedy: 'Give the node a new host key.',
  });
}

function readIfPresent(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return '';
    throw new NodeError(`cannot read ${file}: ${causeOf(error)}`, { remedy: 'Check ssh.knownHosts.' });
  }
}
