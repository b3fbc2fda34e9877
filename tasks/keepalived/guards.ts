import { type ClusterContext, groupBy, type RolloutGroup, unique, type Vip } from '../../lib/task-api.ts';
import { couldHold, readiness, standsBy } from './readiness.ts';
import { hostsOf, liveInstance } from './transition.ts';

/** For each set of hosts, a group that keeps one of them able to hold their VIPs. */
export function lastHostGuards(context: ClusterContext<{ vips: Vip[] }>): RolloutGroup[] {
  const { settings, factOf, allNodes } = context;
  // VIPs that not the same hosts are ready for, as a new one is, must not hide each other's last host.
  const keyOf = (vip: Vip): string =>
    hostsOf([vip])
      .map((node) => `${node.name} ${factOf(node, readiness)?.vips[vip.ip]?.verdict === 'ready'}`)
      .toSorted()
      .join();
  return [...groupBy(settings.vips, keyOf).values()].map((vips) => {
    const ips = vips.map(({ ip }) => ip);
    return {
      name: `hosts of ${ips.join(', ')}`,
      // A node that is about to leave counts until it has.
      members: unique([
        ...hostsOf(vips),
        ...allNodes.filter((node) => vips.some((vip) => liveInstance(node, vip, context))),
      ]),
      width: 1,
      // The next host may go only when this one could take over again.
      gates: () => [{ label: 'that it could take over its VIPs', script: standsBy(1) }],
      minimum: { keep: 'one', servingScript: () => couldHold(ips), units: ['keepalived'] },
    };
  });
}
