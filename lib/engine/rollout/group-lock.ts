import { setTimeout as pause } from 'node:timers/promises';
import { unique } from '../../collections.ts';
import { NodeError } from '../../errors.ts';
import type { Node } from '../../inventory/inventory.ts';
import { shellScript } from '../../remote/quote.ts';
import type { Shell } from '../../remote/shell.ts';
import type { Connections } from '../cluster/connections.ts';
import { isExclusive, type RolloutGroup } from './groups.ts';

const WAIT_MINUTES = 30;
const RETRY_MS = 250;

/** Exits 0 while some run holds the lock. */
export const IS_GROUP_LOCKED = '[ -e /run/provision-group.lock ] && ! flock -sn /run/provision-group.lock true';

/**
 * Makes a group's width and its guard hold across runs. Whoever disturbs a member holds a lock on every member that it
 * can reach, so two runs always meet on one. A member that a run cannot reach counts as unhealthy to it.
 */
export class GroupLock {
  readonly #connections: Connections;
  readonly #groups: RolloutGroup[];
  // By shell, since a node that has rebooted has lost its lock.
  readonly #held = new Set<Shell>();

  constructor(connections: Connections, groups: RolloutGroup[]) {
    this.#connections = connections;
    this.#groups = groups.filter(isExclusive);
  }

  /** Waits until no other run disturbs a group of these nodes. Returns what was still in the way when time was up. */
  async take(wave: Node[], signal?: AbortSignal): Promise<NodeError | undefined> {
    const groups = this.#groups.filter(({ members }) => members.some((node) => wave.includes(node)));
    const members = unique(groups.flatMap((group) => group.members)).toSorted((a, b) =>
      a.address < b.address ? -1 : 1,
    );
    await this.#connections.connectPeers(members);
    let blocker = await this.#tryAll(members);
    if (blocker === undefined) return undefined;

    this.#connections.emit({ type: 'activity-started', title: `Wait for ${blocker}`, nodes: [], changesNodes: false });
    const deadline = performance.now() + WAIT_MINUTES * 60_000;
    while (blocker !== undefined && !signal?.aborted && performance.now() < deadline) {
      // By chance, so that two runs that have each let go do not meet again.
      await pause(RETRY_MS * (0.5 + Math.random()));
      blocker = await this.#tryAll(members);
    }
    this.#connections.emit({ type: 'activity-finished', ok: blocker === undefined });
    if (blocker === undefined || signal?.aborted) return undefined;
    return new NodeError(`its wave has waited ${WAIT_MINUTES} minutes for ${blocker}`, {
      remedy: 'Wait for that to end, and run the command again.',
    });
  }

  async release(): Promise<void> {
    const shells = [...this.#held];
    this.#held.clear();
    await Promise.all(shells.map((shell) => shell.run('exec 7>&-', { takesLock: true }).catch(() => undefined)));
  }

  // The first member goes alone, so that of two runs one gets all. The other holds none while it waits.
  async #tryAll(members: Node[]): Promise<string | undefined> {
    for (const nodes of [members.slice(0, 1), members.slice(1)]) {
      const blocker = (await Promise.all(nodes.map((node) => this.#try(node)))).find(Boolean);
      if (blocker) return this.release().then(() => blocker);
    }
    return undefined;
  }

  async #try(node: Node): Promise<string | undefined> {
    const shell = this.#connections.sessions.get(node)?.shell;
    if (!shell || this.#held.has(shell)) return undefined;
    const script = shellScript('lib/engine/rollout/shell/lock-group.sh', `another run: ${this.#connections.holder()}`);
    const reply = await shell.run(script, { takesLock: true }).catch(() => undefined);
    if (reply?.status) return `${String(reply.stdout).trim() || reply.stderr.trim() || 'a lock'}, on ${node.name}`;
    this.#held.add(shell);
    return undefined;
  }
}
