// What the hooks and windows of rollout groups add to a plan.
import { NodeError } from '../../errors.ts';
import type { Node } from '../../inventory/inventory.ts';
import { evaluateSelector } from '../../inventory/select.ts';
import type { Connections } from '../cluster/connections.ts';
import type { NodePlan } from '../model.ts';
import type { RunSettings } from '../request.ts';
import { hooksOf, leftOn } from '../rollout/group-hooks.ts';
import type { OwnedHook, RolloutGroup } from '../rollout/groups.ts';
import { closedWindow, conditionsOf } from '../rollout/pacing.ts';

export function pendingHooksOf(
  plans: NodePlan[],
  groups: RolloutGroup[],
  connections: Connections,
): Map<Node, OwnedHook[]> {
  const pending = new Map<Node, OwnedHook[]>();
  for (const { node, desired } of plans) {
    const { due, warnings } = leftOn(node, groups, connections);
    desired.warnings.push(...warnings);
    if (due.length > 0) pending.set(node, due);
  }
  return pending;
}

/** It renders the groups' commands too, so that a mistake in one comes up before anything changes. */
export function warnOfWindows(plans: NodePlan[], groups: RolloutGroup[], settings: RunSettings): void {
  for (const { node, desired } of plans.filter(isDisturbed)) {
    hooksOf(node, [], groups);
    const closed = conditionsOf([node], groups).flatMap((wait) => closedWindow(wait, settings) ?? []);
    desired.warnings.push(...closed.map(({ message }) => message));
  }
}

/** A rollback disturbs a node as its run did, so it needs the same hooks. */
export function refuseWithoutHooks(
  plans: NodePlan[],
  groups: RolloutGroup[],
  { inventory }: RunSettings,
  connections: Connections,
): void {
  for (const { node, desired } of plans.filter(isDisturbed)) {
    const lacking = desired.rollback?.groups.find(
      ({ name, hosts, before, after }) =>
        (before ?? after) !== undefined &&
        !groups.some((group) => group.name === name && group.hookOf) &&
        evaluateSelector(hosts, inventory.nodes).nodes.includes(node),
    );
    if (!lacking || connections.failures.has(node)) continue;
    const remedy = 'Name the playbook of that run with --playbook, and repeat its --var. With --force, no hook runs.';
    connections.fail(
      node,
      new NodeError(`it was changed under the hooks of "${lacking.name}", which this rollback lacks`, { remedy }),
    );
  }
}

function isDisturbed({ changesets }: NodePlan): boolean {
  return changesets.some(({ disruptive }) => disruptive);
}
