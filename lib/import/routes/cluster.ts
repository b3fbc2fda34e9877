// Converts what kubectl has read from a cluster. Anyone may have written a Route, so each has its own problems.
import { groupBy } from '../../collections.ts';
import { formatPath, isRecord } from '../../document/shape.ts';
import type { Problem } from '../../errors.ts';
import { labelsOf } from '../nodes.ts';
import type { Source } from '../source.ts';
import { Value } from '../value.ts';
import { nodePortFinder, serverFinder } from './endpoints.ts';
import { type ImportedRoute, oldestFirst, readRoute } from './route.ts';
import { whyRejected } from './status.ts';

export interface ClusterRoute {
  /** As an entry of `routes`, but not validated. */
  given: ImportedRoute;
  errors: Problem[];
  notes: Problem[];
}

export interface ClusterRoutes {
  /** Oldest first. */
  routes: ClusterRoute[];
  namespaces: Map<string | undefined, Record<string, string> | undefined>;
}

/** With `addresses`, the servers are the services' node ports on those. */
export function convertCluster(items: unknown[], addresses: string[] | undefined): ClusterRoutes {
  const byKind = groupBy(items.map(open), (object) => object.at('kind').text());
  const all = (kind: string): Value[] => byKind.get(kind) ?? [];
  const serversOf = addresses ? nodePortFinder(all('Service'), addresses) : serverFinder([], all('EndpointSlice'));
  return {
    routes: oldestFirst(all('Route')).flatMap((route) => {
      const rejection = whyRejected(route);
      if (rejection) route.fail(`in the cluster, ${rejection}`);
      const { errors, notes } = route.origin.source;
      return readRoute(route, serversOf, true).map((given) => ({ given, errors, notes }));
    }),
    namespaces: new Map(
      all('Namespace').map((own) => [own.at('metadata.name').text(), labelsOf(own.at('metadata.labels'))]),
    ),
  };
}

function open(item: unknown): Value {
  const source: Source = {
    file: '',
    text: '',
    documents: [],
    opened: new Set(),
    errors: [],
    notes: [],
    left: [],
    assumed: [],
    standIns: new Map(),
    keepSecrets: true,
  };
  return new Value(asText(item), [], { source, placeOf: formatPath, expand: (typed) => typed });
}

/** Files are read with all their values as text, and the converter counts on that. */
function asText(data: unknown): unknown {
  if (Array.isArray(data)) return data.map(asText);
  if (isRecord(data)) return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, asText(value)]));
  return typeof data === 'number' || typeof data === 'boolean' ? String(data) : data;
}
