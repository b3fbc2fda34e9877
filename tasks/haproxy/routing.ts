// How the router task takes part in HAProxy's configuration, which this task alone owns.
import { posix } from 'node:path';
import { defineFact, type Fact, field, type NodeContext, NodeError, probe, quote } from '../../lib/task-api.ts';
import type { Balancer, Service } from './model.ts';

/** All that follows this line in the configuration is the routers'. */
export const ROUTERS_MARK = '# The routers of the inventory follow.\n';

export function routerPathsOf({ config }: Service): Record<'folder' | 'routes' | 'spares', string> {
  const folder = `${posix.dirname(config)}/provision-router`;
  return { folder, routes: `${folder}/routes.map`, spares: `${folder}/spares.map` };
}

export function routersInstalled(service: Service): Fact<boolean> {
  return defineFact({
    name: 'routers-installed',
    schema: field.flag(),
    probe: probe(`[ ! -e ${quote(routerPathsOf(service).routes)} ] || echo yes`, (output) => output !== ''),
    assume: () => false,
  });
}

/** The configuration is one file, so routers cannot be left alone as other unmanaged sections are. */
export function refuseForgottenRouters({ settings: { routing, service }, fact }: NodeContext<Balancer>): void {
  if (routing || !fact(routersInstalled(service))) return;
  throw new NodeError('it runs routers, and the inventory has no "routers" section', {
    remedy: 'Put the section back. To remove the routers, write `routers: []`.',
  });
}
