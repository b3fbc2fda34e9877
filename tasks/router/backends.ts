import { remember } from '../../lib/task-api.ts';
import { type Lines, PLAIN_MARK, section } from '../haproxy/index.ts';
import type { Shard } from './admission.ts';
import { cookieLine, kindOf, routeLines } from './route-lines.ts';
import type { Route } from './routes.ts';
import type { Server } from './servers.ts';
import type { TlsFiles } from './tls-files.ts';

export interface Backend {
  name: string;
  /** The oldest of its routes. */
  route: Route;
  lines: Lines;
}

/** The servers that several backends have. Each is checked once, in a backend that serves nobody. */
interface SharedChecks {
  backend: string;
  servers: Map<string, string>;
}

const MANY_ROUTES = 1000;

/**
 * Each route has a backend of its own, and with it its own metrics. But each backend also keeps its own idle
 * connections, so with many routes those that are alike share one.
 */
export function backendsOf(shard: Shard, files: TlsFiles): Map<Route, Backend> {
  const shares = shard.given.shareBackends ?? shard.admitted.length > MANY_ROUTES;
  const alike = new Map<string, Backend>();
  const numbers = new Map<string, number>();
  const numberOfList = new Map<Server[], number>();
  return new Map(
    shard.admitted.map((admission) => {
      const { route } = admission;
      const name = `${kindOf(route)}:${shard.name}:${route.namespace}:${route.name}`;
      const lines = routeLines(shard, admission, name, files);
      const { cookie, rateLimit, serverMaxconn } = route.given;
      const servers = remember(numberOfList, route.servers, () => {
        const text = route.servers.map((server) => `${server.name} ${server.weight}`).join();
        return remember(numbers, text, () => numbers.size);
      });
      const key =
        shares && !rateLimit && !serverMaxconn ? JSON.stringify([kindOf(route), lines, cookie, servers]) : name;
      return [route, remember(alike, key, () => ({ name, route, lines }))];
    }),
  );
}

export function sharedChecks(router: string, backends: Backend[]): SharedChecks {
  const seen = new Set<string>();
  const servers = new Map<string, string>();
  for (const { name, endpoint } of backends.flatMap(({ route }) => (canShareChecks(route) ? route.servers : []))) {
    if (seen.has(name)) servers.set(name, endpoint);
    seen.add(name);
  }
  return { backend: `provision:checks:${router}`, servers };
}

export function backendSection({ name, route, lines }: Backend, checks: SharedChecks): string {
  const isPlain = lines.length === 0 && (route.given.cookie === undefined || route.termination === 'passthrough');
  const servers = route.servers.map(({ name: server, endpoint, weight }) => {
    const check = canShareChecks(route) && checks.servers.has(server) ? `track ${checks.backend}/${server}` : 'check';
    return `server ${server} ${endpoint} weight ${weight} ${check}`;
  });
  return section(`backend ${name}${isPlain ? PLAIN_MARK : ''}`, [cookieLine(route, name), ...lines, ...servers]);
}

function canShareChecks({ termination, given }: Route): boolean {
  return termination !== 'reencrypt' && given.checkInterval === undefined;
}
