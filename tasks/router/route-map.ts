// The map from host and path to backend. HAProxy keeps it as a prefix tree, so its size costs a request almost nothing.
import { domainOf, type Shard } from './admission.ts';
import type { Backend } from './backends.ts';
import type { Route } from './routes.ts';

export type Scheme = 'http' | 'https' | 'sni';

/** What the map says in place of a backend. Any word that names none is answered with 503. */
export const REDIRECT = 'redirect';
export const PASSED_THROUGH = 'passed-through';
const REFUSE = 'refuse';
const TERMINATE = 'terminate';

export function keyPrefix(router: string, scheme: Scheme): string {
  return `${router}/${scheme}/`;
}

export function routeMap({ name, admitted }: Shard, backends: Map<Route, Backend>): string {
  const entries = new Map<string, string>();
  const passedWildcards = new Set(
    admitted.flatMap(({ route, host }) =>
      route.isWildcard && route.termination === 'passthrough' ? domainOf(host) : [],
    ),
  );
  // A request is looked up as its path and a "?", so that /cart takes /cart and /cart/x, but not /cartoon.
  const add = (scheme: Scheme, place: string, target: string): void => {
    const key = keyPrefix(name, scheme) + place;
    if (key.endsWith('/')) entries.set(key, target);
    else {
      entries.set(`${key}?`, target);
      if (!entries.has(`${key}/`)) entries.set(`${key}/`, target);
    }
  };
  for (const { route, host, served } of admitted) {
    const backend = backends.get(route)?.name ?? REFUSE;
    const policy = route.termination ? (route.given.tls?.insecureEdgeTerminationPolicy ?? 'None') : 'Allow';
    add('http', served + route.path, { Allow: backend, Redirect: REDIRECT, None: REFUSE }[policy]);
    if (route.termination === 'passthrough') {
      add('sni', `${served}/`, backend);
      add('https', `${served}/`, PASSED_THROUGH);
    } else if (route.termination) {
      add('https', served + route.path, backend);
      if (passedWildcards.has(domainOf(host))) add('sni', `${served}/`, TERMINATE);
    }
  }
  const isPassedThrough = (served: string, host: string): boolean => {
    const target = entries.get(`${keyPrefix(name, 'sni')}${served}/`);
    return target === undefined ? passedWildcards.has(domainOf(host)) : target !== TERMINATE;
  };
  // Over HTTPS a wider TLS route would take the requests of a plain route, past its allow list and its limits.
  for (const { route, host, served } of admitted) {
    const isGuarded = route.given.allow !== undefined || route.given.rateLimit !== undefined;
    if (route.termination || !isGuarded || isPassedThrough(served, host)) continue;
    const key = keyPrefix(name, 'https') + served + route.path;
    for (const own of key.endsWith('/') ? [key] : [`${key}?`, `${key}/`])
      if (!entries.has(own)) entries.set(own, REFUSE);
  }
  return [...entries].map(([key, target]) => `${key} ${target}\n`).join('');
}
