import { dirname, resolve } from 'node:path';
import { remember } from '../../collections.ts';
import type { Inventory, Node } from '../../inventory/inventory.ts';
import { ansibleFactsOf, FIRST_FACTS } from './ansible-facts.ts';
import type { SystemFacts } from './facts.ts';
import type { BuiltinVars } from './scope.ts';

const ROLES = ['control-plane', 'worker', 'balancer', 'etcd'] as const;
const lists = new WeakMap<Inventory, { nodes: readonly object[]; groups: object }>();

/** The variables that provision sets itself. */
export function builtinVarsOf(node: Node, inventory: Inventory, folder: string, facts: () => SystemFacts): BuiltinVars {
  const subject = { node, inventory, folder, facts };
  return {
    get(name) {
      const read = READERS.get(name);
      return read && (() => read(subject));
    },
    keys: () => READERS.keys(),
  };
}

interface Subject {
  node: Node;
  inventory: Inventory;
  folder: string;
  facts: () => SystemFacts;
}

const READERS = new Map<string, (subject: Subject) => unknown>([
  ['node', ({ node }) => describe(node)],
  ['inventory_hostname', ({ node }) => node.name],
  ['nodes', ({ inventory }) => listsOf(inventory).nodes],
  ['groups', ({ inventory }) => listsOf(inventory).groups],
  ['group_names', ({ node }) => [...node.roles, ...(node.groups ?? []).toSorted()]],
  ['cluster', ({ inventory }) => JSON.parse(JSON.stringify(inventory.cluster))],
  ['vips', ({ inventory: { vips = [] } }) => vips.map(({ ip, purpose }) => ({ ip, purpose }))],
  ['inventory_dir', ({ inventory, node }) => dirname(resolve(inventory.fileOf(node)))],
  ['playbook_dir', ({ folder }) => folder],
  ['facts', ({ facts }) => facts()],
  ['ansible_managed', () => 'Managed by provision'],
  ['ansible_host', ({ node }) => node.address],
  ['ansible_facts', ({ facts }) => ansibleFactsOf(facts())],
  ...Object.entries(FIRST_FACTS).map(
    ([name, read]) => [`ansible_${name}`, ({ facts }: Subject) => read(facts())] as const,
  ),
]);

// Frozen, and the same for all nodes, so that a template which reads only these is run once.
function listsOf(inventory: Inventory): { nodes: readonly object[]; groups: object } {
  return remember(lists, inventory, () => {
    const { nodes, groups } = inventory;
    const members: [string, Node[]][] = [
      ['all', nodes],
      ...ROLES.map((role): [string, Node[]] => [role, nodes.filter(({ roles }) => roles.includes(role))]),
      ...groups,
    ];
    return {
      nodes: Object.freeze(nodes.map(describe)),
      groups: Object.freeze(Object.fromEntries(members.map(([name, some]) => [name, some.map((one) => one.name)]))),
    };
  });
}

function describe({ name, address, roles, labels }: Node): object {
  return { name, address, roles, labels };
}
