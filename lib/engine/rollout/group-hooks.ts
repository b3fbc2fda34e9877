// The `before` and `after` hooks of rollout groups, around a node's turn and beyond the end of a run.
import { remember } from '../../collections.ts';
import { NodeError } from '../../errors.ts';
import type { Node } from '../../inventory/inventory.ts';
import type { Connections } from '../cluster/connections.ts';
import type { Changeset } from '../model.ts';
import {
  isTrusted,
  markPending,
  PENDING_FILE,
  type PendingHook,
  parsePending,
  pendingHooksFact,
  savePending,
} from '../state/pending-hooks.ts';
import type { Outcome } from '../transaction/outcome.ts';
import type { OwnedHook, RolloutGroup } from './groups.ts';
import { connectFor, readBootId, runHook } from './hooks.ts';

/** Those around a turn that disturbs the node with these changesets. */
export function hooksOf(node: Node, changesets: Changeset[], groups: RolloutGroup[]): OwnedHook[] {
  const mayReplace = (name: string): boolean =>
    changesets
      .flatMap(({ changes }) => changes)
      .some(({ planned, difference }) =>
        difference
          ? difference.replaces?.includes(name)
          : planned.resource?.kind === 'package' && planned.resource.interrupts,
      );
  return groups.flatMap(({ name, members, hookOf }) => {
    const hook = hookOf && members.includes(node) ? hookOf(node, mayReplace) : undefined;
    return hook ? [{ group: name, hook }] : [];
  });
}

/** What earlier runs have left on a node: the hooks that this run can finish, and warnings about the others. */
export function leftOn(
  node: Node,
  groups: RolloutGroup[],
  connections: Connections,
): { due: OwnedHook[]; warnings: string[] } {
  const pending = storedOn(node, connections);
  if (typeof pending === 'string') {
    const cause = pending === 'newer' ? 'was written by a newer provision' : 'is damaged';
    return {
      due: [],
      warnings: [
        `${PENDING_FILE} ${cause}, so an \`after\` hook may be left undone. Run it by hand, and delete that file`,
      ],
    };
  }
  const left = { due: [] as OwnedHook[], warnings: [] as string[] };
  for (const one of pending.toReversed()) {
    // Today's definition replaces the one that the node remembers, since a mistake in that may have been mended.
    const today = groups
      .find(({ name, members }) => name === one.group && members.includes(node))
      ?.hookOf?.(node, () => true);
    const hook = today?.after ? today : isTrusted(node, one) ? one.hook : undefined;
    if (hook) left.due.push({ group: one.group, hook });
    else
      left.warnings.push(
        `the \`after\` hook of "${one.group}" is pending, and only its own playbook or machine can run it. Run again: ${one.command}`,
      );
  }
  return left;
}

function storedOn(node: Node, connections: Connections): ReturnType<typeof parsePending> {
  return parsePending((connections.sessionOf(node).facts.get(pendingHooksFact.name) as string | undefined) ?? '');
}

export class GroupHooks {
  readonly #connections: Connections;
  readonly #command: string;
  readonly #pending = new Map<Node, PendingHook[]>();

  constructor(connections: Connections, command = 'provision') {
    this.#connections = connections;
    this.#command = connections.mask.apply(command);
  }

  /** A node that the turn leaves in an unknown state, or that is not back from its reboot, keeps its `after` hooks pending. */
  async around(node: Node, hooks: OwnedHook[], turn: () => Promise<Outcome>): Promise<Outcome> {
    if (hooks.length === 0) return turn();
    const bootId = await readBootId(node, this.#connections);
    const begun: OwnedHook[] = [];
    const begin = async (): Promise<Outcome | undefined> => {
      for (const { group, hook } of hooks) {
        await this.setPending(node, { group, hook }, bootId);
        begun.unshift({ group, hook });
        const variables = { PROVISION_NODE: node.name, PROVISION_BOOT_ID: bootId };
        const error = await runHook(hook, 'before', node, this.#connections, variables);
        if (error) return { status: 'refused', error };
      }
      return undefined;
    };
    const outcome = await begin()
      .then((refusal) => refusal ?? turn())
      .catch((error): Outcome => {
        if (!(error instanceof NodeError)) throw error;
        return { status: 'failed', error };
      });
    const { status, error } = outcome;
    if (error && (status === 'failed' || status === 'committed')) return { status, error: leftPending(error, begun) };
    const failure = await this.finish(node, begun, status !== 'refused');
    return { status, error: error ?? failure };
  }

  /** This comes before the `before` hook, which may go on after the controller has died. The node gets no secret. */
  async setPending(node: Node, { group, hook }: OwnedHook, bootId: string): Promise<void> {
    const { script } = hook.after ?? {};
    if (script === undefined || this.#connections.mask.apply(script) !== script) return;
    const rest = { ...hook, before: undefined, prelude: undefined };
    await this.#record(node, group, { group, command: this.#command, bootId, hook: rest });
  }

  async setDone(node: Node, group: string): Promise<NodeError | undefined> {
    if (!this.#pendingOn(node).some((one) => one.group === group)) return undefined;
    return this.#record(node, group, undefined).then(
      () => undefined,
      (lost: NodeError) => lost,
    );
  }

  /** Those of these that have not been run since. */
  stillPending(node: Node, hooks: OwnedHook[]): OwnedHook[] {
    return hooks.filter(({ group }) => this.#pendingOn(node).some((one) => one.group === group));
  }

  /** Runs `after` hooks. Each gets its try, one that fails stays pending, and the first failure is returned. */
  async finish(node: Node, hooks: OwnedHook[], isChanged = true): Promise<NodeError | undefined> {
    let failure: NodeError | undefined;
    for (const owned of hooks.filter(({ hook }) => hook.after)) {
      const bootId = await readBootId(node, this.#connections).catch(() => '');
      const before = this.#pendingOn(node).find(({ group }) => group === owned.group)?.bootId;
      const error = await runHook(owned.hook, 'after', node, this.#connections, {
        PROVISION_NODE: node.name,
        PROVISION_BOOT_ID: bootId,
        PROVISION_REBOOTED: String(bootId !== '' && bootId !== before),
        PROVISION_CHANGED: String(isChanged),
      });
      const trouble = error ? leftPending(error, [owned]) : await this.setDone(node, owned.group);
      failure ??= trouble;
    }
    return failure;
  }

  /** Before the nodes' work begins, since it shows progress of its own. */
  connect(hooks: OwnedHook[]): Promise<void> {
    return connectFor(
      hooks.map(({ hook }) => hook),
      this.#connections,
    );
  }

  #pendingOn(node: Node): PendingHook[] {
    return remember(this.#pending, node, () => {
      const stored = storedOn(node, this.#connections);
      return typeof stored === 'string' ? [] : stored;
    });
  }

  async #record(node: Node, group: string, pending: PendingHook | undefined): Promise<void> {
    const old = this.#pendingOn(node).find((one) => one.group === group);
    const all = [...this.#pendingOn(node).filter((one) => one !== old), ...(pending ? [pending] : [])];
    if (pending) await markPending(node, pending, true);
    await savePending(this.#connections.sessionOf(node).shell, all);
    if (old && !pending) await markPending(node, old, false);
    this.#pending.set(node, all);
  }
}

function leftPending({ message, output, remedy }: NodeError, hooks: OwnedHook[]): NodeError {
  const labels = hooks.flatMap(({ hook: { after } }) => (after ? `"${after.label}"` : []));
  const pending = `The next run does ${labels.join(' and ')}, unless you delete ${PENDING_FILE} on the node.`;
  return new NodeError(message, {
    output,
    remedy: [remedy, labels.length > 0 && pending].filter(Boolean).join(' ') || undefined,
  });
}
