import { createPrivateKey } from 'node:crypto';
import { readFileSync } from 'node:fs';
import ssh2, { type AnyAuthMethod, type ParsedKey } from 'ssh2';
import { remember } from '../collections.ts';
import { causeOf, errorCode, NodeError } from '../errors.ts';
import type { Login } from './ssh-config.ts';

type Identity =
  { state: 'ready'; key: ParsedKey } | { state: 'locked' | 'missing' } | { state: 'unusable'; cause: string };

/** The server accepted nothing that was offered. A passphrase for one of `lockedFiles` may still help. */
export class LoginRefusedError extends NodeError {
  readonly lockedFiles: string[];

  constructor(message: string, remedy: string, lockedFiles: string[]) {
    super(message, { remedy });
    this.lockedFiles = lockedFiles;
  }
}

/** The private keys of one run. Each is parsed once, since an encrypted one takes half a second. */
export class Identities {
  readonly #byFile = new Map<string, Identity>();

  methods({ user: username, identityFiles, password }: Login): AnyAuthMethod[] {
    const methods: AnyAuthMethod[] = [];
    for (const identity of identityFiles.map((file) => this.#load(file))) {
      if (identity.state === 'ready') methods.push({ type: 'publickey', username, key: identity.key });
    }
    if (process.env.SSH_AUTH_SOCK) methods.push({ type: 'agent', username, agent: process.env.SSH_AUTH_SOCK });
    if (password !== undefined) methods.push({ type: 'password', username, password });
    return methods.length > 0 ? methods : [{ type: 'none', username }];
  }

  /** Returns whether the passphrase opened the key. */
  unlock(file: string, passphrase: string): boolean {
    const identity = readIdentity(file, passphrase);
    if (identity.state === 'ready') this.#byFile.set(file, identity);
    return identity.state === 'ready';
  }

  explainRefusal({ user, identityFiles, password }: Login): LoginRefusedError {
    const offered: string[] = [];
    const passedOver: string[] = [];
    for (const file of identityFiles) {
      const identity = this.#load(file);
      if (identity.state === 'ready') offered.push(`the key ${file}`);
      else if (identity.state === 'locked') passedOver.push(`${file} needs its passphrase: load it with ssh-add.`);
      else if (identity.state === 'unusable') passedOver.push(`${file} cannot be used: ${identity.cause}.`);
      else if (identityFiles.length === 1) passedOver.push(`${file} does not exist.`);
    }
    if (process.env.SSH_AUTH_SOCK) offered.push("the agent's keys");
    if (password !== undefined) offered.push('the password');
    return new LoginRefusedError(
      `the login as ${user} was refused (${offered.length > 0 ? `offered ${offered.join(', ')}` : 'no key to offer'})`,
      [
        ...passedOver,
        `Check ssh.user and ssh.identityFile, and that the key is in ~${user}/.ssh/authorized_keys on the node.`,
      ].join(' '),
      identityFiles.filter((file) => this.#load(file).state === 'locked'),
    );
  }

  #load(file: string): Identity {
    return remember(this.#byFile, file, () => readIdentity(file));
  }
}

function readIdentity(file: string, passphrase?: string): Identity {
  try {
    const key = ssh2.utils.parseKey(fromPkcs8(readFileSync(file, 'utf8')), passphrase);
    if (key instanceof Error)
      return /passphrase/i.test(key.message) ? { state: 'locked' } : { state: 'unusable', cause: key.message };
    return key.isPrivateKey() ? { state: 'ready', key } : { state: 'unusable', cause: 'it is a public key' };
  } catch (error) {
    return errorCode(error) === 'ENOENT' ? { state: 'missing' } : { state: 'unusable', cause: causeOf(error) };
  }
}

// Cloud consoles hand out PKCS#8, which ssh2 does not read.
function fromPkcs8(text: string): string {
  if (!text.includes('-----BEGIN PRIVATE KEY-----')) return text;
  const key = createPrivateKey(text);
  if (key.asymmetricKeyType !== 'rsa' && key.asymmetricKeyType !== 'ec') return text;
  return String(key.export({ format: 'pem', type: key.asymmetricKeyType === 'rsa' ? 'pkcs1' : 'sec1' }));
}
