import { type ClusterCheck, type ClusterContext, defineTask, type RolloutGroup } from '../../lib/task-api.ts';
import { type Balancer, haproxy, hostSecurity } from '../haproxy/index.ts';
import { addresses, type HostState, readHostState, vrrp } from './facts.ts';
import { lastHostGuards } from './guards.ts';
import { upgradeHook } from './hand-over.ts';
import { isDrainedAway, judgeHolding } from './holders.ts';
import { refuseLastToLeave } from './membership.ts';
import { checkVips } from './parameters.ts';
import { checkRaw, sections } from './raw.ts';
import { readiness } from './readiness.ts';
import { describeKeepalived, restoreKeepalived, type VrrpSettings } from './resources.ts';
import { hostsOf, rolloutOrder } from './transition.ts';
import { keepalivedVersion } from './versions.ts';

// What `traffic` and `status` may use.
// What the preflight check may use.
export { type Address, addresses, type HostState, readHostState, vrrp } from './facts.ts';
export { handOverHook, keepRequestsHook } from './hand-over.ts';
export { hostStateFact, judgeHolding, whyNotReady } from './holders.ts';
export { awaitAddresses } from './ordering.ts';
export { resolveParameters } from './parameters.ts';
export { DRAINED_FILE, WATCH_UNIT } from './paths.ts';
export { IPVS_INTERFACE, interfaceFor } from './placement.ts';
export { withReadiness } from './readiness.ts';
export { drainedFile } from './resources.ts';
export { hostsOf } from './transition.ts';

export const keepalived = defineTask({
  name: 'keepalived',
  summary: 'Keepalived, which moves the virtual addresses between nodes',
  sections,
  read(context): VrrpSettings | undefined {
    const { vips } = context;
    const { raw = {} } = context.sections.keepalived ?? {};
    checkRaw(context, raw, vips ?? []);
    if (!vips && Object.keys(raw).length > 0)
      context.warn(
        ['keepalived'],
        'without vrrpIps, Keepalived is not managed',
        'List the VIPs, or delete this section.',
      );
    if (!vips) return undefined;
    checkVips(context, vips);
    return { vips, raw, balancer: context.settingsOf(haproxy) as Balancer };
  },
  secrets: ({ vips }) => vips.flatMap(({ password }) => password ?? []),
  facts: (node, { vips }) =>
    hostsOf(vips).includes(node)
      ? [addresses, vrrp, readiness, hostSecurity, keepalivedVersion]
      : [...(vips.length > 0 ? [addresses] : []), vrrp],
  peers: (node, { vips }) => (node.retired || hostsOf(vips).includes(node) ? hostsOf(vips) : []),
  describe: describeKeepalived,
  retire: (context) => refuseLastToLeave(context),
  restore: restoreKeepalived,
  rollout(context): RolloutGroup[] {
    const members = rolloutOrder(context);
    const ranks = Object.fromEntries(members.map(({ name }, index) => [name, index]));
    const hookOf: RolloutGroup['hookOf'] = (node, mayReplace) => upgradeHook(node, context.settings.vips, mayReplace);
    return [
      { name: 'VIP hosts', members, width: 1, ranks, check: oneHolderEach(context), hookOf },
      ...lastHostGuards(context),
    ];
  },
});

function oneHolderEach(context: ClusterContext<VrrpSettings>): ClusterCheck<HostState> {
  const { settings, factOf } = context;
  const { vips, balancer } = settings;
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
    probe: readHostState,
    judge: (hostStates) =>
      vips
        // `task haproxy` may come before Keepalived exists.
        .filter(({ hosts }) => hosts.some(({ node }) => hostStates.get(node.name)?.running))
        .filter((vip) => !isDrainedAway(vip, hostStates, context))
        .map((vip) => judgeHolding(vip, hostStates, balancer.nodes).fault)
        .find(Boolean),
    // A standby that hears nothing claims the address after three intervals and a little.
    steadySeconds: (4 * slowest) / 1000,
    timeoutSeconds: 5 + (4 * slowest) / 1000,
  };
}
