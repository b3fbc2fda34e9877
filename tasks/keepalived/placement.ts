// Where a VIP goes on a node, and whether it is free to go there.
import { familyOf, inCidr, type Node, type NodeContext, NodeError, unique, type Vip } from '../../lib/task-api.ts';
import { type Address, addresses, vrrp } from './facts.ts';
import { readiness } from './readiness.ts';

type Context = NodeContext<{ vips: Vip[] }>;

// kube-proxy lists the addresses of Services there, and announces none of them.
export const IPVS_INTERFACE = 'kube-ipvs0';

/** `own` are the node's addresses without VIPs; `inUse` is the interface that the VIP is configured for today. */
export function interfaceFor(vip: Vip, node: Node, own: Address[], inUse?: string): string | undefined {
  const given = vip.hosts.find((host) => host.node === node)?.interface;
  if (given !== undefined) return given;
  const ofNode = own.find(({ address }) => address === node.address)?.interface;
  const inSubnet = unique(
    own.filter(({ address, prefix }) => inCidr(vip.ip, `${address}/${prefix}`)).map((entry) => entry.interface),
  );
  // An interface whose address is late must not lose the VIP to one on another network.
  if (inSubnet.length === 0 && inUse && !own.some((entry) => entry.interface === inUse && !isLinkLocal(entry)))
    return inUse;
  if (inSubnet.length < 2) return inSubnet[0] ?? ofNode;
  const chosen = [inUse, ofNode].find((name) => name !== undefined && inSubnet.includes(name));
  if (chosen) return chosen;
  throw new NodeError(
    `the interface for ${vip.ip} is ambiguous: ${inSubnet.join(' and ')} are in its subnet, and none of them has the node's address`,
    { remedy: `Set "interface" for ${vip.ip} under vrrpIps, or for ${node.name} under its "hosts".` },
  );
}

/** Keepalived takes away only what it has added, so such an address would have two holders after a failover. */
export function refuseStaticVips(context: Context): void {
  const { node, allNodes, settings } = context;
  for (const vip of settings.vips.filter(({ hosts }) => hosts.some((host) => host.node === node))) {
    for (const other of allNodes) {
      const found = staticCopy(vip, other, context);
      if (!found) continue;
      throw new NodeError(
        `${vip.ip} is already an address of ${other.name}, which Keepalived did not put there: ${found.address}/${found.prefix} on ${found.interface}`,
        { remedy: `Take it off ${other.name} and out of its network configuration, or choose another VIP.` },
      );
    }
  }
}

function staticCopy({ ip }: Vip, node: Node, { factOf }: Context): Address | undefined {
  const copies = (factOf(node, addresses) ?? []).filter(
    (entry) => entry.address === ip && entry.interface !== IPVS_INTERFACE,
  );
  if (copies.length === 0) return undefined;
  const { running = false, isOurs = false, instances = [] } = factOf(node, vrrp) ?? {};
  const { answered = false, vips = {} } = factOf(node, readiness) ?? {};
  const live = vips[ip];
  // It has moved on between the two looks.
  if (live && !live.isHeld) return undefined;
  const isSingle = ({ prefix }: Address): boolean => prefix === (familyOf(ip) === 4 ? 32 : 128);
  // A killed Keepalived leaves its address behind, and one that cannot be asked may well hold it.
  const isListed = instances.some((instance) => instance.addresses.includes(ip));
  const mayHold = answered ? ['MASTER', 'DEAF'].includes(live?.state ?? '') : isOurs ? isListed : running;
  const ofKeepalived = mayHold ? (copies.find(isSingle) ?? (isOurs ? undefined : copies[0])) : undefined;
  return copies.find((copy) => copy !== ofKeepalived);
}

function isLinkLocal({ address }: Address): boolean {
  return address.startsWith('fe80:');
}
