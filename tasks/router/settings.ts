import { type ReadContext, reportRepeats } from '../../lib/task-api.ts';
import { covers, tlsReader } from '../certificates/index.ts';
import type { Balancer } from '../haproxy/index.ts';
import { admit, type Shard } from './admission.ts';
import type { Labels } from './label-selector.ts';
import { checkDisplacedLists, checkListeners } from './listeners.ts';
import { type RouteSource, readRouteSource } from './route-source.ts';
import { type Router, readRouters } from './routers.ts';
import { type Route, readRoutes } from './routes.ts';
import type { Sections } from './schema.ts';

export interface RouterSettings {
  shards: Shard[];
  routes: Route[];
  /** Set when the inventory has `routesFrom`. */
  source?: RouteSource;
  /** Set once that cluster was asked. */
  answer?: { leftOut: LeftOut[]; warnings: string[] };
}

/** A Route of the cluster that is not among the routes. */
export interface LeftOut {
  name: string;
  namespace: string;
  reason: 'NotSelected' | 'Invalid';
  message: string;
}

export function readRouterSettings(context: ReadContext<Sections>, balancer: Balancer): RouterSettings {
  const { sections } = context;
  const tls = tlsReader(context);
  const routers = readRouters(context, sections.routers ?? [], balancer, tls);
  const labelsOf = readNamespaces(context);
  const routes = readRoutes(context, sections.routes ?? [], tls, labelsOf);
  checkListeners(context, routers, balancer);
  checkBalancer(context, routers, balancer);
  const shards = routers.map((router) => admit(router, routes));
  const source = sections.routesFrom && readRouteSource(context, sections.routesFrom, labelsOf);
  checkDisplacedLists(context, shards, balancer, source !== undefined);
  checkCertificates(context, shards);
  return { shards, routes, source };
}

function checkCertificates(context: ReadContext, shards: Shard[]): void {
  for (const { route, served } of shards.flatMap(({ admitted }) => admitted)) {
    if (!route.identity || covers(route.identity, served)) continue;
    const { subjectAltName, subject } = route.identity.leaf;
    context.error(
      ['routes', route.index, 'tls', 'certificate'],
      `this certificate does not cover ${served}: it is for ${subjectAltName ?? subject}`,
      "Get one for this host, and put the server's own certificate first in the chain.",
    );
  }
}

function readNamespaces(context: ReadContext<Sections>): (namespace: string) => Labels {
  const namespaces = (context.sections.namespaces ?? []).flatMap((entry, index) => ({ ...entry, index }));
  reportRepeats(
    context,
    namespaces,
    ({ name }) => name,
    ({ index }) => ['namespaces', index, 'name'],
  );
  const byName = new Map(namespaces.map(({ name, labels }) => [name, labels]));
  return (name) => ({ 'kubernetes.io/metadata.name': name, ...byName.get(name) });
}

function checkBalancer(context: ReadContext, routers: Router[], { wholeConfig, threads }: Balancer): void {
  if (wholeConfig !== undefined && routers.length > 0)
    context.error(
      ['routers'],
      'routers have no place in a whole HAProxy configuration',
      'Use loadBalancer.frontends and loadBalancer.raw instead.',
    );
  for (const { given, index } of routers) {
    if (threads !== undefined && (given.threads ?? threads) !== threads)
      context.error(
        ['routers', index, 'threads'],
        `loadBalancer.threads is ${threads}, and they are one process`,
        'Delete one of the two.',
      );
  }
}
