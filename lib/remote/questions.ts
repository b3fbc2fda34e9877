import type { Credentials } from './client.ts';
import { UnknownHostError } from './host-keys.ts';
import { LoginRefusedError } from './refusal.ts';
import type { Prompter } from './transport.ts';

const PASSPHRASE_TRIES = 3;

/**
 * Asks what the person at the terminal can do about failed logins, and returns whether an answer may let one succeed.
 * `asked` holds the subjects of a run, so that nothing is asked twice.
 */
export async function askAboutFailures(
  failures: unknown[],
  prompter: Prompter,
  { hostKeys, identities }: Credentials,
  asked: Set<string>,
): Promise<boolean> {
  const isNew = (subject: string): boolean => !asked.has(subject) && Boolean(asked.add(subject));
  const hosts = failures.flatMap(newHostIn).filter((host) => isNew(describe(host)));
  const question = ['These hosts are new:', ...hosts.map(describe), 'Trust and remember their keys?'].join('\n');
  const areTrusted = hosts.length > 0 && (await prompter.confirm(question));
  if (areTrusted) for (const host of hosts) hostKeys.approve(host);

  for (const file of failures.flatMap(lockedFilesIn)) {
    if (!isNew(file)) continue;
    for (let attempt = 0; attempt < PASSPHRASE_TRIES; attempt++) {
      const passphrase = await prompter.secret(`Passphrase for ${file}:`);
      if (passphrase === '') break;
      if (identities.unlock(file, passphrase)) return true;
    }
  }
  return areTrusted;
}

/** Whether `askAboutFailures` would ask something about this failure. */
export function raisesQuestion(failure: unknown, asked: Set<string>): boolean {
  return [...newHostIn(failure).map(describe), ...lockedFilesIn(failure)].some((subject) => !asked.has(subject));
}

function newHostIn(failure: unknown): UnknownHostError[] {
  const cause = rootCause(failure);
  return cause instanceof UnknownHostError && cause.login.hostKeyPolicy === undefined ? [cause] : [];
}

function lockedFilesIn(failure: unknown): string[] {
  const cause = rootCause(failure);
  return cause instanceof LoginRefusedError ? cause.refusal.lockedFiles : [];
}

function describe({ login, key }: UnknownHostError): string {
  return `  ${login.knownName}  ${key.type} ${key.fingerprint}`;
}

function rootCause(error: unknown): unknown {
  return error instanceof Error && error.cause ? rootCause(error.cause) : error;
}
