import { dirname, resolve } from 'node:path';
import type { Inventory, Node } from '../../inventory/inventory.ts';
import type { SystemFacts } from './facts.ts';
import type { BuiltinVars } from './scope.ts';

/** The variables that provision sets itself. */
export function builtinVarsOf(
  node: Node,
  { file, nodes, cluster, vips = [] }: Inventory,
  folder: string,
  facts: () => SystemFacts,
): BuiltinVars {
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
    ['ansible_managed', () => 'Managed by provision'],
    ['ansible_host', () => node.address],
    ['ansible_facts', () => inAnsiblesWords(facts())],
    ...ANSIBLE_FACTS.map((name) => [`ansible_${name}`, () => inAnsiblesWords(facts())[name]] as const),
  ]);
}

const ANSIBLE_FACTS = [
  'hostname',
  'os_family',
  'distribution_major_version',
  'distribution_release',
  'architecture',
  'kernel',
  'memtotal_mb',
  'swaptotal_mb',
  'processor_vcpus',
  'pkg_mgr',
] as const;

function inAnsiblesWords({ os, ...facts }: SystemFacts): Record<(typeof ANSIBLE_FACTS)[number], unknown> {
  const families: Record<string, string> = { debian: 'Debian', redhat: 'RedHat', suse: 'Suse' };
  return {
    hostname: facts.hostname.split('.')[0],
    os_family: families[os.family] ?? os.family,
    distribution_major_version: os.version.split('.')[0],
    distribution_release: os.codename,
    architecture: facts.architecture,
    kernel: facts.kernel,
    memtotal_mb: facts.memory_mb,
    swaptotal_mb: facts.swap_mb,
    processor_vcpus: facts.cpus,
    pkg_mgr: facts.package_manager,
  };
}

function describe({ name, address, roles, labels }: Node): object {
  return { name, address, roles, labels };
}
