import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { NodeError } from '../errors.ts';
import { UnsupportedServerError } from './failures.ts';
import type { HostKeys } from './host-keys.ts';
import type { Login } from './login.ts';
import { LoginRefusedError, opensshRemedy } from './refusal.ts';

export type ClientName = 'ssh2' | 'openssh';

/** Logs in with the client that can. A failed check of the host key is final: it never leads to another attempt. */
export async function withFittingClient<T>(
  login: Login,
  hostKeys: HostKeys,
  logIn: (client: ClientName, login: Login) => Promise<T>,
): Promise<T> {
  const need = login.transport === 'openssh' ? 'ssh.transport' : knownNeed(login, hostKeys);
  if (need && login.transport !== 'ssh2' && hasOpenssh())
    return withPasswordLast(login, (next) => logIn('openssh', next));
  if (login.transport === 'openssh') {
    throw new NodeError('there is no ssh on the PATH', {
      remedy: 'Install the OpenSSH client, or set ssh.transport to ssh2.',
    });
  }
  if (login.opensshSettings.includes('RevokedHostKeys')) {
    throw new NodeError('its host key cannot be checked for revocation', { remedy: opensshRemedy('RevokedHostKeys') });
  }
  try {
    return await withPasswordLast(login, (next) => logIn('ssh2', next));
  } catch (error) {
    const refusal = error instanceof LoginRefusedError ? error.refusal : undefined;
    if (refusal && need) throw new LoginRefusedError(login, { ...refusal, needsOpenssh: need });
    const mayHelp = error instanceof UnsupportedServerError || refusal?.needsOpenssh !== undefined;
    if (!mayHelp || login.transport === 'ssh2' || !hasOpenssh()) throw error;
    if (!refusal?.offeredPassword) return withPasswordLast(login, (next) => logIn('openssh', next));
    return logIn('openssh', { ...login, password: undefined }).catch((second: unknown) => {
      throw second instanceof LoginRefusedError ? error : second;
    });
  }
}

// What can be told without a connection.
function knownNeed(login: Login, hostKeys: HostKeys): string | undefined {
  const certificate = login.identityFiles.map((file) => `${file}-cert.pub`).find((file) => existsSync(file));
  if (certificate) return `the certificate ${certificate}`;
  if (hostKeys.entries(login).some(({ marker }) => marker === '@cert-authority')) return 'host certificates';
  return login.opensshSettings[0];
}

// Many keys can use up MaxAuthTries before the password is tried.
async function withPasswordLast<T>(login: Login, logIn: (login: Login) => Promise<T>): Promise<T> {
  try {
    return await logIn(login);
  } catch (error) {
    const isUntried = error instanceof LoginRefusedError && error.refusal.cutShort && !error.refusal.offeredPassword;
    if (!isUntried || login.password === undefined) throw error;
    return logIn({ ...login, identityFiles: [], agent: undefined });
  }
}

function hasOpenssh(): boolean {
  return (process.env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, 'ssh')));
}
