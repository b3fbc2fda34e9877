// What tasks see of the cluster.
import type { Node } from '../../inventory/inventory.ts';
import { placeholderFor, type Secret } from '../../inventory/secrets.ts';
import type { RunSettings } from '../request.ts';
import type { ClusterContext, Fact, NodeContext, Task } from '../task.ts';

/** A task that the inventory manages. */
export interface ActiveTask {
  task: Task;
  settings: unknown;
}

export interface Contexts {
  ofCluster(settings: unknown): ClusterContext<unknown>;
  ofNode(node: Node, settings?: unknown): NodeContext<unknown>;
}

/** A node that could not be read has no facts. A secret without a value is given as its placeholder. */
export function contextsOf(
  { inventory: { cluster, allNodes, nodes, vips }, hosts }: Pick<RunSettings, 'inventory' | 'hosts'>,
  { sessions, secrets }: { sessions: Map<Node, { facts: Map<string, unknown> }>; secrets: Map<Secret, string> },
): Contexts {
  const selected = new Set(hosts);
  const factOf = <T>(node: Node, fact: Fact<T>): T | undefined => sessions.get(node)?.facts.get(fact.name) as T;
  const shared = { cluster, allNodes, nodes, vips, factOf, isSelected: (node: Node) => selected.has(node) };
  return {
    ofCluster: (settings) => ({ ...shared, settings }),
    ofNode: (node, settings) => ({
      ...shared,
      settings,
      node,
      vars: {},
      fact<T>(fact: Fact<T>): T {
        if (!sessions.get(node)?.facts.has(fact.name))
          throw new Error(`the task did not declare the fact ${fact.name}`);
        return factOf(node, fact) as T;
      },
      secret: (secret) => secrets.get(secret) ?? placeholderFor(secret),
    }),
  };
}
