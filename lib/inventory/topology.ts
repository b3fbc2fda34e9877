import { groupBy, unique } from '../collections.ts';
import type { Path } from '../document/shape.ts';
import { canonicalAddress, canonicalCidr, splitHostPort } from '../network.ts';
import type { Cluster, Node, SshSettings, Topology } from './inventory.ts';
import { reportRepeats } from './repeats.ts';
import type { CoreData } from './schema.ts';
import type { InventorySource as Source } from './source.ts';
import { readVips } from './vips.ts';

/** Fills in the defaults of the core sections, and reports what the schema cannot see. */
export function readTopology(source: Source): Topology {
  const shared = readSsh(source, source.data.ssh, ['ssh']);
  const allNodes = (source.data.nodes ?? []).flatMap((entry, index): Node => {
    const address = canonicalAddress(entry.address);
    const ssh = { host: address, ...shared, ...readSsh(source, entry.ssh, ['nodes', index, 'ssh']) };
    return {
      name: entry.name,
      address,
      roles: unique(entry.roles?.flat() ?? []),
      labels: entry.labels ?? {},
      retired: entry.state === 'absent',
      ssh,
      index,
    };
  });
  const nodes = allNodes.filter(({ retired }) => !retired);
  for (const key of ['name', 'address'] as const)
    reportRepeats(
      source,
      allNodes,
      (node) => node[key],
      ({ index }) => ['nodes', index, key],
    );
  warnAboutSharedLogins(source, allNodes);
  return { cluster: readCluster(source.data.cluster ?? {}), allNodes, nodes, vips: readVips(source, allNodes) };
}

// A top-level `ssh.host` would configure one machine as every node.
function warnAboutSharedLogins(source: Source, nodes: Node[]): void {
  for (const [first, second] of groupBy(nodes, ({ ssh }) => `${ssh.host} ${ssh.port ?? 22} ${ssh.jump}`).values()) {
    if (!second) continue;
    source.warn(
      ['nodes', second.index],
      `SSH reaches ${first.name} and ${second.name} at the same host and port`,
      'Give each node its own ssh.host or ssh.port.',
    );
  }
}

function readCluster(cluster: NonNullable<CoreData['cluster']>): Cluster {
  const ranges = (cidrs: string[] = []): string[] => cidrs.flatMap((range) => canonicalCidr(range));
  return {
    name: cluster.name,
    endpoint: cluster.endpoint === undefined ? undefined : splitHostPort(cluster.endpoint),
    ...(cluster.externalEndpoint && { externalEndpoint: splitHostPort(cluster.externalEndpoint) }),
    dnsDomain: cluster.dnsDomain?.toLowerCase().replace(/\.$/, '') ?? 'cluster.local',
    nodeCIDRs: ranges(cluster.nodeCIDRs),
    podCIDRs: ranges(cluster.podCIDRs),
    serviceCIDRs: ranges(cluster.serviceCIDRs),
  };
}

function readSsh(source: Source, ssh: CoreData['ssh'], path: Path): Partial<SshSettings> {
  const { identityFile, knownHosts, password, sudoPassword, ...plain } = ssh ?? {};
  return {
    ...plain,
    ...(identityFile && { identityFile: source.resolvePath(identityFile, [...path, 'identityFile']) }),
    ...(knownHosts && { knownHosts: source.resolvePath(knownHosts, [...path, 'knownHosts']) }),
    ...(password && { password: source.secret([...path, 'password'], password) }),
    ...(sudoPassword && { sudoPassword: source.secret([...path, 'sudoPassword'], sudoPassword) }),
  };
}
