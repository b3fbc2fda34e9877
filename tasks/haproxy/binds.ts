import { familyOf, type Node, type NodeContext, type Topology } from '../../lib/task-api.ts';
import type { Balancer, Bind, Stats } from './model.ts';

export const ANY_IPV4 = '0.0.0.0';
export const ANY_IPV6 = '::';

/** A balancer that also runs Kubernetes, whose own servers need the node's address. */
export function isCombined({ roles }: Node): boolean {
  return roles.includes('control-plane') || roles.includes('worker');
}

export function vipsOf(node: Node, { vips = [] }: Topology): string[] {
  return vips.filter(({ hosts }) => hosts.some((host) => host.node === node)).map(({ ip }) => ip);
}

export function frontendAddresses(node: Node, topology: Topology): string[] {
  if (!isCombined(node)) return wildcards(node, topology);
  const own = vipsOf(node, topology).toSorted();
  return own.length > 0 ? own : [node.address];
}

/** Those that no router has taken for this port. Beside a wildcard, the kernel prefers the router's own address. */
export function ownAddresses(port: number, context: NodeContext<Balancer>): string[] {
  const taken = (context.settings.routing?.binds(context.node) ?? []).filter((bind) => bind.port === port);
  return frontendAddresses(context.node, context).filter((address) => !taken.some((bind) => bind.address === address));
}

export function statsAddresses(node: Node, { listen }: Stats, topology: Topology): string[] {
  return { loopback: ['127.0.0.1'], node: [node.address], all: wildcards(node, topology) }[listen];
}

export function statsBinds(node: Node, stats: Stats | undefined, topology: Topology): Bind[] {
  return stats ? bindsOn(statsAddresses(node, stats, topology), stats.port) : [];
}

export function bindsOn(addresses: string[], port: number): Bind[] {
  return addresses.map((address) => ({ address, port }));
}

export function bindsOf(node: Node, { frontends, stats, routing }: Balancer, topology: Topology): Bind[] {
  return [
    ...frontends.flatMap(({ port }) => bindsOn(frontendAddresses(node, topology), port)),
    ...statsBinds(node, stats, topology),
    ...(routing ? [...routing.binds(node), ...routing.metricsBinds(node)] : []),
  ];
}

/** Whether the kernel refuses `bind` while `taken` is listening. `*` is a wildcard of both families. */
export function collide(bind: Bind, taken: Bind): boolean {
  if (bind.port !== taken.port) return false;
  if (taken.address === '*') return true;
  const isWildcard = [bind, taken].some(({ address }) => address === ANY_IPV4 || address === ANY_IPV6);
  return familyOf(bind.address) === familyOf(taken.address) && (isWildcard || bind.address === taken.address);
}

// IPv6 only where the inventory uses it: binding it fails on a node that has it switched off.
function wildcards(node: Node, { vips = [] }: Topology): string[] {
  const hasIpv6 = [node.address, ...vips.map(({ ip }) => ip)].some((address) => familyOf(address) === 6);
  return hasIpv6 ? [ANY_IPV4, ANY_IPV6] : [ANY_IPV4];
}
