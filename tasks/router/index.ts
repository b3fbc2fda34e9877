import { defineTask, type Inventory } from '../../lib/task-api.ts';
import { type Balancer, haproxy } from '../haproxy/index.ts';
import { ingressNginxValues } from './ingress-nginx.ts';
import { routingOf } from './routing.ts';
import { type Sections, sections } from './schema.ts';
import { readRouterSettings, type RouterSettings } from './settings.ts';

export { dnsRecords, type RouteStatus, routeStatuses } from './report.ts';

type Settings = RouterSettings & Partial<Pick<Sections, 'ingressNginx'>>;

/** It owns no file. What it contributes, the haproxy task installs, whichever of the two is selected. */
export const router = defineTask({
  name: 'router',
  summary: 'HTTP routers on the balancers: hosts, paths and TLS',
  contributesTo: haproxy.name,
  sections,
  read(context): Settings | undefined {
    const { routers, routes, ingressNginx } = context.sections;
    if (!routers) {
      const remedy = 'Add one, such as routers: [{ name: public }]. To remove installed routers, write `routers: []`.';
      if (routes?.length) context.error(['routes'], 'no router would serve these', remedy, [['routers']]);
      return ingressNginx && { shards: [], routes: [], ingressNginx };
    }
    const balancer = context.settingsOf(haproxy) as Balancer;
    const settings = readRouterSettings(context, balancer);
    balancer.routing = routingOf(settings, balancer, context);
    return { ...settings, ingressNginx };
  },
  describe: () => ({ resources: [] }),
});

export function routerSettingsOf(inventory: Inventory): Settings {
  return (inventory.settings.get(router.name) as Settings | undefined) ?? { shards: [], routes: [] };
}

export function ingressNginxOf(inventory: Inventory): object {
  return ingressNginxValues(inventory, routerSettingsOf(inventory).ingressNginx);
}
