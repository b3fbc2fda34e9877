import { existsSync } from 'node:fs';
import { NodeError } from '../../errors.ts';
import type { Credentials } from '../client.ts';
import { cannotConnect, closedEarly, NETWORK_CAUSES } from '../failures.ts';
import { changedKeyError, revokedKeyError } from '../host-keys.ts';
import { LoginRefusedError, type Refusal } from '../refusal.ts';
import type { Login } from '../login.ts';

const KEY_TYPES: Record<string, string> = { ED25519: 'ssh-ed25519', RSA: 'ssh-rsa' };
const SYSTEM_ERRORS: Record<string, RegExp> = {
  ECONNREFUSED: /Connection refused/,
  EHOSTUNREACH: /No route to host/,
  ENETUNREACH: /Network is unreachable/,
  ETIMEDOUT: /timed out/,
  ENOTFOUND: /Could not resolve hostname/,
};

/** Answers the questions of one ssh process, and says why its login failed, in the words of the built-in client. */
export class Dialogue {
  readonly #login: Login;
  readonly #credentials: Credentials;
  readonly #readLog: () => string;
  readonly #lockedFiles: string[] = [];
  #offeredPassword = false;

  constructor(login: Login, credentials: Credentials, readLog: () => string) {
    this.#login = login;
    this.#credentials = credentials;
    this.#readLog = readLog;
  }

  /** Throws when the login cannot go on. A server's own questions start with "(user@host)", so none passes for ssh's. */
  answer(question: string): string | undefined {
    if (question.startsWith('The authenticity of host')) return this.#judgeNewKey(question);
    const [, keyFile] = /^Enter passphrase for (?:key )?'(.+)': $/s.exec(question) ?? [];
    if (keyFile !== undefined) return this.#passphrase(keyFile);
    const [, fromServer] = /^\(.+?@.+?\) (.*)/s.exec(question) ?? [];
    const isPassword = fromServer === undefined && question.endsWith("'s password: ");
    if (fromServer === undefined && !isPassword) {
      throw new NodeError(`ssh asks "${question.trim()}", which provision cannot answer`, {
        remedy: 'Load the key into an agent, which can ask for itself.',
      });
    }
    // One attempt by one method: each wrong one counts towards locking the account.
    if (this.#offeredPassword) throw this.#refused({ question: fromServer });
    this.#offeredPassword = true;
    return this.#login.password;
  }

  /** `complaints` is the standard error of ssh, which its ProxyCommand shares. */
  explain(complaints: string): NodeError {
    const login = this.#login;
    const log = this.#readLog();
    if (/REVOKED HOST KEY|revoked by file/.test(log)) {
      return revokedKeyError(this.#credentials.hostKeys.entries(login).find(({ marker }) => marker === '@revoked'));
    }
    const [, presented, file, line] =
      /HAS CHANGED[^]*(SHA256:[\w+/]+)[^]*Offending \S+ key in (.+):(\d+)/.exec(log) ?? [];
    if (presented && file) return changedKeyError(login, presented, { file, place: `${file}:${line}` });
    if (/Too many authentication failures/i.test(log)) return this.#refused({ cutShort: true });
    const [, methods] = /Permission denied \((.*)\)/.exec(log) ?? [];
    if (methods !== undefined) return this.#refused({ methods: methods.split(',') });
    const [, unmatched] = /no matching (.+) found/.exec(log) ?? [];
    if (unmatched) {
      return new NodeError(`cannot connect to ${login.host} port ${login.port}: no matching ${unmatched}`, {
        output: log,
        remedy: 'Allow one of these algorithms in ~/.ssh/config, or use a newer OpenSSH client.',
      });
    }
    const cause = Object.entries(NETWORK_CAUSES).find(([code]) => SYSTEM_ERRORS[code]?.test(log));
    if (cause) return cannotConnect(login, cause[1], complaints);
    if (/exchange_identification|banner exchange|closed by UNKNOWN/.test(log)) return closedEarly(login, complaints);
    if (/Connection (closed|reset) by/.test(log)) return cannotConnect(login, 'the server hung up during the login');
    return cannotConnect(login, 'ssh failed', `${log}${complaints}`);
  }

  #judgeNewKey(question: string): string {
    // ssh falls back to the bare key of a bad certificate, which accept-new must not take for a new host's.
    const [, flaw] = /Certificate invalid: ([^\r\n]*)/.exec(this.#readLog()) ?? [];
    if (flaw) throw new NodeError(`its host certificate is invalid: ${flaw}`, { remedy: 'Sign the host key anew.' });
    const [, type = '', fingerprint = ''] = /(\S+) key fingerprint is:? (SHA256:[\w+/]+)/.exec(question) ?? [];
    this.#credentials.hostKeys.admit(this.#login, { type: KEY_TYPES[type] ?? type, fingerprint });
    // ssh takes the fingerprint as a yes for that very key.
    return fingerprint;
  }

  #passphrase(shownName: string): string | undefined {
    const { identityFiles } = this.#login;
    // ssh shows 100 characters of the name.
    const file = identityFiles.find((name) => name.slice(0, 100) === shownName) ?? shownName;
    const passphrase = this.#credentials.identities.passphraseOf(file);
    if (passphrase === undefined) this.#lockedFiles.push(file);
    return passphrase;
  }

  #refused(facts: Partial<Refusal>): LoginRefusedError {
    const { identityFiles, namesKeys, agent, identitiesOnly } = this.#login;
    const unusable = new Map<string, string>();
    for (const file of identityFiles) if (namesKeys && !existsSync(file)) unusable.set(file, 'no such file');
    for (const [, file = '', cause = ''] of this.#readLog().matchAll(/^Load key "(.+)": ([^\r\n]+)/gm))
      unusable.set(file, cause);
    return new LoginRefusedError(this.#login, {
      offeredFiles: identityFiles.filter(
        (file) => existsSync(file) && !unusable.has(file) && !this.#lockedFiles.includes(file),
      ),
      lockedFiles: this.#lockedFiles,
      unusableFiles: [...unusable],
      offeredAgent: agent !== undefined && !identitiesOnly,
      offeredPassword: this.#offeredPassword,
      methods: [],
      cutShort: false,
      ...facts,
    });
  }
}
