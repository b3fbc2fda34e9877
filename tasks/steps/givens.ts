import { dirname, resolve } from 'node:path';
import type { Inventory, Node } from '../../lib/task-api.ts';
import type { SystemFacts } from './facts.ts';
import type { Givens } from './scope.ts';

/** The variables that provision sets itself. */
export function givensOf(
  node: Node,
  { file, nodes, cluster, vips = [] }: Inventory,
  folder: string,
  facts: () => SystemFacts,
): Givens {
  const withRole = (role: string): string[] =>
    nodes.filter(({ roles }) => roles.some((own) => own === role)).map(({ name }) => name);
  const roles = ['control-plane', 'worker', 'balancer', 'etcd'];
  return new Map<string, () => unknown>([
    ['node', () => describe(node)],
    ['inventory_hostname', () => node.name],
    ['nodes', () => nodes.map(describe)],
    [
      'groups',
      () => ({
        all: nodes.map(({ name }) => name),
        ...Object.fromEntries(roles.map((role) => [role, withRole(role)])),
      }),
    ],
    ['group_names', () => node.roles],
    ['cluster', () => JSON.parse(JSON.stringify(cluster))],
    ['vips', () => vips.map(({ ip, purpose }) => ({ ip, purpose }))],
    ['inventory_dir', () => dirname(resolve(file))],
    ['playbook_dir', () => folder],
    ['facts', facts],
  ]);
}

function describe({ name, address, roles, labels }: Node): object {
  return { name, address, roles, labels };
}
