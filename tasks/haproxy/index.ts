import { defineTask, type Fact, type Inventory } from '../../lib/task-api.ts';
import { balancerChecks } from './checks.ts';
import { hostSecurity } from './host-security.ts';
import { listeners } from './listeners.ts';
import { runningRoutes } from './live-routes.ts';
import type { Balancer } from './model.ts';
import { dependents, peersLeftBehind } from './outdated.ts';
import { describeHaproxy } from './resources.ts';
import { routersInstalled } from './routing.ts';
import { withAdmin } from './runtime.ts';
import { sections } from './schema.ts';
import { readBalancer, secretsOf } from './settings.ts';
import { keepSwitches, switchesFact } from './switches.ts';
import { checkFitsServers, wrongAnswers } from './wrong-answers.ts';

// What the tasks that build on HAProxy may use.
export { currentMessage, disagreementsOf, nextDrainCounter, nextMaintenanceCounter, reportsOf } from './agreement.ts';
export { frontendAddresses, isCombined, statsBinds, vipsOf } from './binds.ts';
export { API_PORT } from './frontends.ts';
export { firewallRule, type HostSecurity, hostSecurity } from './host-security.ts';
export { PLAIN_MARK } from './live-routes.ts';
export type * from './model.ts';
export { type Lag, lagProbe } from './outdated.ts';
export { checkRawBinds } from './raw-binds.ts';
export { businessVips, statsSections } from './render.ts';
export { configFile, iproute, MAINTENANCE_COPY } from './resources.ts';
export { routerPathsOf } from './routing.ts';
export * from './runtime.ts';
export { DEFAULT_LOG, logDestination, source, statsAccess, time } from './schema.ts';
export { policyModule } from './selinux.ts';
export { readStats } from './settings.ts';
export * from './switches.ts';
export * from './syntax.ts';
export { problemOf, type WrongAnswer, wrongAnswers } from './wrong-answers.ts';

/** Always managed: the balancer role alone asks for it, and a node that lost the role is cleaned. */
export const haproxy = defineTask({
  name: 'haproxy',
  summary: 'HAProxy on the balancers, for the API and the ingress',
  sections,
  read: (context): Balancer => readBalancer(context),
  refresh: async ({ routing }, nodes) => routing?.refresh?.(nodes),
  secrets: secretsOf,
  facts: (node, balancer) => (balancer.nodes.includes(node) ? [...factsOf(balancer), wrongAnswers(balancer)] : []),
  peers: (node, { nodes }) => (nodes.includes(node) ? nodes : []),
  dependents,
  describe(context) {
    const description = describeHaproxy(context);
    return { ...description, onChange: { ...description.onChange, warnings: peersLeftBehind(context) } };
  },
  restore: keepSwitches,
  checks: balancerChecks,
  rollout(context) {
    const { nodes, service } = context.settings;
    const servingScript = (): string => withAdmin(service, "admin 'show info' | grep -q ^Pid:");
    const minimum = { keep: 'one' as const, servingScript, units: [service.unit] };
    return [{ name: 'balancers', members: nodes, width: 1, minimum, check: checkFitsServers(context) }];
  },
});

export function balancerOf(inventory: Inventory): Balancer {
  return inventory.settings.get(haproxy.name) as Balancer;
}

function factsOf({ service, routing }: Balancer): Fact[] {
  const ofRouters = routing ? [runningRoutes(service), ...routing.facts] : [routersInstalled(service)];
  return [listeners, hostSecurity, switchesFact(service), ...ofRouters];
}
