import type { Node, Vip } from '../../lib/task-api.ts';
import type { Standing } from './facts.ts';

export interface Holding {
  holders: string[];
  /** Set unless there is exactly one holder, or a good reason for none. */
  fault?: { message: string; remedy: string };
}

/** Why a host cannot take a VIP right now. */
export function obstacleOf({ running, drained, heldBack, passesCheck }: Standing, ip: string): string | undefined {
  if (!running) return 'Keepalived is not running';
  if (drained) return 'it is drained';
  if (heldBack.includes(ip)) return 'it is held back by a change that did not finish';
  return passesCheck ? undefined : 'its health check fails';
}

/** `standings` has no entry for a host that could not be asked. `balancers` are the nodes that run HAProxy. */
export function judgeHolding({ ip, hosts }: Vip, standings: Map<string, Standing>, balancers: Node[]): Holding {
  const known = hosts.flatMap(({ node }) => {
    const standing = standings.get(node.name);
    return standing ? [{ node, standing, obstacle: obstacleOf(standing, ip) }] : [];
  });
  const holders = [...standings].filter(([, { addresses }]) => addresses.includes(ip)).map(([name]) => name);
  const complaint = known.find(({ standing }) => standing.complaint)?.standing.complaint;
  const logged = complaint ? `; Keepalived logs "${complaint}"` : '';
  if (holders.length > 1) {
    const stray = known.find(({ node, standing }) => holders.includes(node.name) && !standing.running);
    const remedy = stray
      ? `Keepalived does not run on ${stray.node.name}, so something else put the address there: remove it.`
      : complaint
        ? "They reject each other's adverts: run `provision apply` on all of them."
        : 'They do not hear each other: most likely a firewall drops VRRP (IP protocol 112) between them.';
    return { holders, fault: { message: `${holders.toSorted().join(' and ')} hold ${ip} at once${logged}`, remedy } };
  }
  // A host that cannot be asked may be the holder; and an API server need not be up before the cluster exists.
  const awaitsCluster = known.every(
    ({ node, standing }) => standing.running && !standing.passesCheck && !balancers.includes(node),
  );
  if (holders.length === 1 || known.length < hosts.length || awaitsCluster) return { holders };
  if (known.some(({ obstacle }) => obstacle === undefined)) {
    const remedy = `Most likely another machine on the network uses the same router id: set routerId for ${ip}. If something deleted the address, restart Keepalived.`;
    return { holders, fault: { message: `nobody holds ${ip}, although its hosts are ready${logged}`, remedy } };
  }
  const reasons = known.map(({ node, obstacle }) => `${node.name}: ${obstacle}`).join('; ');
  return {
    holders,
    fault: {
      message: `nobody can hold ${ip} (${reasons})`,
      remedy: 'Run `provision apply` for all tasks, or `provision traffic resume NODE` for a drained one.',
    },
  };
}
