// How the router task takes part in HAProxy's configuration, which this task alone owns.
import { posix } from 'node:path';
import {
  defineFact,
  type Fact,
  field,
  type Node,
  type NodeContext,
  NodeError,
  probe,
  quote,
  type Resource,
  type Secret,
} from '../../lib/task-api.ts';
import type { Balancer, Service } from './settings.ts';
import type { Lines } from './syntax.ts';

export interface Routing {
  /** Where routers serve on a node. The TCP frontends give way there. */
  binds(node: Node): { address: string; port: number }[];
  /** Their other listeners. */
  metricsBinds(node: Node): { address: string; port: number }[];
  /** The nodes that routes lead to. */
  servers: Set<Node>;
  certificatePaths: string[];
  facts: Fact[];
  secrets: Secret[];
  /** Undefined on a balancer that runs no router. */
  describe(context: NodeContext<Balancer>, relations: Loading): RoutingPart | undefined;
}

/** The relations of a file that HAProxy reads when it starts. */
export type Loading = Pick<Resource, 'needs' | 'notify'>;

export interface RoutingPart {
  global: Lines;
  sections(maintenance: MaintenanceRules): string[];
  /** The content of the map of routes. */
  map: string;
  /** What HAProxy reads from other files at a reload, as far as the configuration does not show it. */
  loaded: string;
  resources: Resource[];
  warnings: string[];
  notes: string[];
}

/** Lines that keep business VIPs closed during maintenance. */
export interface MaintenanceRules {
  http: Lines;
  /** For the connections that meet an HAProxy condition, once a ClientHello has been read. */
  passthrough(condition: string): Lines;
}

/** All that follows this line in the configuration is the routers'. */
export const ROUTERS_MARK = '# The routers of the inventory follow.\n';

export function contribute(balancer: Balancer, routing: Routing): void {
  balancer.routing = routing;
}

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
