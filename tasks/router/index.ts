import { defineTask, type Inventory } from '../../lib/task-api.ts';
import { type Balancer, haproxy } from '../haproxy/index.ts';
import { envoyGateway } from './envoy-gateway.ts';
import { certificateSecret, type Ingress, readIngress } from './ingress.ts';
import { ingressNginxValues } from './ingress-nginx.ts';
import { routingOf } from './routing.ts';
import { sections } from './schema.ts';
import { type RouterSettings, readRouterSettings } from './settings.ts';

export { withClusterRoutes } from './follow.ts';
export { dnsRecords, type RouteStatus, routeStatuses } from './report.ts';

type Settings = RouterSettings & { ingress?: Ingress };

/** It owns no file. What it contributes, the haproxy task installs, whichever of the two is selected. */
export const router = defineTask({
  name: 'router',
  summary: 'HTTP routers on the balancers: hosts, paths and TLS',
  contributesTo: haproxy.name,
  sections,
  read(context): Settings | undefined {
    const { routers, routes, routesFrom } = context.sections;
    const ingress = readIngress(context);
    if (!routers) {
      const remedy = 'Add one, such as routers: [{ name: public }]. To remove installed routers, write `routers: []`.';
      if (routes?.length) context.error(['routes'], 'no router would serve these', remedy, [['routers']]);
      if (routesFrom) context.error(['routesFrom'], 'no router would serve these', remedy, [['routers']]);
      return ingress && { shards: [], routes: [], ingress };
    }
    const balancer = context.settingsOf(haproxy) as Balancer;
    const settings = readRouterSettings(context, balancer);
    balancer.routing = routingOf(settings, balancer, context);
    return { ...settings, ingress };
  },
  describe: () => ({ resources: [] }),
});

export function routerSettingsOf(inventory: Inventory): Settings {
  return (inventory.settings.get(router.name) as Settings | undefined) ?? { shards: [], routes: [] };
}

export function ingressNginxOf(inventory: Inventory): object {
  return ingressNginxValues(inventory, ingressOf(inventory));
}

export function envoyGatewayOf(
  inventory: Inventory,
  metadata: { name: string; namespace: string },
): ReturnType<typeof envoyGateway> {
  return envoyGateway(inventory, ingressOf(inventory), metadata);
}

export function certificateSecretOf(
  inventory: Inventory,
  resolve: Parameters<typeof certificateSecret>[2],
): Promise<object> {
  return certificateSecret(inventory.file, ingressOf(inventory), resolve);
}

function ingressOf(inventory: Inventory): Ingress {
  return routerSettingsOf(inventory).ingress ?? {};
}
