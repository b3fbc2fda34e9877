// Answers the questions of one ssh process, and says why its login failed, in the words of the built-in client.
import { existsSync } from 'node:fs';
import { NodeError } from '../../errors.ts';
import type { Credentials } from '../client.ts';
import { cannotConnect, closedEarly, NETWORK_FAILURES } from '../failures.ts';
import { changedKeyError, revokedKeyError } from '../host-keys.ts';
import type { Login } from '../login.ts';
import { LoginRefusedError, type Refusal } from '../refusal.ts';

const KEY_TYPES: Record<string, string> = { ED25519: 'ssh-ed25519', RSA: 'ssh-rsa' };

export interface Dialogue extends Credentials {
  login: Login;
  refusal: Refusal;
  readLog: () => string;
}

/** Throws when the login cannot go on. A server's own questions start with "(user@host)", so none passes for ssh's. */
export function answer(dialogue: Dialogue, question: string): string | undefined {
  if (question.startsWith('The authenticity of host')) return judgeNewKey(dialogue, question);
  const [, keyFile] = /^Enter passphrase for (?:key )?'(.+)': $/s.exec(question) ?? [];
  if (keyFile !== undefined) return passphraseFor(dialogue, keyFile);
  const [, fromServer] = /^\(.+?@.+?\) (.*)/s.exec(question) ?? [];
  const isPassword = fromServer === undefined && question.endsWith("'s password: ");
  if (fromServer === undefined && !isPassword) {
    throw new NodeError(`ssh asks "${question.trim()}", which provision cannot answer`, {
      remedy: 'Load the key into an agent, which can ask for itself.',
    });
  }
  // One attempt by one method: each wrong one counts towards locking the account.
  if (dialogue.refusal.offeredPassword) throw refused(dialogue, { question: fromServer });
  dialogue.refusal.offeredPassword = true;
  return dialogue.login.password;
}

/** `complaints` is the standard error of ssh, which its ProxyCommand shares. */
export function explainFailure(dialogue: Dialogue, complaints: string): NodeError {
  const { login, hostKeys } = dialogue;
  const log = dialogue.readLog();
  if (/REVOKED HOST KEY|revoked by file/.test(log)) {
    return revokedKeyError(hostKeys.entries(login).find(({ marker }) => marker === '@revoked'));
  }
  const [, presented, file, line] =
    /HAS CHANGED[^]*(SHA256:[\w+/]+)[^]*Offending \S+ key in (.+):(\d+)/.exec(log) ?? [];
  if (presented && file) return changedKeyError(login, presented, { file, place: `${file}:${line}` });
  if (/Too many authentication failures/i.test(log)) return refused(dialogue, { cutShort: true });
  const [, methods] = /Permission denied \((.*)\)/.exec(log) ?? [];
  if (methods !== undefined) return refused(dialogue, { methods: methods.split(',') });
  const [, unmatched] = /no matching (.+) found/.exec(log) ?? [];
  if (unmatched) {
    return new NodeError(`cannot connect to ${login.host} port ${login.port}: no matching ${unmatched}`, {
      output: log,
      remedy: 'Allow one of these algorithms in ~/.ssh/config, or use a newer OpenSSH client.',
    });
  }
  const known = NETWORK_FAILURES.find(({ logged }) => log.includes(logged));
  if (known) return cannotConnect(login, known.cause, complaints);
  if (/exchange_identification|banner exchange|closed by UNKNOWN/.test(log)) return closedEarly(login, complaints);
  if (/Connection (closed|reset) by/.test(log)) return cannotConnect(login, 'the server hung up during the login');
  return cannotConnect(login, 'ssh failed', `${log}${complaints}`);
}

function judgeNewKey({ login, hostKeys, readLog }: Dialogue, question: string): string {
  // ssh falls back to the bare key of a bad certificate, which accept-new must not take for a new host's.
  const [, flaw] = /Certificate invalid: ([^\r\n]*)/.exec(readLog()) ?? [];
  if (flaw) throw new NodeError(`its host certificate is invalid: ${flaw}`, { remedy: 'Sign the host key anew.' });
  const [, type = '', fingerprint = ''] = /(\S+) key fingerprint is:? (SHA256:[\w+/]+)/.exec(question) ?? [];
  hostKeys.admit(login, { type: KEY_TYPES[type] ?? type, fingerprint });
  // ssh takes the fingerprint as a yes for that very key.
  return fingerprint;
}

function passphraseFor({ login, identities, refusal }: Dialogue, shownName: string): string | undefined {
  // ssh shows 100 characters of the name.
  const file = login.identityFiles.find((name) => name.slice(0, 100) === shownName) ?? shownName;
  const passphrase = identities.passphraseOf(file);
  if (passphrase === undefined) refusal.lockedFiles.push(file);
  return passphrase;
}

function refused({ login, refusal, readLog }: Dialogue, facts: Partial<Refusal>): LoginRefusedError {
  const { identityFiles, namesKeys, agent, identitiesOnly } = login;
  const unusable = new Map<string, string>();
  for (const file of identityFiles) if (namesKeys && !existsSync(file)) unusable.set(file, 'no such file');
  for (const [, file = '', cause = ''] of readLog().matchAll(/^Load key "(.+)": ([^\r\n]+)/gm))
    unusable.set(file, cause);
  return new LoginRefusedError(login, {
    ...refusal,
    offeredFiles: identityFiles.filter(
      (file) => existsSync(file) && !unusable.has(file) && !refusal.lockedFiles.includes(file),
    ),
    unusableFiles: [...unusable],
    offeredAgent: agent !== undefined && !identitiesOnly,
    ...facts,
  });
}
