import { routerSettingsOf, routeStatuses } from '../../../tasks/router/index.ts';
import { load } from '../../support/describe.ts';

export const CONFIG = '/etc/haproxy/haproxy.cfg';
export const MAP = '/etc/haproxy/provision-router/routes.map';
export const BASE = {
  nodes: [
    { name: 'lb-1', address: '192.0.2.11', roles: ['balancer'] },
    { name: 'lb-2', address: '192.0.2.12', roles: ['balancer'] },
    { name: 'cp-1', address: '192.0.2.13', roles: ['control-plane'] },
    { name: 'w-1', address: '192.0.2.16', roles: ['worker'] },
    { name: 'w-2', address: '192.0.2.17', roles: ['worker'] },
  ],
  vrrpIps: [{ ip: '192.0.2.250', purpose: 'business' }, '192.0.2.251'],
};

/** An inventory with one router. Each route has a name, a host and a server unless it says otherwise. */
export function inventoryOf(routes, router = {}, more = {}) {
  return {
    ...BASE,
    routers: [{ name: 'public', vips: ['192.0.2.250'], ...router }],
    routes: routes.map((route, index) => ({
      name: `r${index}`,
      host: `r${index}.example.test`,
      servers: ['w-1:80'],
      ...route,
    })),
    ...more,
  };
}

export function statusesOf(inventory) {
  return routeStatuses(routerSettingsOf(load(inventory)));
}
