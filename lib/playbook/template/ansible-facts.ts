// The facts of a node under Ansible's names.
import { isIPv4, isIPv6 } from 'node:net';
import { anything, mapOf } from '../../document/fields.ts';
import { defineFact } from '../../engine/task.ts';
import { known } from '../../remote/probe.ts';
import { fail } from './error.ts';
import type { SystemFacts } from './facts.ts';

const FAMILIES: Record<string, string> = { debian: 'Debian', redhat: 'RedHat', suse: 'Suse' };
/** By the ID in /etc/os-release, where Ansible's name is not just that with a capital. */
const DISTRIBUTIONS: Record<string, string> = {
  almalinux: 'AlmaLinux',
  amzn: 'Amazon',
  arch: 'Archlinux',
  centos: 'CentOS',
  ol: 'OracleLinux',
  'opensuse-leap': 'openSUSE Leap',
  'opensuse-microos': 'openSUSE MicroOS',
  'opensuse-tumbleweed': 'openSUSE Tumbleweed',
  raspbian: 'Debian',
  rhel: 'RedHat',
  sles: 'SLES',
};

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
export const FURTHER_FACTS: Readers = {
  distribution: ({ os: { id } }) => DISTRIBUTIONS[id] ?? id.charAt(0).toUpperCase() + id.slice(1),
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

const NOT_GATHERED = new Set(
  `apparmor cmdline date_time default_ipv4 default_ipv6 devices distribution_file_variety dns domain env fips fqdn
  interfaces kernel_version lsb machine_id memfree_mb memory_mb mounts processor processor_cores processor_count
  product_name product_uuid python python_version selinux swapfree_mb system_vendor uptime_seconds user_dir user_id
  userspace_bits virtualization_role virtualization_type`.split(/\s+/),
);

/** What Ansible knows of a node beyond `facts`, under its names. */
export const furtherFacts = defineFact({
  name: 'ansible',
  schema: mapOf(anything('typed')),
  probe: known({}),
  assume: () => ({}),
});

export function ansibleFactsOf(facts: SystemFacts, further: Record<string, unknown> = {}): Record<string, unknown> {
  const first = Object.entries({ ...FIRST_FACTS, ...FURTHER_FACTS }).map(([name, read]) => [name, read(facts)]);
  return { ...Object.fromEntries(first), ...further };
}

/** Ansible has these on every node, so `default` and `is defined` would silently take another way than there. */
export function refuseIfNotGathered(name: unknown): void {
  if (typeof name === 'string' && NOT_GATHERED.has(name))
    fail(
      `provision does not gather Ansible's fact "${name}"`,
      `\`provision facts\` shows what \`facts\` holds. Or set the variable ansible_${name} yourself.`,
    );
}
