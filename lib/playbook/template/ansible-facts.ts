// The facts of a node under Ansible's names.
import { isIPv4, isIPv6 } from 'node:net';
import { anything, mapOf } from '../../document/fields.ts';
import { defineFact } from '../../engine/task.ts';
import { probe } from '../../remote/probe.ts';
import type { SystemFacts } from './facts.ts';
import { assumedOutput } from './node-facts/assumed.ts';
import { distributionName } from './node-facts/distribution.ts';
import { factsScript, parseFacts } from './node-facts/index.ts';

const FAMILIES: Record<string, string> = { debian: 'Debian', redhat: 'RedHat', suse: 'Suse' };

type Readers = Record<string, (facts: SystemFacts) => unknown>;

/** As `ansible_NAME`, these outrank a variable of that name. */
export const FIRST_FACTS: Readers = {
  hostname: ({ hostname }) => hostname.split('.')[0],
  os_family: ({ os }) => FAMILIES[os.family] ?? os.family,
  distribution_major_version: ({ os }) => os.version.split('.')[0],
  distribution_release: ({ os }) => os.codename,
  architecture: (facts) => facts.architecture,
  kernel: (facts) => facts.kernel,
  memtotal_mb: (facts) => facts.memory_mb,
  swaptotal_mb: (facts) => facts.swap_mb,
  processor_vcpus: (facts) => facts.cpus,
  pkg_mgr: (facts) => facts.package_manager,
};

/** These give way to a variable, which a released playbook may have set in their place. */
const FURTHER_FACTS: Readers = {
  distribution: ({ os: { id } }) => distributionName(id),
  distribution_version: ({ os }) => os.version,
  nodename: (facts) => facts.hostname,
  machine: (facts) => facts.architecture,
  processor_nproc: (facts) => facts.cpus,
  all_ipv4_addresses: ({ addresses }) => addresses.filter(isIPv4),
  all_ipv6_addresses: ({ addresses }) => addresses.filter(isIPv6),
  // Every step needs these two of a node.
  system: () => 'Linux',
  service_mgr: () => 'systemd',
};

/** What Ansible knows of a node beyond `facts`, under its names. */
export const furtherFacts = defineFact({
  name: 'ansible',
  schema: mapOf(anything('typed')),
  probe: probe(factsScript(), parseFacts),
  assume: ({ name, address }) => parseFacts(assumedOutput(name, address)),
});

export function ansibleFactsOf(facts: SystemFacts, further: Record<string, unknown> = {}): Record<string, unknown> {
  const first = Object.entries({ ...FIRST_FACTS, ...FURTHER_FACTS }).map(([name, read]) => [name, read(facts)]);
  const userspace = facts.architecture === 'x86_64' && { userspace_architecture: 'x86_64' };
  return { ...Object.fromEntries(first), ...userspace, ...further };
}
