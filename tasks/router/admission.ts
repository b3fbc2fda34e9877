import { groupBy } from '../../lib/task-api.ts';
import { canonicalDomain, DOMAIN } from './fields.ts';
import type { Router } from './routers.ts';
import { idOf, type Route } from './routes.ts';

/** What one router makes of a route that it selects. */
export interface Admission {
  route: Route;
  /** After the router's subdomain was applied. */
  host: string;
  /** What clients ask for: the host, or *.DOMAIN for a wildcard. */
  served: string;
  rejection?: Rejection;
}

/** A router with its routes. */
export interface Shard extends Router {
  /** Every route that it selects, oldest first. */
  admissions: Admission[];
  admitted: Admission[];
}

interface Rejection {
  reason: 'NoHostValue' | 'InvalidHost' | 'RouteNotAdmitted' | 'HostAlreadyClaimed';
  message: string;
}

export function admit(router: Router, routes: Route[]): Shard {
  const admissions = routes
    .filter(
      ({ given, namespaceLabels }) =>
        router.selectsRoute(given.labels ?? {}) && router.selectsNamespace(namespaceLabels),
    )
    .map((route): Admission => {
      const host = hostOf(route, router);
      const served = route.isWildcard ? `*.${domainOf(host)}` : host;
      return { route, host, served, rejection: objectionTo(route, host, router) };
    });
  const candidates = admissions.filter(({ rejection }) => !rejection);
  for (const claims of groupBy(candidates, ({ host }) => domainOf(host)).values()) {
    const conflicts = domainConflicts(claims, router.given.namespaceOwnership ?? true);
    for (const [claim, message] of conflicts) claim.rejection = { reason: 'HostAlreadyClaimed', message };
  }
  return { ...router, admissions, admitted: admissions.filter(({ rejection }) => !rejection) };
}

export function domainOf(host: string): string {
  return host.includes('.') ? host.slice(host.indexOf('.') + 1) : '';
}

function hostOf({ host, name, namespace }: Route, { hostTemplate, given }: Router): string {
  if (hostTemplate === undefined || (host && !given.forceSubdomain)) return host ?? '';
  return canonicalDomain(hostTemplate.replaceAll('${name}', name).replaceAll('${namespace}', namespace));
}

function objectionTo(route: Route, host: string, { given }: Router): Rejection | undefined {
  if (!host) return { reason: 'NoHostValue', message: 'it has no host, and the router has no subdomain' };
  if (host !== route.host && !DOMAIN.test(host))
    return { reason: 'InvalidHost', message: `the generated host ${host} is no DNS name` };
  const refuse = (message: string): Rejection => ({ reason: 'RouteNotAdmitted', message });
  if (route.isWildcard && !given.allowWildcards) return refuse('the router does not have allowWildcards');
  // A wildcard serves all of its domain, whatever its own first label is.
  const scope = route.isWildcard ? domainOf(host) : host;
  const isIn = (domain: string): boolean => `.${scope}`.endsWith(`.${canonicalDomain(domain)}`);
  const denied = given.deniedDomains?.find(
    (domain) => isIn(domain) || (route.isWildcard && domainOf(canonicalDomain(domain)) === scope),
  );
  if (denied) return refuse(`the router denies the domain ${denied}`);
  if (given.allowedDomains?.some(isIn) === false) return refuse(`${scope} is in none of the router's allowedDomains`);
  return undefined;
}

/** The namespace of a domain's oldest route may claim it with a wildcard, and that evicts all others. */
function domainConflicts(claims: [Admission, ...Admission[]], checksNamespaces: boolean): Map<Admission, string> {
  if (!checksNamespaces || !claims.some(({ route }) => route.isWildcard))
    return hostConflicts(claims, checksNamespaces);
  const [{ route: oldest, host }] = claims;
  const isOwners = ({ route }: Admission): boolean => route.namespace === oldest.namespace;
  const own = claims.filter(isOwners);
  const ownConflicts = hostConflicts(own, true);
  const wildcard = own.find((claim) => claim.route.isWildcard && !ownConflicts.has(claim));
  if (wildcard) {
    const message = `${wildcard.served} belongs to the wildcard route ${idOf(wildcard.route)}`;
    return new Map([
      ...ownConflicts,
      ...claims.filter((claim) => !isOwners(claim)).map((claim) => [claim, message] as const),
    ]);
  }
  const message = `${domainOf(host)} belongs to the namespace of its oldest route, ${idOf(oldest)}`;
  const wildcards = claims.filter(({ route }) => route.isWildcard);
  const plain = claims.filter(({ route }) => !route.isWildcard);
  return new Map([
    ...hostConflicts(plain, true),
    ...wildcards.map((claim) => [claim, ownConflicts.get(claim) ?? message] as const),
  ]);
}

/** The namespace of a host's oldest route owns it, and on one path the oldest wins. */
function hostConflicts(claims: Admission[], checksNamespaces: boolean): Map<Admission, string> {
  const conflicts = new Map<Admission, string>();
  const owners = new Map<string, Route>();
  const paths = new Map<string, Route>();
  const withTls = new Map<string, Route>();

  const conflictOf = ({ route, host, served }: Admission): string | undefined => {
    const owner = owners.get(host);
    if (checksNamespaces && owner && owner.namespace !== route.namespace)
      return `${host} belongs to the namespace of ${idOf(owner)}, which is older`;
    const twin = paths.get(host + route.path) ?? paths.get(served + route.path);
    if (twin) return `${idOf(twin)} is older and has the same host and path`;
    const rival = route.termination && withTls.get(served);
    if (rival && [rival, route].some(({ termination }) => termination === 'passthrough'))
      return `passthrough takes all TLS of ${served}, and ${idOf(rival)} is older`;
    return undefined;
  };

  for (const claim of claims) {
    const { route, host, served } = claim;
    const conflict = conflictOf(claim);
    if (conflict) conflicts.set(claim, conflict);
    else {
      if (!owners.has(host)) owners.set(host, route);
      paths.set(host + route.path, route).set(served + route.path, route);
      if (route.termination && !withTls.has(served)) withTls.set(served, route);
    }
  }
  return conflicts;
}
