import { type ClusterCheck, type ClusterContext, defineTask, type RolloutGroup } from '../../lib/task-api.ts';
import { type Balancer, haproxy, hostSecurity } from '../haproxy/index.ts';
import { addresses, type Standing, standing, vrrp } from './facts.ts';
import { lastHostGuards } from './guards.ts';
import { judgeHolding } from './holders.ts';
import { refuseLastToLeave } from './membership.ts';
import { checkVips } from './parameters.ts';
import { describeKeepalived, restoreKeepalived, type VrrpSettings } from './resources.ts';
import { survey } from './survey.ts';
import { hostsOf, turnOrder } from './transition.ts';

// What `traffic` and `status` may use.
export { type Standing, standing } from './facts.ts';
export { judgeHolding, obstacleOf } from './holders.ts';
export { DRAINED_FILE, WATCH_UNIT } from './paths.ts';
export { awaitAddresses } from './ordering.ts';
export { drainedFile } from './resources.ts';
export { withSurvey } from './survey.ts';
export { hostsOf } from './transition.ts';

export const keepalived = defineTask({
  name: 'keepalived',
  summary: 'Keepalived, which moves the virtual addresses between nodes',
  read(context): VrrpSettings | undefined {
    const { vips } = context;
    if (!vips) return undefined;
    checkVips(context, vips);
    return { vips, balancer: context.settingsOf(haproxy) as Balancer };
  },
  secrets: ({ vips }) => vips.flatMap(({ password }) => password ?? []),
  facts: (node, { vips }) =>
    hostsOf(vips).includes(node)
      ? [addresses, vrrp, survey, hostSecurity]
      : [...(vips.length > 0 ? [addresses] : []), vrrp],
  peers: (node, { vips }) => (node.retired || hostsOf(vips).includes(node) ? hostsOf(vips) : []),
  describe: describeKeepalived,
  retire: (context) => refuseLastToLeave(context),
  restore: restoreKeepalived,
  rollout(context): RolloutGroup[] {
    const members = turnOrder(context);
    const ranks = Object.fromEntries(members.map(({ name }, index) => [name, index]));
    return [{ name: 'VIP hosts', members, width: 1, ranks, check: oneHolderEach(context) }, ...lastHostGuards(context)];
  },
});

function oneHolderEach({ settings: { vips, balancer }, factOf }: ClusterContext<VrrpSettings>): ClusterCheck<Standing> {
  const slowest = Math.max(
    ...vips.map(
      ({ advertMilliseconds, password, version }) => advertMilliseconds ?? (password || version === 2 ? 1000 : 200),
    ),
    ...hostsOf(vips)
      .flatMap((node) => factOf(node, vrrp)?.instances ?? [])
      .map(({ advertMilliseconds }) => advertMilliseconds),
  );
  return {
    name: 'each VIP has one holder',
    watches: ['haproxy', 'keepalived'],
    probe: standing,
    judge: (standings) =>
      vips
        // `task haproxy` may come before Keepalived exists.
        .filter(({ hosts }) => hosts.some(({ node }) => standings.get(node.name)?.running))
        .map((vip) => judgeHolding(vip, standings, balancer.nodes).fault)
        .find(Boolean),
    // A standby that hears nothing claims the address after three intervals and a little.
    steadySeconds: (4 * slowest) / 1000,
    timeoutSeconds: 5 + (4 * slowest) / 1000,
  };
}
