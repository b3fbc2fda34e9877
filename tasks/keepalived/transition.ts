import { type ClusterContext, isPlaceholder, type Node, NodeError, unique, type Vip } from '../../lib/task-api.ts';
import { addresses, instanceIn, vrrp } from './facts.ts';
import type { LiveInstance } from './live-config.ts';
import type { Parameters } from './parameters.ts';

type Context = ClusterContext<unknown>;

/** How one VIP gets from what runs to what is wanted, with never two holders. */
interface Transition {
  /** Hosts that would not hear the holder for a while. They must not take the address until all agree. */
  heldBack: Node[];
  /** The host that serves meanwhile, when its instance is replaced and so drops the address for a moment. */
  bridged: Node | undefined;
}

export function peersOf(node: Node, vip: Vip, { unicast }: Parameters): string[] {
  const others = unicast ? hostsOf([vip]).filter((host) => host !== node) : [];
  return others.map(({ address }) => address).toSorted();
}

export function hostsOf(vips: Vip[]): Node[] {
  return unique(vips.flatMap(({ hosts }) => hosts.map(({ node }) => node)));
}

/** Whether the node is one of several hosts of the VIP. */
export function shares(node: Node, { hosts }: Vip): boolean {
  return hosts.length > 1 && hosts.some((host) => host.node === node);
}

/** As `--hosts` takes them. */
export function namesOf(nodes: Node[]): string {
  return nodes.map(({ name }) => name).join(',');
}

export function holds(node: Node, { ip }: Vip, { factOf }: Context): boolean {
  return factOf(node, addresses)?.some(({ address }) => address === ip) ?? false;
}

export function liveInstance(node: Node, { ip }: Vip, { factOf }: Context): LiveInstance | undefined {
  const state = factOf(node, vrrp);
  return state?.running ? instanceIn(state, ip) : undefined;
}

/** Nodes change in this order: those that give up a VIP for good, then standbys, then holders. */
export function rolloutOrder(context: Context): Node[] {
  const { vips = [] } = context;
  const leaves = (node: Node): boolean =>
    vips.some((vip) => !hostsOf([vip]).includes(node) && liveInstance(node, vip, context));
  const weightOf = (node: Node): number => (leaves(node) ? -1 : vips.filter((vip) => holds(node, vip, context)).length);
  return hostsOf(vips).toSorted((a, b) => weightOf(a) - weightOf(b) || b.index - a.index);
}

/** Throws when the run cannot reach a host that must change with the others. */
export function planTransition(vip: Vip, wanted: Parameters, context: Context): Transition {
  const hosts = rolloutOrder(context).filter((node) => hostsOf([vip]).includes(node));
  const instanceOf = (node: Node): LiveInstance | undefined => liveInstance(node, vip, context);
  const active = hosts.filter(
    (node) => instanceOf(node) ?? (context.factOf(node, vrrp)?.running && holds(node, vip, context)),
  );
  const outdated = active.filter((node) => !agrees(instanceOf(node), wanted, peersOf(node, vip, wanted).length > 0));
  const ignorersOf = (node: Node): Node[] =>
    active.filter(
      (other) => other !== node && instanceOf(other)?.peers.length && !instanceOf(other)?.peers.includes(node.address),
    );
  const unheard = hosts.filter((node) => ignorersOf(node).length > 0);

  const mustChange = [...outdated, ...unheard.filter(context.isSelected).flatMap(ignorersOf)];
  const leftOut = namesOf(unique(mustChange).filter((node) => !context.isSelected(node)));
  if (leftOut) {
    throw new NodeError(`${leftOut} would disagree with this node about ${vip.ip}, and both would hold it`, {
      remedy: `Add ${leftOut} to --hosts.`,
    });
  }
  const unknown = namesOf(hosts.filter((node) => context.factOf(node, vrrp) === undefined));
  if (unknown && outdated.length > 0) {
    throw new NodeError(`the VRRP settings of ${vip.ip} change, and ${unknown} would come back with the old ones`, {
      remedy: `Bring ${unknown} back first, or retire it with "state: absent".`,
    });
  }

  const eligible = active.filter((node) => !context.factOf(node, vrrp)?.drained);
  const keeper =
    (outdated.length > 0 ? undefined : eligible.findLast((node) => holds(node, vip, context))) ?? eligible.at(-1);
  if (!keeper) return { heldBack: [], bridged: undefined };
  const isReplaced = outdated.includes(keeper) || !context.factOf(keeper, vrrp)?.isOurs;
  return {
    heldBack: (outdated.length > 0 ? hosts : unheard).filter((node) => node !== keeper),
    bridged: isReplaced ? keeper : undefined,
  };
}

function agrees(live: LiveInstance | undefined, wanted: Parameters, isUnicast: boolean): boolean {
  return (
    live !== undefined &&
    !live.isExotic &&
    live.routerId === wanted.routerId &&
    live.version === wanted.version &&
    (live.password === wanted.password || isPlaceholder(wanted.password ?? '')) &&
    live.peers.length > 0 === isUnicast &&
    // Version 3 learns the holder's interval; version 2 drops adverts with another one.
    (wanted.version === 3 || live.advertMilliseconds === wanted.advertMilliseconds)
  );
}
