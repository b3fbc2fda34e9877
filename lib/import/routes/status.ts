// What OKD's routers have said about a route, under status.ingress.
import { unique } from '../../collections.ts';
import type { Value } from '../value.ts';

/** The entries of the routers that have not rejected it. */
export function servingIngresses(route: Value): Value[] {
  return route.itemsAt('status.ingress').filter((ingress) => !rejectionIn(ingress));
}

/** A route that all its routers rejected serves nothing today, and here it could take a host from one that does. */
export function withoutRejected(routes: Value[]): Value[] {
  return routes.filter((route) => {
    const rejection = whyRejected(route);
    if (!rejection) return true;
    route.note(
      `the route ${idOf(route)} is left out: ${rejection}`,
      'To serve it, delete its "status" and import again. Then see in `provision routes` that it evicts no other.',
    );
    return false;
  });
}

export function whyRejected(route: Value): string | undefined {
  const ingresses = route.itemsAt('status.ingress');
  if (ingresses.length === 0 || servingIngresses(route).length > 0) return undefined;
  const reasons = unique(ingresses.flatMap((ingress) => rejectionIn(ingress)?.at('reason').text() ?? []));
  return `no router admitted it${reasons.length > 0 ? ` (${reasons.join(', ')})` : ''}`;
}

export function shardsOf(route: Value): string[] {
  return unique(servingIngresses(route).flatMap((ingress) => ingress.at('routerName').text() ?? []));
}

function rejectionIn(ingress: Value): Value | undefined {
  return ingress
    .itemsAt('conditions')
    .find(
      (condition) => condition.at('type').text() === 'Admitted' && /^false$/i.test(condition.at('status').text() ?? ''),
    );
}

export function idOf(route: Value): string {
  return `${route.at('metadata.namespace').text() ?? 'default'}/${route.at('metadata.name').text()}`;
}
