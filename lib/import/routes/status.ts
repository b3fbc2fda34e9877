// What OKD's routers have said about a route, under status.ingress.
import { groupBy, unique } from '../../collections.ts';
import type { Value } from '../value.ts';

const MAX_LISTED = 50;
// OKD 4 and OKD 3 call their first router so.
const DEFAULT_NAMES = ['default', 'router'];

/** The entries of the routers that have not rejected it. */
export function servingIngresses(route: Value): Value[] {
  return route.itemsAt('status.ingress').filter((ingress) => !rejectionIn(ingress));
}

/** A route that all its routers rejected serves nothing today, and here it could take a host from one that does. */
export function withoutRejected(routes: Value[]): Value[] {
  return routes.filter((route) => {
    const ingresses = route.itemsAt('status.ingress');
    if (ingresses.length === 0 || servingIngresses(route).length > 0) return true;
    const reasons = unique(ingresses.flatMap((ingress) => rejectionIn(ingress)?.at('reason').text() ?? []));
    route.note(
      `the route ${idOf(route)} is left out: no router admitted it${reasons.length > 0 ? ` (${reasons.join(', ')})` : ''}`,
      'To serve it, delete its "status" and import again. Then see in `provision routes` that it evicts no other.',
    );
    return false;
  });
}

/** The comment that names a route's routers; empty when it has none. */
export function originOf(route: Value): string {
  const shards = shardsOf(route).join(', ');
  return shards && `In OKD, served by: ${shards.replaceAll(/\p{Cc}/gu, ' ')}`;
}

function shardsOf(route: Value): string[] {
  return unique(servingIngresses(route).flatMap((ingress) => ingress.at('routerName').text() ?? []));
}

/** Warns of each router whose routes the one imported router takes over, and says whether there was any. */
export function noteShards(routes: Value[]): boolean {
  const shards = groupBy(
    routes.flatMap((route) => shardsOf(route).map((name) => ({ name, route }))),
    ({ name }) => name,
  );
  if (shards.size <= 1 && [...shards.keys()].every((name) => DEFAULT_NAMES.includes(name))) return false;
  for (const [name, members] of shards) {
    const listed = members.slice(0, MAX_LISTED).map(({ route }) => idOf(route));
    const more = members.length > MAX_LISTED ? ` and ${members.length - MAX_LISTED} more` : '';
    members[0].route.note(
      `the router "public" would serve to everybody what OKD's router "${name}" served: ${listed.join(', ')}${more}`,
      'To keep them apart, give each router its own "vips" and a routeSelector or namespaceSelector. A comment on each route names its routers.',
    );
  }
  return true;
}

function rejectionIn(ingress: Value): Value | undefined {
  return ingress
    .itemsAt('conditions')
    .find(
      (condition) => condition.at('type').text() === 'Admitted' && /^false$/i.test(condition.at('status').text() ?? ''),
    );
}

function idOf(route: Value): string {
  return `${route.at('metadata.namespace').text() ?? 'default'}/${route.at('metadata.name').text()}`;
}
