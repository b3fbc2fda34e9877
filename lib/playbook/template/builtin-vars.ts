import { dirname, resolve } from 'node:path';
import type { Inventory, Node } from '../../inventory/inventory.ts';
import { ansibleFactsOf, FIRST_FACTS } from './ansible-facts.ts';
import type { SystemFacts } from './facts.ts';
import type { BuiltinVars } from './scope.ts';

/** The variables that provision sets itself. */
export function builtinVarsOf(
  node: Node,
  { fileOf, nodes, groups, cluster, vips = [] }: Inventory,
  folder: string,
  facts: () => SystemFacts,
): BuiltinVars {
  const namesOf = (some: Node[]): string[] => some.map(({ name }) => name);
  const withRole = (role: Node['roles'][number]): [string, string[]] => [
    role,
    namesOf(nodes.filter(({ roles }) => roles.includes(role))),
  ];
  const named = (): [string, string[]][] => [...groups].map(([name, members]) => [name, namesOf(members)]);
  return new Map<string, () => unknown>([
    ['node', () => describe(node)],
    ['inventory_hostname', () => node.name],
    ['nodes', () => nodes.map(describe)],
    ['groups', () => ({ all: namesOf(nodes), ...Object.fromEntries([...ROLES.map(withRole), ...named()]) })],
    ['group_names', () => [...node.roles, ...(node.groups ?? []).toSorted()]],
    ['cluster', () => JSON.parse(JSON.stringify(cluster))],
    ['vips', () => vips.map(({ ip, purpose }) => ({ ip, purpose }))],
    ['inventory_dir', () => dirname(resolve(fileOf(node)))],
    ['playbook_dir', () => folder],
    ['facts', facts],
    ['ansible_managed', () => 'Managed by provision'],
    ['ansible_host', () => node.address],
    ['ansible_facts', () => ansibleFactsOf(facts())],
    ...Object.entries(FIRST_FACTS).map(([name, read]) => [`ansible_${name}`, () => read(facts())] as const),
  ]);
}

const ROLES = ['control-plane', 'worker', 'balancer', 'etcd'] as const;

function describe({ name, address, roles, labels }: Node): object {
  return { name, address, roles, labels };
}
