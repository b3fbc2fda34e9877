import { remember } from '../collections.ts';
import { NodeError } from '../errors.ts';
import { openRootShell } from './become-root.ts';
import { withFittingClient } from './choose-client.ts';
import type { JumpHost, Link, OpenTunnel, SshClient } from './client.ts';
import { ConfigReader } from './config/reader.ts';
import { HostKeys } from './host-keys.ts';
import { Identities } from './identities.ts';
import type { Login } from './login.ts';
import { Pacer } from './pacer.ts';
import { askAboutFailures, raisesQuestion } from './questions.ts';
import { findRoute, type Route } from './route.ts';
import type { Shell } from './shell.ts';
import { ssh2Client } from './ssh2/client.ts';
import type { Prompter, RemoteProcess, SshTarget } from './transport.ts';

// The nodes behind a jump host arrive one by one, and must not each repeat a login that has just failed.
const FAILURE_MEMORY_MS = 10_000;

/** Opens the root shells of one run, which share keys, known hosts and jump hosts. */
export class Connector {
  readonly #credentials = { hostKeys: new HostKeys(), identities: new Identities() };
  readonly #asked = new Set<string>();
  readonly #pacer = new Pacer();
  readonly #config = new ConfigReader();
  readonly #jumpHosts = new Map<string, Promise<JumpHost>>();
  readonly #jumpFailures = new Map<string, { error: NodeError; until: number }>();
  readonly #links: Link[] = [];

  async open(target: SshTarget): Promise<Shell> {
    const route = await findRoute(target, (hop) => this.#config.read(hop));
    const start = (command: string): Promise<RemoteProcess & Link> =>
      this.#logIn(route, (client, login, tunnel) => client.start(login, command, this.#credentials, tunnel));
    return openRootShell(start, route.login.user, target.sudoPassword);
  }

  canAskAbout(failure: unknown): boolean {
    return raisesQuestion(failure, this.#asked);
  }

  /** Asks, once for all nodes, what would let failed logins succeed. Returns whether to try them again. */
  askForHelp(failures: unknown[], prompter: Prompter): Promise<boolean> {
    this.#jumpFailures.clear();
    return askAboutFailures(failures, prompter, this.#credentials, this.#asked);
  }

  close(): void {
    for (const link of this.#links.splice(0).reverse()) link.close();
  }

  async #logIn<T extends Link>(
    { hops, login }: Route,
    open: (client: SshClient, login: Login, tunnel?: OpenTunnel) => Promise<T>,
  ): Promise<T> {
    // Every ProxyCommand may lead through the same bastion.
    const server = login.proxyCommand
      ? 'proxy'
      : JSON.stringify([...hops, login].map(({ host, port }) => [host, port]));
    const link = await withFittingClient(login, this.#credentials.hostKeys, async (name, attempt) => {
      const client = name === 'ssh2' ? ssh2Client : (await import('./openssh/client.ts')).opensshClient;
      // ssh cannot ride on a channel inside this process.
      const jumpHost = await this.#jumpHost(name === 'ssh2' ? hops : hops.map((hop) => ({ ...hop, transport: name })));
      return this.#pacer.run(server, () =>
        jumpHost && 'relayCommand' in jumpHost
          ? open(client, { ...attempt, proxyCommand: jumpHost.relayCommand(attempt) })
          : open(client, attempt, jumpHost?.openTunnel),
      );
    });
    this.#links.push(link);
    return link;
  }

  /** The shared connection to the last of `hops`. */
  async #jumpHost(hops: Login[]): Promise<JumpHost | undefined> {
    const login = hops.at(-1);
    if (!login) return undefined;
    const key = JSON.stringify(hops);
    const failure = this.#jumpFailures.get(key);
    if (failure && performance.now() < failure.until) throw failure.error;
    return remember(this.#jumpHosts, key, async () => {
      try {
        const route = { hops: hops.slice(0, -1), login };
        const jumpHost = await this.#logIn(route, (client, hop, tunnel) =>
          client.share(hop, this.#credentials, tunnel),
        );
        void jumpHost.ended.then(() => this.#jumpHosts.delete(key));
        return jumpHost;
      } catch (cause) {
        this.#jumpHosts.delete(key);
        // One with a cause already names an earlier hop.
        if (!(cause instanceof NodeError) || cause.cause) throw cause;
        const error = Object.assign(new NodeError(`jump host ${login.alias}: ${cause.message}`, cause), { cause });
        this.#jumpFailures.set(key, { error, until: performance.now() + FAILURE_MEMORY_MS });
        throw error;
      }
    });
  }
}
