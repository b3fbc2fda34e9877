import { createPrivateKey } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { ParsedKey } from 'ssh2';
import { remember } from '../collections.ts';
import { causeOf, errorCode } from '../errors.ts';
import { listAgentKeys } from './agent.ts';
import { loadSsh2 } from './ssh2/library.ts';
import { WireReader } from './wire.ts';

/** `foreign` is a key that ssh2 cannot use and OpenSSH may; `public` names a key of the agent. */
export type Identity = { publicKey?: Buffer } & (
  | { state: 'ready'; key: ParsedKey }
  | { state: 'locked' | 'missing' | 'public' }
  | { state: 'unreadable' | 'foreign'; cause: string }
);

/** The keys of one run. Each is parsed once, since an encrypted one takes half a second. */
export class Identities {
  readonly #byFile = new Map<string, Identity>();
  readonly #passphrases = new Map<string, string>();
  readonly #agents = new Map<string, Promise<Buffer[]>>();

  load(file: string): Identity {
    return remember(this.#byFile, file, () => readIdentity(file));
  }

  async ofAgent(path: string | undefined): Promise<Buffer[]> {
    return path === undefined ? [] : remember(this.#agents, path, () => listAgentKeys(path));
  }

  passphraseOf(file: string): string | undefined {
    return this.#passphrases.get(file);
  }

  /** Returns whether the passphrase opened the key. */
  unlock(file: string, passphrase: string): boolean {
    const identity = readIdentity(file, passphrase);
    if (identity.state === 'locked') return false;
    this.#byFile.set(file, identity);
    this.#passphrases.set(file, passphrase);
    return true;
  }
}

function readIdentity(file: string, passphrase?: string): Identity {
  let text: string;
  try {
    // A key that was pasted into a CI variable often has stray blanks at its line ends.
    text = readFileSync(file, 'utf8').replaceAll(/[ \t]*(\r\n?|\n)/g, '\n');
  } catch (error) {
    if (errorCode(error) !== 'ENOENT') return { state: 'unreadable', cause: causeOf(error) };
    const publicKey = publicKeyBeside(file);
    return publicKey ? { state: 'public', publicKey } : { state: 'missing' };
  }
  const stated = publicKeyOfLine(text);
  if (stated) return { state: 'public', publicKey: stated };
  const key = parsePrivateKey(text, passphrase);
  if (!(key instanceof Error)) return { state: 'ready', key, publicKey: key.getPublicSSH() };
  const publicKey = publicKeyInside(text) ?? publicKeyBeside(file);
  const isLocked = /passphrase/i.test(key.message);
  return isLocked ? { state: 'locked', publicKey } : { state: 'foreign', cause: key.message, publicKey };
}

function parsePrivateKey(text: string, passphrase: string | undefined): ParsedKey | Error {
  const isEncryptedPkcs8 = text.includes('-----BEGIN ENCRYPTED PRIVATE KEY-----');
  try {
    const isPkcs8 = isEncryptedPkcs8 || text.includes('-----BEGIN PRIVATE KEY-----');
    const key: ParsedKey | Error | undefined = loadSsh2().utils.parseKey(
      isPkcs8 ? fromPkcs8(text, passphrase) : text,
      passphrase,
    );
    return key instanceof Error || key?.isPrivateKey() ? key : new Error('it holds no private key');
  } catch (error) {
    return new Error(isEncryptedPkcs8 ? 'wrong passphrase' : causeOf(error));
  }
}

// Cloud consoles hand out PKCS#8, which ssh2 does not read. Without any passphrase OpenSSL would ask on the terminal.
function fromPkcs8(text: string, passphrase = ''): string {
  const key = createPrivateKey({ key: text, passphrase });
  const type = key.asymmetricKeyType === 'rsa' ? 'pkcs1' : key.asymmetricKeyType === 'ec' ? 'sec1' : 'pkcs8';
  return String(key.export({ format: 'pem', type }));
}

// OpenSSH's own format keeps the public half outside the encryption.
function publicKeyInside(text: string): Buffer | undefined {
  const [, encoded] = /-----BEGIN OPENSSH PRIVATE KEY-----([^-]+)/.exec(text) ?? [];
  if (encoded === undefined) return undefined;
  const reader = new WireReader(Buffer.from(encoded, 'base64').subarray('openssh-key-v1\0'.length));
  for (const _field of ['cipher', 'derivation', 'its options']) reader.string();
  return reader.number() > 0 ? reader.string() : undefined;
}

function publicKeyBeside(file: string): Buffer | undefined {
  try {
    return publicKeyOfLine(readFileSync(`${file}.pub`, 'utf8'));
  } catch {
    return undefined;
  }
}

function publicKeyOfLine(text: string): Buffer | undefined {
  const [, encoded] = /^(?:ssh|ecdsa|sk)-\S+ +(AAAA\S+)/.exec(text) ?? [];
  return encoded === undefined ? undefined : Buffer.from(encoded, 'base64');
}
