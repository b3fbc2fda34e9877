import { groupBy } from '../../collections.ts';
import { labelsOf } from '../nodes.ts';
import { commented, type Draft, unlessEmpty } from '../print.ts';
import type { Source } from '../source.ts';
import { openDocument, type Value } from '../value.ts';
import { readAnnotations } from './annotations.ts';
import { type ServersOf, serverFinder } from './endpoints.ts';
import { noteShards, originOf, servingIngresses, withoutRejected } from './status.ts';
import { readTls } from './tls.ts';

export const handover = `OKD writes nothing on the balancers. Add these sections to the inventory, apply it, and point DNS at what \`provision routes\` lists.
The servers are a snapshot: the balancers must be able to reach them, and pods' addresses change when pods do.`;

const KINDS = ['Route', 'Endpoints', 'EndpointSlice', 'Service', 'Namespace', 'Project'];
const OKD_SUBDOMAIN = 'router.default.svc.cluster.local';

export function convert(source: Source): Draft {
  const objects = source.documents.flatMap((document) => objectsIn(openDocument(source, document), undefined));
  const byKind = groupBy(objects, ({ kind }) => kind);
  for (const { kind, object } of objects.filter((found) => !KINDS.includes(found.kind)))
    object.note(`skipped: its kind is "${kind}"`, `These are read: ${KINDS.join(', ')}.`);
  const all = (kind: string): Value[] => (byKind.get(kind) ?? []).map(({ object }) => object);
  const serversOf = serverFinder(all('Endpoints'), all('EndpointSlice'));
  const served = oldestFirst(withoutRejected(all('Route')));
  const isSharded = noteShards(served);
  const routes = served.map((route) => readRoute(route, serversOf));
  const router = {
    name: commented('public', 'Without "vips" it takes over ports 80 and 443 on all addresses of the balancers.'),
    allowWildcards: routes.some(({ wildcardPolicy }) => wildcardPolicy) || undefined,
    subdomain: routes.some(({ host }) => !host)
      ? commented(OKD_SUBDOMAIN, "OKD's default. Write your own.")
      : undefined,
  };
  const namespaces = [...all('Namespace'), ...all('Project')].map((namespace) => ({
    name: namespace.at('metadata.name').text(),
    labels: labelsOf(namespace.at('metadata.labels')),
  }));
  return {
    routers: [router],
    namespaces: unlessEmpty(namespaces),
    routes: isSharded ? served.map((route, index) => commented(routes[index], originOf(route))) : routes,
  };
}

// The items of a RouteList do not repeat their kind.
function objectsIn(object: Value, inherited: string | undefined): { kind: string; object: Value }[] {
  const kind = object.at('kind').text() ?? inherited ?? '';
  if (!kind.endsWith('List')) return [{ kind, object }];
  return object.itemsAt('items').flatMap((item) => objectsIn(item, kind.slice(0, -'List'.length)));
}

/** Age decides who owns a host. Routes without a date were never created, so they are the youngest. */
function oldestFirst(routes: Value[]): Value[] {
  const dated = routes.map((route) => ({
    route,
    time: Date.parse(route.at('metadata.creationTimestamp').text() ?? '') || Number.MAX_SAFE_INTEGER,
    uid: route.at('metadata.uid').text() ?? '',
  }));
  return dated
    .sort((a, b) => a.time - b.time || Number(a.uid > b.uid) - Number(a.uid < b.uid))
    .map(({ route }) => route);
}

function readRoute(route: Value, serversOf: ServersOf): Record<string, unknown> {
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
    host: spec.at('host').text() ?? servingIngresses(route)[0]?.at('host').text(),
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
  spec.dropUnread();
  return imported;
}
