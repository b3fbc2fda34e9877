import { type Node, type NodeContext, NodeError, unique, type Vip } from '../../lib/task-api.ts';
import { vrrp } from './facts.ts';
import { readiness } from './readiness.ts';
import { holds, hostsOf, liveInstance, namesOf } from './transition.ts';

type Context = NodeContext<{ vips: Vip[] }>;

/** A node stops first when it leaves a VIP, so another must be ready for the address by then. */
export function refuseLastToLeave(context: Context): void {
  const { node, settings, fact, factOf } = context;
  if (!fact(vrrp).isOurs || fact(vrrp).drained) return;
  for (const vip of settings.vips) {
    const hosts = hostsOf([vip]);
    if (hosts.includes(node) || !liveInstance(node, vip, context)) continue;
    const standbys = hosts.filter((host) => liveInstance(host, vip, context) && !factOf(host, vrrp)?.drained);
    const isReady = (host: Node): boolean => factOf(host, readiness)?.vips[vip.ip]?.verdict === 'ready';
    // Before the cluster exists, no control plane is ready and none holds the address.
    if (holds(node, vip, context) ? standbys.some(isReady) : standbys.length > 0) continue;
    throw new NodeError(`it would give up ${vip.ip}, and no other host is known to be ready for it`, {
      remedy: `First have ${namesOf(hosts)} stand by: see \`provision status\`, and resume it or apply while this node is still a host. Then select all of them.`,
    });
  }
}

/** A former host that still runs would hear no more adverts, and take the address. */
export function refuseToAbandonPeers(context: Context): void {
  const { node, settings, fact, allNodes, isSelected } = context;
  if (!fact(vrrp).isOurs) return;
  for (const vip of settings.vips) {
    const peers = liveInstance(node, vip, context)?.peers ?? [];
    const leftOut = allNodes.filter(
      (other) => peers.includes(other.address) && !hostsOf([vip]).includes(other) && !isSelected(other),
    );
    if (leftOut.length === 0) continue;
    throw new NodeError(`${namesOf(leftOut)} would no longer hear this node, and both would hold ${vip.ip}`, {
      remedy: `Add ${namesOf(leftOut)} to --hosts, so that it is stopped first.`,
    });
  }
}

export function membershipWarnings(context: Context): string[] {
  const { fact, allNodes, settings } = context;
  const { running, instances, isOurs } = fact(vrrp);
  const live = running ? instances : [];
  // Only what provision has installed can be stopped by it.
  const accountedFor = isOurs ? allNodes : hostsOf(settings.vips);
  const strangers = unique(live.flatMap(({ peers }) => peers)).filter(
    (peer) => !accountedFor.some(({ address }) => address === peer),
  );
  const dropped = isOurs
    ? []
    : live.flatMap(({ addresses }) => addresses).filter((address) => !settings.vips.some(({ ip }) => ip === address));
  return [
    ...strangers.map((peer) =>
      isOurs
        ? `the VRRP peer ${peer} is not in the inventory, and is dropped. If it still runs, it will take the VIPs too: list it with "state: absent" to have it stopped`
        : `the VRRP peer ${peer} hosts no VIP in the inventory, and is dropped. If it still runs, it will take the VIPs too: make it a host, or stop its Keepalived`,
    ),
    ...dropped.map(
      (ip) => `the live configuration also serves ${ip}, which vrrpIps does not list: that address will go`,
    ),
    ...unique(settings.vips.flatMap((vip) => absentAtJoining(vip, context))).map(
      ({ name }) =>
        `${name} cannot be told of the new VRRP peer. Apply to it as soon as it is back: until then both may hold a VIP`,
    ),
  ];
}

function absentAtJoining(vip: Vip, context: Context): Node[] {
  const peers = liveInstance(context.node, vip, context)?.peers ?? [];
  const others = hostsOf([vip]).filter((host) => host !== context.node);
  const isJoined = peers.length > 0 && others.some(({ address }) => !peers.includes(address));
  return isJoined ? others.filter((host) => peers.includes(host.address) && !context.factOf(host, vrrp)) : [];
}
