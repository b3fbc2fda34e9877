import { hostname, userInfo } from 'node:os';
import pLimit, { type LimitFunction } from 'p-limit';
import { NodeError } from '../errors.ts';
import type { Node } from '../inventory/inventory.ts';
import { resolveSecrets, type Secret } from '../inventory/secrets.ts';
import { NoRootError } from '../remote/become-root.ts';
import type { Connector } from '../remote/connector.ts';
import { allProbes, ask } from '../remote/probe.ts';
import { shellScript } from '../remote/quote.ts';
import { LEASE_FILE, NO_LEASE, type Shell } from '../remote/shell.ts';
import type { RunRequest } from './request.ts';
import { type NodeState, readState } from './state.ts';
import type { Fact } from './task.ts';

const DEFAULT_CONCURRENCY = 64;
const LOCK_WAIT_SECONDS = 1500;

/** A node that was entered and read. */
export interface Visit {
  shell: Shell;
  facts: Map<string, unknown>;
  state: NodeState;
}

export interface Failure {
  status: 'unreachable' | 'failed' | 'rolled-back';
  error: NodeError;
  /** No root shell was ever opened. */
  neverEntered?: boolean;
}

export type FleetOptions = Pick<
  RunRequest,
  'emit' | 'prompter' | 'concurrency' | 'signal' | 'command' | 'sudoPassword'
>;

export interface Activity {
  /** Without one, no events are emitted. */
  title: string | undefined;
  nodes: Node[];
  changesNodes?: boolean;
}

/** The connections of one run, and what went wrong on which node. */
export class Fleet {
  readonly visits = new Map<Node, Visit>();
  readonly failures = new Map<Node, Failure>();
  readonly secrets = new Map<Secret, string>();
  readonly #options: FleetOptions;
  readonly #limit: LimitFunction;
  readonly #shells: Shell[] = [];
  #connector: Connector | undefined;

  constructor(options: FleetOptions) {
    this.#options = options;
    this.#limit = pLimit(options.concurrency ?? DEFAULT_CONCURRENCY);
  }

  /** Logs in, takes the locks, and reads facts and state: one round trip after the login. */
  async enter(needed: Map<Node, Fact[]>, toLock: Set<Node>, taskSecrets: Secret[] = []): Promise<void> {
    const logins = [...needed.keys()].flatMap(({ ssh }) => [ssh.password ?? [], ssh.sudoPassword ?? []].flat());
    for (const [secret, value] of await resolveSecrets([...taskSecrets, ...logins])) this.secrets.set(secret, value);
    // Loaded late: offline commands should not pay for ssh2.
    const connector = new (await import('../remote/connector.ts')).Connector();
    this.#connector = connector;

    let nodes = [...needed.keys()];
    for (;;) {
      await this.each({ title: 'Connect', nodes }, (node) =>
        this.#visit(connector, node, needed.get(node) ?? [], toLock.has(node)),
      );
      nodes = nodes.filter((node) => this.failures.get(node)?.status === 'unreachable');
      const { prompter, signal } = this.#options;
      if (
        !prompter ||
        signal?.aborted ||
        !(await connector.askForHelp(
          nodes.map((node) => this.failures.get(node)?.error),
          prompter,
        ))
      )
        return;
      for (const node of nodes) this.failures.delete(node);
    }
  }

  /** Works on the nodes in parallel. A NodeError fails only its node; `work` may return a word on what it did. */
  async each(
    { title = '', nodes, changesNodes = false }: Activity,
    work: (node: Node) => Promise<string | undefined | void>,
  ): Promise<void> {
    if (nodes.length === 0) return;
    const emit = (title && this.#options.emit) || (() => {});
    emit({ type: 'activity-started', title, nodes: nodes.map(({ name }) => name), changesNodes });
    const results = await Promise.allSettled(
      nodes.map((node) =>
        this.#limit(async () => {
          const earlier = this.failures.get(node);
          const detail = await work(node).catch((error) => this.fail(node, error));
          const failure = this.failures.get(node) === earlier ? undefined : this.failures.get(node);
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
    // A bug surfaces only now, when no turn is in flight any more.
    for (const result of results) if (result.status === 'rejected') throw result.reason;
  }

  fail(node: Node, error: unknown, status: Failure['status'] = 'failed'): void {
    if (!(error instanceof NodeError)) throw error;
    this.failures.set(node, { status, error });
  }

  /** Logs in again after the node has rebooted, and takes its lock. Returns what stood in the way, if anything. */
  async reenter(node: Node): Promise<NodeError | undefined> {
    const { shell, facts } = this.visitOf(node);
    shell.close();
    await this.#visit(this.#connector as Connector, node, [], true).catch((error) => this.fail(node, error));
    this.visitOf(node).facts = facts;
    const error = this.failures.get(node)?.error;
    this.failures.delete(node);
    return error;
  }

  visitOf(node: Node): Visit {
    const visit = this.visits.get(node);
    if (!visit) throw new Error(`${node.name} was not entered`);
    return visit;
  }

  close(): void {
    for (const shell of this.#shells) shell.close();
    this.#connector?.close();
  }

  async #visit(connector: Connector, node: Node, facts: Fact[], takesLock: boolean): Promise<void> {
    const { password, sudoPassword, ...plain } = node.ssh;
    let shell: Shell;
    try {
      shell = await connector.open({
        ...plain,
        password: password && this.secrets.get(password),
        sudoPassword: sudoPassword ? this.secrets.get(sudoPassword) : this.#options.sudoPassword,
      });
    } catch (error) {
      if (!(error instanceof NodeError)) throw error;
      this.failures.set(node, {
        status: error instanceof NoRootError ? 'failed' : 'unreachable',
        error,
        neverEntered: true,
      });
      return;
    }
    this.#shells.push(shell);
    const [, [state, values]] = await Promise.all([
      takesLock && lock(shell, `${operator()} (${this.#options.command ?? 'provision'})`),
      ask(
        shell,
        allProbes([readState, allProbes(facts.map(({ probe }) => probe))]),
        takesLock ? LOCK_WAIT_SECONDS : undefined,
      ),
    ]);
    this.visits.set(node, { shell, state, facts: new Map(facts.map(({ name }, index) => [name, values[index]])) });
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

async function lock(shell: Shell, holder: string): Promise<void> {
  const since = new Date().toISOString().slice(0, 19).replace('T', ' ');
  const reply = await shell.run(shellScript('lib/engine/shell/lock.sh', `${holder}, since ${since} UTC`), {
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
