// Drives a walk against the real nodes: it gives the walk what it waits for.
import { remember } from '../../collections.ts';
import type { Connections } from '../../engine/cluster/connections.ts';
import type { Fact } from '../../engine/task.ts';
import { NodeError } from '../../errors.ts';
import type { Node } from '../../inventory/inventory.ts';
import { placeholderFor, resolveSecrets } from '../../inventory/secrets.ts';
import { allProbes, ask, remembering } from '../../remote/probe.ts';
import { furtherFacts } from '../template/ansible-facts.ts';
import { system } from '../template/facts.ts';
import { asNodeError, isConnected, settleFailed } from './answers.ts';
import type { Committer } from './commit.ts';
import { compareQueue } from './compare.ts';
import { controllerShell, isController } from './controller.ts';
import { isTask } from './model.ts';
import type { RunRequest } from './request.ts';
import type { Access, Walk } from './state.ts';
import { isOpen } from './verdicts.ts';
import { awaiting, type Need, NotYet, type Walking } from './waiting.ts';

const STEP_FACTS: Fact[] = [system, furtherFacts];

export function onlineAccess(request: RunRequest, connections: Connections, takesLocks: boolean): Access {
  const { sessions, secrets, failures, mask } = connections;
  const underWay = new Map<unknown, Promise<unknown>>();
  const once = (key: unknown, work: () => Promise<unknown>): NotYet => new NotYet(() => remember(underWay, key, work));
  const unreadable = (node: Node): NodeError =>
    new NodeError(
      `a step needs ${node.name}, which cannot be read: ${failures.get(node)?.error.message}`,
      failures.get(node)?.error,
    );
  // A template that asks for the facts of one peer mostly goes through all of them.
  const readFacts = async (nodes: Node[]): Promise<void> => {
    await connections.connectPeers(nodes);
    const lacking = connections
      .withoutFailed(nodes)
      .filter((node) => !sessions.get(node)?.facts.has(furtherFacts.name));
    await connections.each({ title: undefined, nodes: lacking }, async (node) => {
      const { shell, facts } = connections.sessionOf(node);
      const values = await ask(shell, allProbes(STEP_FACTS.map(({ probe }) => probe)));
      for (const [index, { name }] of STEP_FACTS.entries()) facts.set(name, values[index]);
    });
  };
  return {
    fact(node, fact) {
      if (isController(node)) throw new NodeError('the machine that runs provision has no facts');
      const facts = sessions.get(node)?.facts;
      if (facts?.has(fact.name)) return facts.get(fact.name) as never;
      throw failures.has(node) ? unreadable(node) : once(system, () => readFacts(request.inventory.nodes));
    },
    secret(secret) {
      if (request.skipSecrets) return placeholderFor(secret);
      if (secrets.has(secret)) return secrets.get(secret) as string;
      throw once(secret, async () => {
        const value = (await resolveSecrets([secret])).get(secret) as string;
        secrets.set(secret, value);
        mask.add([value]);
      });
    },
    isForApply: takesLocks,
    hide: (values) => mask.add(values),
    ask(node, { probe, timeoutSeconds }) {
      if (isController(node)) return awaiting(() => ask(controllerShell, probe, timeoutSeconds));
      const session = connections.sessionOf(node);
      return awaiting(() =>
        ask(session.shell, remembering(probe, (session.answers ??= new Map())), timeoutSeconds).catch(async (error) => {
          if (!(await isConnected(session))) connections.fail(node, asNodeError(error));
          throw error;
        }),
      );
    },
    *reach(node) {
      if (isController(node)) return;
      const connect = async (): Promise<void> => {
        await readFacts([node]);
        if (takesLocks && !failures.has(node)) await connections.lock(node);
      };
      yield* awaiting(() => remember(underWay, node, connect));
      if (failures.has(node)) throw unreadable(node);
    },
    forget: () => connections.forgetAnswers(),
    signal: request.signal,
    skipsSecrets: request.skipSecrets,
    allowsFailures: (request.maxFailures ?? 0) > 0,
    hasFailed: (node) => failures.has(node),
  };
}

export class Driver {
  readonly #walk: Walk;
  readonly #request: RunRequest;
  readonly #connections: Connections;
  readonly #committer: Committer | undefined;

  constructor(walk: Walk, request: RunRequest, connections: Connections, committer?: Committer) {
    this.#walk = walk;
    this.#request = request;
    this.#connections = connections;
    this.#committer = committer;
  }

  /** It ends early when the run must stop. */
  async drive(walking: Walking): Promise<void> {
    for (let next = walking.next(); !next.done; next = walking.next()) {
      await this.#meet(next.value);
      if (this.#walk.access.mustStop?.()) return;
    }
  }

  async compare(): Promise<void> {
    const [walk, connections] = [this.#walk, this.#connections];
    this.noteFailures();
    const nodes = [...walk.queues].flatMap(([node, queue]) => (queue.some(isOpen) ? node : []));
    await connections.each({ title: undefined, nodes: connections.withoutFailed(nodes) }, (node) => {
      connections.sessionOf(node).answers ??= new Map();
      return compareQueue(node, walk, this.#request, connections);
    });
    this.noteFailures();
  }

  async commit(isLast: boolean): Promise<void> {
    do await this.compare();
    while (!this.#walk.access.mustStop?.() && (await this.#committer?.commitPart(isLast)));
    this.noteFailures();
  }

  /** A host that has failed for good changes no further, on its own node or on any other. */
  noteFailures(): void {
    const [walk, connections] = [this.#walk, this.#connections];
    for (const { node, failure } of walk.hosts.values())
      if (failure && !failure.isGuarded && !connections.failures.has(node))
        connections.fail(node, asNodeError(failure.error));
    if (connections.failures.size === 0) return;
    for (const [node, queue] of walk.queues) {
      const causeOf = (queued: (typeof queue)[number]): NodeError | undefined =>
        (connections.failures.get(node) ?? (isTask(queued) ? undefined : connections.failures.get(queued.host.node)))
          ?.error;
      walk.queues.set(
        node,
        queue.filter((queued) => !causeOf(queued)),
      );
      for (const queued of queue) {
        const cause = causeOf(queued);
        if (cause && !isTask(queued) && !queued.isSettled) settleFailed(queued, cause);
      }
      if (connections.failures.has(node)) walk.changing.delete(node);
    }
  }

  async #meet(needs: Need[]): Promise<void> {
    if (needs.includes('commit')) await this.commit(false);
    else if (needs.includes('compare')) await this.compare();
    await Promise.all(needs.flatMap((need) => (typeof need === 'string' ? [] : need())));
    this.noteFailures();
  }
}
