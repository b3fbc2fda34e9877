import { remember, uniqueBy } from '../../collections.ts';
import type { Node } from '../../inventory/inventory.ts';
import { placeholderFor, type Secret } from '../../inventory/secrets.ts';
import type { PlaybookGroup } from '../../playbook/playbook.ts';
import type { Difference, Resource } from '../../resources/resource.ts';
import type { Connections } from '../cluster/connections.ts';
import { groupFromPlaybook, type RolloutGroup } from '../rollout/groups.ts';
import type { PlannedResource } from './observe.ts';
import { playbookOwner, withOneOwnerEach } from './ownership.ts';
import type { ActiveTask, RunRequest } from '../request.ts';
import type { ClusterContext, Fact, NodeContext, Validation } from '../task.ts';

/** Everything that tasks may go by. */
export interface Knowledge {
  /** By node, then by the fact's name. A node that could not be read has no entry. */
  facts: Map<Node, Map<string, unknown>>;
  /** A secret without an entry is rendered as its placeholder. */
  secrets: Map<Secret, string>;
}

export interface Claim {
  owner: string;
  resource: Resource;
  rank?: number;
}

/** What the tasks of this run want on one node. */
export interface DesiredState {
  /** Only these may prune. */
  owners: string[];
  /** By owner, for what it prunes. */
  ranks?: Map<string, number>;
  /** In a rollback: the run that it goes back to before. */
  rollbackOf?: string;
  /** In a rollback: the rollout groups that those runs obeyed. */
  groups?: PlaybookGroup[];
  /** In a rollback: adds to a difference what going back would lose. */
  review?: (item: PlannedResource, difference: Difference) => Difference;
  claims: Claim[];
  validations: (Validation & { owner: string })[];
  warnings: string[];
  notes: string[];
}

/** The facts to read from each node: the selected ones and their peers. */
export function factsNeeded({ inventory, hosts, playbook }: RunRequest, active: ActiveTask[]): Map<Node, Fact[]> {
  const needed = new Map(hosts.map((node): [Node, Fact[]] => [node, []]));
  // Whether a member may restart depends on the health of the others.
  for (const { members } of playbook.rollout
    .filter(({ keep }) => keep)
    .map((group) => groupFromPlaybook(group, inventory.nodes))) {
    if (members.some((node) => hosts.includes(node))) for (const node of members) remember(needed, node, () => []);
  }
  for (const { task, settings, nodes } of active) {
    const direct = task.rollout ? hosts : [...nodes];
    const peers = direct.flatMap((node) => task.peers?.(node, settings, inventory) ?? []);
    for (const node of new Set([...direct, ...peers])) {
      remember(needed, node, () => []).push(...(task.facts?.(node, settings, inventory) ?? []));
    }
  }
  return new Map([...needed].map(([node, facts]) => [node, uniqueBy(facts, ({ name }) => name)]));
}

export function secretsNeeded(active: ActiveTask[]): Secret[] {
  return active.flatMap(({ task, settings, nodes }) => (nodes.size > 0 ? (task.secrets?.(settings) ?? []) : []));
}

export function knowledgeOf({ sessions, secrets }: Connections): Knowledge {
  return { facts: new Map([...sessions].map(([node, { facts }]) => [node, facts])), secrets };
}

/** Returns the function that makes what one task sees of one node. */
export function contextFactory(
  request: RunRequest,
  knowledge: Knowledge,
): (node: Node, active: ActiveTask) => NodeContext<unknown> {
  const shared = sharedContext(request, knowledge);
  return (node, { task, settings }) => ({
    ...shared,
    settings,
    node,
    vars: {},
    fact<T>(fact: Fact<T>): T {
      if (!knowledge.facts.get(node)?.has(fact.name))
        throw new Error(`the task ${task.name} did not declare the fact ${fact.name}`);
      return shared.factOf(node, fact) as T;
    },
    secret: (secret) => knowledge.secrets.get(secret) ?? placeholderFor(secret),
  });
}

/** Returns the function that asks the tasks about one node. It throws a NodeError when one of them refuses. */
export function evaluator(
  request: RunRequest,
  active: ActiveTask[],
  knowledge: Knowledge,
): (node: Node) => DesiredState {
  const contextOf = contextFactory(request, knowledge);
  return (node) => {
    const ranks = new Map<string, number>();
    const wanted: DesiredState = { owners: [], ranks, claims: [], validations: [], warnings: [], notes: [] };
    const rankOf = (entry: ActiveTask): number => entry.ranks.get(node) ?? 0;
    for (const entry of active.filter(({ nodes }) => nodes.has(node)).toSorted((a, b) => rankOf(a) - rankOf(b))) {
      const { name, playbook } = entry.task;
      const owner = playbook === undefined ? name : playbookOwner(playbook);
      if (playbook === undefined) wanted.owners.push(owner);
      ranks.set(owner, rankOf(entry));
      if (node.retired) {
        entry.task.retire?.(contextOf(node, entry));
        continue;
      }
      const { resources, validations = [], warnings = [], notes = [] } = entry.task.describe(contextOf(node, entry));
      wanted.claims.push(
        ...resources.map((resource) => ({ owner, resource, rank: rankOf(entry) + (resource.stage ?? 0) })),
      );
      wanted.validations.push(...validations.map((validation) => ({ ...validation, owner })));
      wanted.warnings.push(...warnings);
      wanted.notes.push(...notes);
    }
    return { ...wanted, claims: withOneOwnerEach(wanted.claims) };
  };
}

export function rolloutGroups(
  request: RunRequest,
  active: ActiveTask[],
  knowledge: Knowledge,
  listed: PlaybookGroup[],
): RolloutGroup[] {
  const shared = sharedContext(request, knowledge);
  return [
    ...listed.map((group) => groupFromPlaybook(group, request.inventory.nodes, request.batch, request.shard)),
    ...active.flatMap(({ task, settings }) => task.rollout?.({ ...shared, settings }) ?? []),
  ];
}

function sharedContext(
  { inventory, hosts }: RunRequest,
  { facts }: Knowledge,
): Omit<ClusterContext<unknown>, 'settings'> {
  const { cluster, allNodes, nodes, vips } = inventory;
  const selected = new Set(hosts);
  return {
    cluster,
    allNodes,
    nodes,
    vips,
    factOf: <T>(node: Node, fact: Fact<T>) => facts.get(node)?.get(fact.name) as T | undefined,
    isSelected: (node) => selected.has(node),
  };
}
