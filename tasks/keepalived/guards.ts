import { type ClusterContext, groupBy, type RolloutGroup, type Vip } from '../../lib/task-api.ts';
import { couldHold, standsBy, survey } from './survey.ts';
import { hostsOf } from './transition.ts';

/** For each set of hosts, a group that keeps one of them able to hold their VIPs. */
export function lastHostGuards({ settings, factOf }: ClusterContext<{ vips: Vip[] }>): RolloutGroup[] {
  // VIPs that not the same hosts are ready for, as a new one is, must not hide each other's last host.
  const keyOf = (vip: Vip): string =>
    hostsOf([vip])
      .map((node) => `${node.name} ${factOf(node, survey)?.vips[vip.ip]?.verdict === 'ready'}`)
      .toSorted()
      .join();
  return [...groupBy(settings.vips, keyOf).values()].map((vips) => {
    const ips = vips.map(({ ip }) => ip);
    return {
      name: `hosts of ${ips.join(', ')}`,
      members: hostsOf(vips),
      width: 1,
      // The next host may go only when this one could take over again.
      gates: () => [{ label: 'that it could take over its VIPs', script: standsBy(1) }],
      minimum: { keep: 'one', servingScript: () => couldHold(ips), units: ['keepalived'] },
    };
  });
}
