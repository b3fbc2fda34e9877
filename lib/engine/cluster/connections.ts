import { hostname, userInfo } from 'node:os';
import pLimit, { type LimitFunction } from 'p-limit';
import { NodeError } from '../../errors.ts';
import type { Node } from '../../inventory/inventory.ts';
import { resolveSecrets, type Secret } from '../../inventory/secrets.ts';
import { NoRootError } from '../../remote/become-root.ts';
import type { Connector } from '../../remote/connector.ts';
import { allProbes, ask } from '../../remote/probe.ts';
import { shellScript } from '../../remote/quote.ts';
import { LEASE_FILE, NO_LEASE, type Shell } from '../../remote/shell.ts';
import type { RunEvent } from '../events.ts';
import type { RunSettings } from '../request.ts';
import { type NodeState, readState } from '../state/state.ts';
import type { Fact } from '../task.ts';
import { Mask } from './mask.ts';

const DEFAULT_CONCURRENCY = 64;
const LOCK_WAIT_SECONDS = 1500;

/** A node that was connected and read. */
export interface Session {
  shell: Shell;
  facts: Map<string, unknown>;
  state: NodeState;
  /** What probes have found, for a run that compares more than once. Whoever changes the node clears it. */
  answers?: Map<string, Buffer>;
}

export interface Failure {
  status: 'unreachable' | 'failed' | 'rolled-back';
  error: NodeError;
  /** No root shell was ever opened. */
  neverConnected?: boolean;
}

export interface Activity {
  /** Without one, no events are emitted. */
  title: string | undefined;
  nodes: Node[];
  changesNodes?: boolean;
  /** The node has failed, but may get another try. No event tells of it yet. */
  isUndecided?: (node: Node) => boolean;
}

/** Gives `work` the connections of a run. What it returns or throws leaves with the run's secrets masked. */
export async function withConnections<T>(
  settings: RunSettings,
  work: (connections: Connections) => Promise<T>,
): Promise<T> {
  const connections = new Connections(settings);
  try {
    return connections.mask.apply(await work(connections));
  } catch (error) {
    throw connections.mask.applyToError(error);
  } finally {
    connections.close();
  }
}

/** The connections of one run, and what went wrong on which node. */
export class Connections {
  readonly sessions = new Map<Node, Session>();
  readonly failures = new Map<Node, Failure>();
  readonly secrets = new Map<Secret, string>();
  readonly mask: Mask;
  readonly #settings: RunSettings;
  readonly #limit: LimitFunction;
  readonly #shells: Shell[] = [];
  readonly #locked = new Set<Node>();
  #connector: Connector | undefined;

  constructor(settings: RunSettings) {
    this.#settings = settings;
    this.mask = new Mask(settings);
    this.mask.add([settings.sudoPassword], 'prose');
    this.#limit = pLimit(settings.concurrency ?? DEFAULT_CONCURRENCY);
  }

  /** Logs in, takes the locks, and reads facts and state: one round trip after the login. */
  async connect(needed: Map<Node, Fact[]>, toLock: Set<Node>, taskSecrets: Secret[] = []): Promise<void> {
    const logins = [...needed.keys()].flatMap(({ ssh }) => [ssh.password ?? [], ssh.sudoPassword ?? []].flat());
    const unresolved = [...taskSecrets, ...logins].filter((secret) => !this.secrets.has(secret));
    for (const [secret, value] of await resolveSecrets(unresolved)) this.secrets.set(secret, value);
    const valueOf = (secret: Secret): string | undefined => this.secrets.get(secret);
    this.mask.add(taskSecrets.map(valueOf));
    this.mask.add(logins.map(valueOf), 'prose');
    // Loaded late: offline commands should not pay for ssh2.
    const connector = (this.#connector ??= new (await import('../../remote/connector.ts')).Connector());

    const { prompter, signal } = this.#settings;
    const errorOf = (node: Node): NodeError | undefined => this.failures.get(node)?.error;
    const awaitsAnswer = (node: Node): boolean => prompter !== undefined && connector.canAskAbout(errorOf(node));
    let nodes = [...needed.keys()];
    for (;;) {
      await this.each({ title: 'Connect', nodes, isUndecided: awaitsAnswer }, (node) =>
        this.#open(connector, node, needed.get(node) ?? [], toLock.has(node)),
      );
      nodes = nodes.filter(awaitsAnswer);
      if (!prompter || nodes.length === 0) return;
      const mayWork = !signal?.aborted && (await connector.askForHelp(nodes.map(errorOf), prompter));
      if (!mayWork) return this.#emitFailures('Connect', nodes);
      for (const node of nodes) this.failures.delete(node);
    }
  }

  /** For a node that the run turns out to change. Its state is read again, since it was not safe from other runs. */
  async lock(node: Node): Promise<void> {
    if (this.#locked.has(node)) return;
    const session = this.sessionOf(node);
    await lock(session.shell, this.holder());
    this.#locked.add(node);
    session.state = await ask(session.shell, readState);
    session.answers?.clear();
  }

  forgetAnswers(): void {
    for (const { answers } of this.sessions.values()) answers?.clear();
  }

  /** Logs in to those of the nodes that have not been tried yet. */
  async connectPeers(nodes: Node[]): Promise<void> {
    const untried = nodes.filter((node) => !this.sessions.has(node) && !this.failures.has(node));
    if (untried.length > 0) await this.connect(new Map(untried.map((node) => [node, []])), new Set());
  }

  connectNamed(names: Set<string>): Promise<void> {
    return this.connectPeers(this.#settings.inventory.nodes.filter(({ name }) => names.has(name)));
  }

  withoutFailed(nodes: Iterable<Node>): Node[] {
    return [...nodes].filter((node) => !this.failures.has(node));
  }

  emit(event: RunEvent): void {
    this.#settings.emit?.(this.mask.apply(event));
  }

  /** How the nodes name this run to another that finds them locked. */
  holder(): string {
    const since = new Date().toISOString().slice(0, 19).replace('T', ' ');
    return this.mask.apply(`${operator()} (${this.#settings.command ?? 'provision'}), since ${since} UTC`);
  }

  /** Works on the nodes in parallel. A NodeError fails only its node; `work` may return a word on what it did. */
  async each(
    { title = '', nodes, changesNodes = false, isUndecided }: Activity,
    work: (node: Node) => Promise<string | undefined | void>,
  ): Promise<void> {
    if (nodes.length === 0) return;
    const emit = (event: RunEvent): void => (title ? this.emit(event) : undefined);
    emit({ type: 'activity-started', title, nodes: nodes.map(({ name }) => name), changesNodes });
    const results = await Promise.allSettled(
      nodes.map((node) =>
        this.#limit(async () => {
          const earlier = this.failures.get(node);
          const detail = await work(node).catch((error) => this.fail(node, error));
          const failure = this.failures.get(node) === earlier ? undefined : this.failures.get(node);
          if (failure && isUndecided?.(node)) return true;
          emit({
            type: 'node-finished',
            node: node.name,
            ok: !failure,
            detail: failure?.error.message ?? detail ?? undefined,
          });
          return !failure;
        }),
      ),
    );
    emit({ type: 'activity-finished', ok: results.every((result) => result.status === 'fulfilled' && result.value) });
    // A bug surfaces only now, when no transaction is in flight any more.
    for (const result of results) if (result.status === 'rejected') throw result.reason;
  }

  fail(node: Node, error: unknown, status: Failure['status'] = 'failed'): void {
    if (!(error instanceof NodeError)) throw error;
    this.failures.set(node, { status, error });
  }

  /** Logs in again after the node has rebooted, and takes its lock. Returns what stood in the way, if anything. */
  async reconnect(node: Node): Promise<NodeError | undefined> {
    const { shell, facts } = this.sessionOf(node);
    shell.close();
    await this.#open(this.#connector as Connector, node, [], true).catch((error) => this.fail(node, error));
    this.sessionOf(node).facts = facts;
    const error = this.failures.get(node)?.error;
    this.failures.delete(node);
    return error;
  }

  sessionOf(node: Node): Session {
    const session = this.sessions.get(node);
    if (!session) throw new Error(`${node.name} was not connected`);
    return session;
  }

  close(): void {
    for (const shell of this.#shells) shell.close();
    this.#connector?.close();
  }

  #emitFailures(title: string, nodes: Node[]): void {
    this.emit({ type: 'activity-started', title, nodes: nodes.map(({ name }) => name), changesNodes: false });
    for (const node of nodes)
      this.emit({ type: 'node-finished', node: node.name, ok: false, detail: this.failures.get(node)?.error.message });
    this.emit({ type: 'activity-finished', ok: false });
  }

  async #open(connector: Connector, node: Node, facts: Fact[], takesLock: boolean): Promise<void> {
    const { password, sudoPassword, ...plain } = node.ssh;
    let shell: Shell;
    try {
      shell = await (this.#settings.openShell?.(node) ??
        connector.open({
          ...plain,
          password: password && this.secrets.get(password),
          sudoPassword: sudoPassword ? this.secrets.get(sudoPassword) : this.#settings.sudoPassword,
        }));
    } catch (error) {
      if (!(error instanceof NodeError)) throw error;
      const status = error instanceof NoRootError ? 'failed' : 'unreachable';
      this.failures.set(node, { status, error, neverConnected: true });
      return;
    }
    this.#shells.push(shell);
    const [, [state, values]] = await Promise.all([
      takesLock && lock(shell, this.holder()),
      ask(shell, allProbes([readState, allProbes(facts.map(({ probe }) => probe))])),
    ]);
    refuseOtherCluster(state, this.#settings);
    if (takesLock) this.#locked.add(node);
    this.sessions.set(node, { shell, state, facts: new Map(facts.map(({ name }, index) => [name, values[index]])) });
  }
}

export function operator(): string {
  try {
    return `${userInfo().username}@${hostname()}`;
  } catch {
    // Containers often run under a user id that has no name.
    return `${process.getuid?.()}@${hostname()}`;
  }
}

function refuseOtherCluster({ cluster }: NodeState, { inventory, adopt }: RunSettings): void {
  const { name } = inventory.cluster;
  if (adopt || name === undefined || cluster === undefined || name === cluster) return;
  throw new NodeError(`it belongs to the cluster "${cluster}", not to "${name}"`, {
    remedy:
      'Check that this is the right inventory. If the cluster was renamed or the node has moved, run `provision apply --adopt`.',
  });
}

async function lock(shell: Shell, holder: string): Promise<void> {
  const reply = await shell.run(shellScript('lib/engine/cluster/shell/lock.sh', holder, LOCK_WAIT_SECONDS), {
    takesLock: true,
    timeoutSeconds: LOCK_WAIT_SECONDS,
  });
  if (reply.status === 0) return;
  if (reply.status === NO_LEASE) {
    throw new NodeError(`it cannot be locked, since ${LEASE_FILE} cannot be written`, {
      output: reply.stderr,
      remedy: 'Free some space in /run, and run the command again.',
    });
  }
  throw new NodeError(`another run holds its lock: ${String(reply.stdout).trim()}`, {
    output: reply.stderr,
    remedy: "Wait for that run to end. A dead run's lock frees itself within a minute.",
  });
}
