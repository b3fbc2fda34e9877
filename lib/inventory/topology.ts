import { groupBy, unique } from '../collections.ts';
import type { SourceDocument } from '../document/document.ts';
import type { Path } from '../document/shape.ts';
import { canonicalAddress, canonicalCidr, splitHostPort } from '../network.ts';
import { resolveUserPath } from '../paths.ts';
import { suggest } from '../suggest.ts';
import type { Cluster, Node, SshSettings, Topology, Vip } from './inventory.ts';
import type { CoreData } from './schema.ts';
import { secretAt } from './secrets.ts';

type Source = SourceDocument<CoreData>;

/** Fills in the defaults of the core sections, and reports what the schema cannot see. */
export function readTopology(source: Source, folder: string): Topology {
  const shared = readSsh(source, source.data.ssh, ['ssh'], folder);
  const allNodes = (source.data.nodes ?? []).flatMap((entry, index): Node => {
    const address = canonicalAddress(entry.address);
    const ssh = { host: address, ...shared, ...readSsh(source, entry.ssh, ['nodes', index, 'ssh'], folder) };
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
  reportRepeats(
    source,
    allNodes,
    ({ name }) => name,
    ({ index }) => ['nodes', index, 'name'],
  );
  reportRepeats(
    source,
    allNodes,
    ({ address }) => address,
    ({ index }) => ['nodes', index, 'address'],
  );
  return { cluster: readCluster(source.data.cluster ?? {}), allNodes, nodes, vips: readVips(source, allNodes) };
}

function readCluster(cluster: NonNullable<CoreData['cluster']>): Cluster {
  const ranges = (cidrs: string[] = []): string[] => cidrs.flatMap((range) => canonicalCidr(range));
  return {
    name: cluster.name,
    endpoint: cluster.endpoint === undefined ? undefined : splitHostPort(cluster.endpoint),
    dnsDomain: cluster.dnsDomain?.toLowerCase().replace(/\.$/, '') ?? 'cluster.local',
    nodeCIDRs: ranges(cluster.nodeCIDRs),
    podCIDRs: ranges(cluster.podCIDRs),
    serviceCIDRs: ranges(cluster.serviceCIDRs),
  };
}

function readSsh(source: Source, ssh: CoreData['ssh'], path: Path, folder: string): Partial<SshSettings> {
  const { identityFile, knownHosts, password, sudoPassword, ...plain } = ssh ?? {};
  return {
    ...plain,
    ...(identityFile && { identityFile: resolveUserPath(identityFile, folder) }),
    ...(knownHosts && { knownHosts: resolveUserPath(knownHosts, folder) }),
    ...(password && { password: secretAt(source, [...path, 'password'], password, folder) }),
    ...(sudoPassword && { sudoPassword: secretAt(source, [...path, 'sudoPassword'], sudoPassword, folder) }),
  };
}

function readVips(source: Source, allNodes: Node[]): Vip[] | undefined {
  const vips = source.data.vrrpIps?.flatMap((entry, index): Vip => {
    const given = typeof entry === 'string' ? { ip: entry } : entry;
    const ip = canonicalAddress(given.ip);
    const path = ['vrrpIps', index];
    const owner = allNodes.find(({ address }) => address === ip);
    if (owner)
      source.error(path, `${ip} is the address of ${owner.name}`, 'A virtual address must be one that no machine has.');

    const named = given.hosts?.flatMap((name, position) =>
      findNode(source, allNodes, name, [...path, 'hosts', position]),
    );
    const hosts = unique(named ?? allNodes.filter(({ roles }) => roles.includes('balancer'))).filter(
      ({ retired }) => !retired,
    );
    if (hosts.length === 0 && named?.length === given.hosts?.length) {
      source.error(
        path,
        `no node in service can hold ${ip}`,
        'Give a node the balancer role, or list nodes under "hosts".',
        [['nodes']],
      );
    }
    return {
      ip,
      purpose: given.purpose ?? 'technical',
      hosts,
      interface: given.interface,
      routerId: given.routerId,
      index,
    };
  });
  reportRepeats(
    source,
    vips ?? [],
    ({ ip }) => ip,
    ({ index }) => ['vrrpIps', index],
  );
  return vips;
}

function findNode(source: Source, allNodes: Node[], name: string, path: Path): Node[] {
  const node = allNodes.find((candidate) => candidate.name === name);
  if (node) return [node];
  // A node that is invalid in another way was dropped, but its name is still known.
  const { nodes } = source.typed as { nodes?: unknown };
  const names = Array.isArray(nodes)
    ? nodes.map((entry) => entry?.name).filter((typed) => typeof typed === 'string')
    : [];
  if (!names.includes(name)) source.error(path, `expected the name of a node, found "${name}"`, suggest(name, names));
  return [];
}

function reportRepeats<T>(source: Source, items: T[], valueOf: (item: T) => string, pathOf: (item: T) => Path): void {
  for (const [value, [first, ...repeats]] of groupBy(items, valueOf)) {
    for (const repeat of repeats) {
      source.error(
        pathOf(repeat),
        `"${value}" is used twice`,
        `Each must be unique; the first is at ${source.placeOf(pathOf(first))}.`,
      );
    }
  }
}
