import { groupBy } from '../../lib/task-api.ts';
import { type Balancer, type Lines, section, timeoutLines } from '../haproxy/index.ts';
import type { Shard } from './admission.ts';
import { type Backend, backendSection, sharedChecks } from './backends.ts';
import { COOKIE_FLAGS, type Kind, kindOf } from './route-lines.ts';
import { DEFAULT_TIMEOUTS } from './schema.ts';
import { serversIn } from './servers.ts';

// Beyond this, checks every 5 s would take a noticeable share of the balancer.
const MANY_SERVERS = 1000;
// Each backend pools idle connections of its own, and so many pools would use up what one server accepts.
const MANY_BACKENDS = 1000;

/** A router's sections around its frontends. They are the same on all its balancers. */
export function backendSections(
  shard: Shard,
  balancer: Balancer,
  backends: Backend[],
): { before: string; after: string } {
  const checks = sharedChecks(shard.name, backends);
  const base = `router:${shard.name}`;
  const routesOf = (...kinds: Kind[]): string[] =>
    backends.filter(({ route }) => kinds.includes(kindOf(route))).map((backend) => backendSection(backend, checks));
  const sparesOf = (kind: Kind): string[] =>
    Array.from(
      { length: shard.given.spareBackends ?? 20 },
      (_, index) => `backend ${kind}:${shard.name}:${index + 1}\n`,
    );
  const common = defaultsLines(shard, balancer);
  const http = [
    'mode http',
    common,
    hasCrowdedServer(backends) && 'http-reuse never',
    'balance roundrobin',
    `dynamic-cookie-key ${shard.name}`,
  ];
  const after = [
    section(
      `backend ${checks.backend}`,
      [...checks.servers].map(([name, endpoint]) => `server ${name} ${endpoint} check`),
    ),
    routesOf('http', 'https'),
    (['http', 'https'] as const).map((kind) => [
      section(`defaults ${base}:spare-${kind}`, [http, spareCookieLines(kind)]),
      sparesOf(kind).join(''),
    ]),
    section(`defaults ${base}:tcp`, ['mode tcp', common, 'balance source']),
    routesOf('tcp'),
    sparesOf('tcp').join(''),
  ];
  return { before: section(`defaults ${base}`, http), after: after.flat(2).join('\n') };
}

function hasCrowdedServer(backends: Backend[]): boolean {
  const endpoints = backends.flatMap(({ route }) => route.servers.map(({ endpoint }) => endpoint));
  return [...groupBy(endpoints, (endpoint) => endpoint).values()].some((same) => same.length > MANY_BACKENDS);
}

function defaultsLines({ given, admitted }: Shard, { logging }: Balancer): Lines {
  const timeouts = { ...DEFAULT_TIMEOUTS, ...given.timeouts, clientFin: '1s', serverFin: '1s', check: '5s' };
  const servers = new Set(serversIn(admitted).map(({ name }) => name));
  return [
    logging !== false && 'log global',
    'option dontlognull',
    'retries 3',
    'option redispatch 1',
    'hash-type consistent',
    timeoutLines(timeouts),
    `default-server inter ${servers.size > MANY_SERVERS ? '30s' : '5s'} fastinter 500ms fall 2 rise 2`,
  ];
}

// A backend's cookie has a fixed name, so a spare one translates. Clients then keep their servers through the next reload.
function spareCookieLines(kind: Kind): Lines {
  return [
    `cookie provision-spare ${COOKIE_FLAGS}${kind === 'https' ? ' secure' : ''}`,
    'http-request set-var(txn.cookie) var(txn.route),sha1,hex,lower,bytes(0,16)',
    String.raw`http-request replace-header Cookie '(.*)' '%[var(txn.cookie)];\1'`,
    String.raw`http-request replace-header Cookie '^(\w+);(.*)route-\1=(.*)' '\1;\2provision-spare=\3'`,
    String.raw`http-request replace-header Cookie '^\w+;(.*)' '\1'`,
    String.raw`http-after-response replace-header Set-Cookie '^provision-spare=(.*)' 'route-%[var(txn.cookie)]=\1'`,
  ];
}
