import { unique, uniqueBy } from '../collections.ts';
import type { Credentials } from './client.ts';
import { UnknownHostError } from './host-keys.ts';
import { LoginRefusedError } from './refusal.ts';
import type { Prompter } from './transport.ts';

const PASSPHRASE_TRIES = 3;

/** What the person at the terminal can do about failed logins. Nothing is asked twice in a run. */
export class Questions {
  readonly #credentials: Credentials;
  readonly #asked = new Set<string>();

  constructor(credentials: Credentials) {
    this.#credentials = credentials;
  }

  /** Returns whether an answer may let a login succeed. */
  async ask(failures: unknown[], prompter: Prompter): Promise<boolean> {
    const causes = failures.map(rootCause);
    const trusted = await this.#askAboutHosts(
      causes.filter((cause) => cause instanceof UnknownHostError),
      prompter,
    );
    const unlocked = await this.#askPassphrase(
      causes.filter((cause) => cause instanceof LoginRefusedError),
      prompter,
    );
    return trusted || unlocked;
  }

  async #askAboutHosts(failures: UnknownHostError[], prompter: Prompter): Promise<boolean> {
    const describe = ({ login, key }: UnknownHostError): string =>
      `  ${login.knownName}  ${key.type} ${key.fingerprint}`;
    const open = failures.filter(({ login }) => login.hostKeyPolicy === undefined);
    const hosts = uniqueBy(open, describe).filter((host) => this.#isNew(describe(host)));
    if (hosts.length === 0) return false;
    const question = ['These hosts are new:', ...hosts.map(describe), 'Trust and remember their keys?'].join('\n');
    if (!(await prompter.confirm(question))) return false;
    for (const host of hosts) this.#credentials.hostKeys.approve(host);
    return true;
  }

  async #askPassphrase(failures: LoginRefusedError[], prompter: Prompter): Promise<boolean> {
    for (const file of unique(failures.flatMap(({ refusal }) => refusal.lockedFiles))) {
      if (!this.#isNew(file)) continue;
      for (let attempt = 0; attempt < PASSPHRASE_TRIES; attempt++) {
        const passphrase = await prompter.secret(`Passphrase for ${file}:`);
        if (passphrase === '') break;
        if (this.#credentials.identities.unlock(file, passphrase)) return true;
      }
    }
    return false;
  }

  #isNew(subject: string): boolean {
    return !this.#asked.has(subject) && Boolean(this.#asked.add(subject));
  }
}

function rootCause(error: unknown): unknown {
  return error instanceof Error && error.cause ? rootCause(error.cause) : error;
}
