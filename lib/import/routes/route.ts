import { groupBy } from '../../collections.ts';
import { labelsOf } from '../nodes.ts';
import { defined, unlessEmpty } from '../print.ts';
import type { Value } from '../value.ts';
import { readAnnotations } from './annotations.ts';
import type { ServersOf } from './endpoints.ts';
import { servingIngresses } from './status.ts';
import { readTls } from './tls.ts';

export interface ImportedRoute extends Record<string, unknown> {
  name: string | undefined;
  namespace: string | undefined;
  labels: Record<string, string> | undefined;
}

/** Followed by a router's name, it labels the routes that this router of OKD has admitted. */
export const SHARD_LABEL = 'admitted-by/';

/** Age decides who owns a host. Routes without a date were never created, so they are the youngest. */
export function oldestFirst(routes: Value[]): Value[] {
  const dated = routes.map((route) => ({
    route,
    time: Date.parse(route.at('metadata.creationTimestamp').text() ?? '') || Number.MAX_SAFE_INTEGER,
    uid: route.at('metadata.uid').text() ?? '',
  }));
  return dated
    .sort((a, b) => a.time - b.time || Number(a.uid > b.uid) - Number(a.uid < b.uid))
    .map(({ route }) => route);
}

/** One route for each host: OKD's routers each make a host of their own for a Route that names none. */
export function readRoute(route: Value, serversOf: ServersOf, labelsShards: boolean): ImportedRoute[] {
  const imported = readSpec(route, serversOf);
  const ingresses = servingIngresses(route);
  const byHost = [...groupBy(ingresses, (ingress) => imported.host ?? ingress.at('host').text())];
  // Whoever may write a Route must not get onto another router by a label of that kind.
  const own = Object.entries(imported.labels ?? {}).filter(([key]) => !key.startsWith(SHARD_LABEL));
  if (byHost.length === 0) return [{ ...imported, labels: defined(Object.fromEntries(own)) }];
  return byHost.map(([host, serving], index) => {
    const routers = serving.flatMap((ingress) => ingress.at('routerName').text() ?? []);
    const shards = labelsShards ? routers.map((router) => [SHARD_LABEL + router, 'true']) : [];
    const name = index === 0 ? imported.name : `${imported.name}_${routers[0] ?? index}`;
    return { ...imported, name, host, labels: defined(Object.fromEntries([...own, ...shards])) };
  });
}

function readSpec(route: Value, serversOf: ServersOf): ImportedRoute {
  const spec = route.at('spec');
  const name = route.at('metadata.name').text() ?? route.at('metadata.name').fail('a route needs a name');
  const namespace = route.at('metadata.namespace').text();
  const targetPort = spec.at('port.targetPort').text();
  // The default weight was 1 until routes got an API group.
  const defaultWeight = route.at('apiVersion').text() === 'v1' ? 1 : 100;
  const alternates = spec.itemsAt('alternateBackends');
  const backendOf = (backend: Value): object => {
    backend.pass('kind');
    const weight = backend.at('weight').integer() ?? defaultWeight;
    return {
      servers: serversOf(namespace, backend.at('name'), targetPort),
      weight: alternates.length > 0 || weight === 0 ? weight : undefined,
    };
  };
  const termination = spec.at('tls.termination').text()?.toLowerCase();
  const imported = {
    name,
    namespace,
    labels: labelsOf(route.at('metadata.labels')),
    host: spec.at('host').text(),
    path: spec.at('path').text(),
    wildcardPolicy:
      spec
        .at('wildcardPolicy')
        .text()
        ?.replace(/^none$/i, '') || undefined,
    ...backendOf(spec.at('to')),
    alternateBackends: unlessEmpty(alternates.map(backendOf)),
    tls: spec.at('tls').exists
      ? readTls(spec.at('tls'), termination, [namespace, name, 'key'].filter(Boolean).join('_'))
      : undefined,
    ...readAnnotations(route.at('metadata.annotations'), termination),
  };
  if (imported.host ?? servingIngresses(route)[0]) spec.pass('subdomain');
  spec.dropUnread();
  return imported;
}
