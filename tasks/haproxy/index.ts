import { defineTask, type Inventory } from '../../lib/task-api.ts';
import { balancerChecks } from './checks.ts';
import { hostSecurity } from './host-security.ts';
import { listeners } from './listeners.ts';
import { describeHaproxy } from './resources.ts';
import { withAdmin } from './runtime.ts';
import { sections } from './schema.ts';
import { type Balancer, readBalancer, secretsOf } from './settings.ts';
import { keepSwitches, switchesFact } from './switches.ts';

// What the tasks that build on HAProxy may use.
export { isCombined } from './binds.ts';
export { API_PORT } from './frontends.ts';
export { firewallRule, hostSecurity } from './host-security.ts';
export { businessAcl, businessVips } from './render.ts';
export { configFile, iproute, MAINTENANCE_COPY } from './resources.ts';
export {
  restartHaproxy,
  type ServerHealth,
  serverHealth,
  switchDrain,
  switchMaintenance,
  withAdmin,
} from './runtime.ts';
export type { Balancer, Service } from './settings.ts';
export {
  DEFAULT_MESSAGE,
  drainedList,
  isInMaintenance,
  maintenanceMap,
  pathsOf,
  type SwitchState,
  switchesFact,
  withDrains,
} from './switches.ts';

/** Always managed: the balancer role alone asks for it, and a node that lost the role is cleaned. */
export const haproxy = defineTask({
  name: 'haproxy',
  summary: 'HAProxy on the balancers, for the API and the ingress',
  sections,
  read: (context): Balancer => readBalancer(context),
  secrets: secretsOf,
  facts: (node, { nodes, service }) => (nodes.includes(node) ? [listeners, hostSecurity, switchesFact(service)] : []),
  peers: (node, { nodes }) => (nodes.includes(node) ? nodes : []),
  describe: describeHaproxy,
  restore: keepSwitches,
  checks: balancerChecks,
  rollout: ({ settings: { nodes, service } }) => [
    {
      name: 'balancers',
      members: nodes,
      width: 1,
      minimum: { keep: 'one', servingScript: () => withAdmin(service, "admin 'show info' | grep -q ^Pid:") },
    },
  ],
});

export function balancerOf(inventory: Inventory): Balancer {
  return inventory.settings.get(haproxy.name) as Balancer;
}
