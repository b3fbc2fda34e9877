import { groupBy } from '../../collections.ts';
import { labelsOf } from '../nodes.ts';
import { type Draft, unlessEmpty } from '../print.ts';
import type { Source } from '../source.ts';
import { openDocument, type Value } from '../value.ts';
import { type ServersOf, serverFinder } from './endpoints.ts';
import { oldestFirst, readRoute } from './route.ts';
import { readRouters } from './routers.ts';
import { withoutRejected } from './status.ts';

export const handover = `OKD writes nothing on the balancers. Add these sections to the inventory, apply it, and point DNS at what \`provision routes\` lists.
The servers are a snapshot: the balancers must be able to reach them, and pods' addresses change when pods do. To follow the cluster, write "routesFrom: {}" in place of "routes".`;

const KINDS = ['Route', 'Endpoints', 'EndpointSlice', 'Service', 'Namespace', 'Project', 'IngressController'];

export function convert(source: Source): Draft {
  const objects = source.documents.flatMap((document) => objectsIn(openDocument(source, document), undefined));
  const byKind = groupBy(objects, ({ kind }) => kind);
  for (const { kind, object } of objects.filter((found) => !KINDS.includes(found.kind)))
    object.note(`skipped: its kind is "${kind}"`, `These are read: ${KINDS.join(', ')}.`);
  const all = (kind: string): Value[] => (byKind.get(kind) ?? []).map(({ object }) => object);
  const serversOf = notingNone(serverFinder(all('Endpoints'), all('EndpointSlice')));
  const served = oldestFirst(withoutRejected(all('Route')));
  const namespaces = [...all('Namespace'), ...all('Project')].map((namespace) => ({
    name: namespace.at('metadata.name').text(),
    labels: labelsOf(namespace.at('metadata.labels')),
  }));
  const { routers, labelsShards } = readRouters(
    served,
    all('IngressController'),
    namespaces.map(({ name }) => name),
  );
  return {
    routers,
    namespaces: unlessEmpty(namespaces),
    routes: served.flatMap((route) => readRoute(route, serversOf, labelsShards)),
  };
}

function notingNone(serversOf: ServersOf): ServersOf {
  return (namespace, service, targetPort) => {
    const servers = serversOf(namespace, service, targetPort);
    if (servers.length === 0)
      service.note(
        'the file has no ready endpoint of this service and port, so it has no servers',
        'Export them too: oc get routes,endpointslices -o yaml. Or write "to" and "targetPort".',
      );
    return servers;
  };
}

// The items of a RouteList do not repeat their kind.
function objectsIn(object: Value, inherited: string | undefined): { kind: string; object: Value }[] {
  const kind = object.at('kind').text() ?? inherited ?? '';
  if (!kind.endsWith('List')) return [{ kind, object }];
  return object.itemsAt('items').flatMap((item) => objectsIn(item, kind.slice(0, -'List'.length)));
}
