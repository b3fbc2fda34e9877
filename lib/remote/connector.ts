import pLimit from 'p-limit';
import type { Client } from 'ssh2';
import { remember, unique, uniqueBy } from '../collections.ts';
import { NodeError } from '../errors.ts';
import { openRootShell } from './become-root.ts';
import { HostKeys, UnknownHostError } from './host-keys.ts';
import { Identities, LoginRefusedError } from './identities.ts';
import { fingerprint, keyType } from './known-hosts.ts';
import type { Shell } from './shell.ts';
import { type Login, resolveLogin } from './ssh-config.ts';
import { asConnection, hangUp, logIn, openTunnel } from './ssh2-client.ts';
import type { Prompter, SshTarget } from './transport.ts';

const MAX_HOPS = 8;
const PASSPHRASE_TRIES = 3;

/** Opens the root shells of one run, which share keys, known hosts and jump hosts. */
export class Connector {
  readonly #credentials = { hostKeys: new HostKeys(), identities: new Identities() };
  readonly #jumpHosts = new Map<string, Promise<Client>>();
  readonly #clients: Client[] = [];
  readonly #configReaders = pLimit(8);

  async open(target: SshTarget): Promise<Shell> {
    const { client, login } = await this.#reach(target, 0);
    return openRootShell(asConnection(client, login.user), target.sudoPassword);
  }

  /** Asks, once for all nodes, what would let failed logins succeed. Returns whether to try them again. */
  async askForHelp(failures: unknown[], prompter: Prompter): Promise<boolean> {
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

  close(): void {
    for (const client of this.#clients.splice(0).reverse()) hangUp(client);
  }

  async #reach(target: SshTarget, hops: number): Promise<{ client: Client; login: Login }> {
    const login = await this.#configReaders(() => resolveLogin(target));
    const tunnel = login.jump ? await openTunnel(await this.#jumpHost(login.jump, target, hops + 1), login) : undefined;
    const client = await logIn(login, this.#credentials, tunnel);
    this.#clients.push(client);
    return { client, login };
  }

  // The last hop of a chain is reached through the ones before it.
  async #jumpHost(chain: string, node: SshTarget, hops: number): Promise<Client> {
    if (hops > MAX_HOPS) {
      throw new NodeError('the jump hosts form a loop', {
        remedy: 'Give the jump host "ProxyJump none" in ~/.ssh/config.',
      });
    }
    const earlier = chain.split(',').map((hop) => hop.trim());
    const last = earlier.pop() ?? '';
    const [, user = node.user, host = last, port] = /^(?:(.+)@)?(\[.+\]|[^:]+)(?::(\d+))?$/.exec(last) ?? [];
    const target: SshTarget = {
      host: host.replaceAll(/[[\]]/g, ''),
      port: port ? Number(port) : undefined,
      user,
      identityFile: node.identityFile,
      knownHosts: node.knownHosts,
      hostKeyPolicy: node.hostKeyPolicy,
      jump: earlier.join(',') || undefined,
    };
    const key = JSON.stringify([target, hops]);
    try {
      return await remember(this.#jumpHosts, key, async () => (await this.#reach(target, hops)).client);
    } catch (cause) {
      this.#jumpHosts.delete(key);
      if (!(cause instanceof NodeError)) throw cause;
      throw Object.assign(new NodeError(`jump host ${last}: ${cause.message}`, cause), { cause });
    }
  }

  async #askAboutHosts(failures: UnknownHostError[], prompter: Prompter): Promise<boolean> {
    const hosts = uniqueBy(
      failures.filter(({ login }) => login.hostKeyPolicy === undefined),
      ({ login }) => login.knownName,
    );
    if (hosts.length === 0) return false;
    const lines = hosts.map(({ login, key }) => `  ${login.knownName}  ${keyType(key)} ${fingerprint(key)}`);
    if (!(await prompter.confirm(['These hosts are new:', ...lines, 'Trust and remember their keys?'].join('\n'))))
      return false;
    for (const { login, key } of hosts) this.#credentials.hostKeys.record(login, key);
    return true;
  }

  async #askPassphrase(failures: LoginRefusedError[], prompter: Prompter): Promise<boolean> {
    for (const file of unique(failures.flatMap(({ lockedFiles }) => lockedFiles))) {
      for (let attempt = 0; attempt < PASSPHRASE_TRIES; attempt++) {
        const passphrase = await prompter.secret(`Passphrase for ${file}:`);
        if (passphrase === '') break;
        if (this.#credentials.identities.unlock(file, passphrase)) return true;
      }
    }
    return false;
  }
}

function rootCause(error: unknown): unknown {
  return error instanceof Error && error.cause ? rootCause(error.cause) : error;
}
