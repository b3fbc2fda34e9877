import { uniqueBy } from '../collections.ts';
import type { Path } from '../document/shape.ts';
import { canonicalAddress } from '../network.ts';
import { suggest } from '../suggest.ts';
import type { Node, Vip, VipHost } from './inventory.ts';
import { reportRepeats } from './repeats.ts';
import type { CoreData } from './schema.ts';
import type { InventorySource as Source } from './source.ts';

type Entry = Exclude<NonNullable<CoreData['vrrpIps']>[number], string>;

// A hand-over takes (256 - priority) / 256 of the advert interval.
const FIRST_PRIORITY = 250;

export function readVips(source: Source, allNodes: Node[]): Vip[] | undefined {
  const vips = source.data.vrrpIps?.flatMap((typed, index): Vip => {
    const entry = typeof typed === 'string' ? { ip: typed } : typed;
    const { purpose = 'technical', preempt = false, routerId, password, version, advertMilliseconds, unicast } = entry;
    const ip = canonicalAddress(entry.ip);
    const path = ['vrrpIps', index];
    const owner = allNodes.find(({ address }) => address === ip);
    if (owner)
      source.error(path, `${ip} is the address of ${owner.name}`, 'A virtual address must be one that no machine has.');
    return {
      ip,
      purpose,
      hosts: readHosts(source, entry, path, allNodes),
      preempt,
      routerId,
      password: password === undefined ? undefined : source.secret([...path, 'password'], password),
      version,
      advertMilliseconds,
      unicast,
      ...(entry.raw && { raw: entry.raw }),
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

function readHosts(source: Source, entry: Entry, path: Path, allNodes: Node[]): VipHost[] {
  const named = entry.hosts?.flatMap((typed, position) => {
    const host = typeof typed === 'string' ? { name: typed } : typed;
    return findNode(source, allNodes, host.name, [...path, 'hosts', position]).map((node) => ({ ...host, node }));
  });
  const candidates: (Partial<VipHost> & { node: Node })[] =
    named ?? allNodes.filter(({ roles }) => roles.includes('balancer')).map((node) => ({ node }));
  let previous = (entry.priority ?? FIRST_PRIORITY) + 1;
  const hosts = uniqueBy(candidates, ({ node }) => node.name)
    .filter(({ node }) => !node.retired)
    .map((host): VipHost => {
      previous = host.priority ?? Math.max(1, previous - 1);
      return { node: host.node, priority: previous, interface: host.interface ?? entry.interface };
    });
  if (hosts.length === 0 && named?.length === entry.hosts?.length) {
    source.error(
      path,
      `no node in service can hold ${entry.ip}`,
      'Give a node the balancer role, or list nodes under "hosts".',
      [['nodes']],
    );
  }
  return hosts;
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
