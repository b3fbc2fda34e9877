// What must pass between the nodes besides their ports.
import { familyOf, type Node } from '../../lib/task-api.ts';
import { type Link, pairUp } from './links.ts';
import { runsKubelet, type Survey } from './survey.ts';

const MAX_PACKET = 65_535;

/** A switch or a tunnel with a smaller MTU lets small packets through, and so goes unnoticed until a large answer hangs. */
export function fullSizeLinks({ machines }: Survey): Link[] {
  const nodes = [...machines].flatMap(([node, { own }]) => (own && node.roles.length > 0 ? node : []));
  const mtuOf = (node: Node): number => machines.get(node)?.own?.mtu ?? 0;
  return pairsWithin(nodes).map(({ from, to }) => {
    const size = Math.min(mtuOf(from), mtuOf(to), MAX_PACKET);
    const remedy =
      "Raise the MTU of the switches and tunnels between these nodes, or lower that of the nodes' interfaces.";
    const link = { check: `path for packets of ${size} bytes`, from, to, remedy };
    return { ...link, over: { protocol: 'echo', size }, baseline: { ...link, over: { protocol: 'echo' } } };
  });
}

export function ipipLinks({ machines }: Survey): Link[] {
  const remedy = 'Allow IP protocol 4 between the nodes, or have the network plugin use VXLAN.';
  const nodes = [...machines.keys()].filter(runsKubelet);
  return pairsWithin(nodes).map((pair) => ({ ...pair, check: 'IP in IP', over: { protocol: 'ipip' }, remedy }));
}

function pairsWithin(nodes: Node[]): Pick<Link, 'from' | 'to'>[] {
  return [4, 6].flatMap((family) => {
    const same = nodes.filter(({ address }) => familyOf(address) === family);
    return pairUp(same, same);
  });
}
