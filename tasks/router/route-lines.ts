// The lines that a route's settings make in its backend.
import { createHash } from 'node:crypto';
import { canonicalCidr, isCidr } from '../../lib/task-api.ts';
import { type Lines, word } from '../haproxy/index.ts';
import type { Admission, Shard } from './admission.ts';
import { headerLines } from './headers.ts';
import type { Route } from './routes.ts';
import type { TlsFiles } from './tls-files.ts';

/** `https` is for a route that plain HTTP never reaches, so that its cookie is Secure. */
export type Kind = 'http' | 'https' | 'tcp';

export const COOKIE_FLAGS = 'insert indirect nocache httponly dynamic';

export function kindOf({ termination, given }: Route): Kind {
  if (termination === 'passthrough') return 'tcp';
  return termination && given.tls?.insecureEdgeTerminationPolicy !== 'Allow' ? 'https' : 'http';
}

/** All but its cookie and its servers. A plain route has none. */
export function routeLines(shard: Shard, admission: Admission, backend: string, files: TlsFiles): Lines {
  const { route } = admission;
  const { requestHeaders, hsts } = route.given;
  return [
    balanceLine(route),
    ...timeoutLines(route),
    ...protectionLines(route, backend),
    ...headerLines(requestHeaders),
    hsts && `http-after-response set-header Strict-Transport-Security ${word(hsts)} if { ssl_fc }`,
    serverOptions(shard, admission, files),
  ].filter(Boolean);
}

// A spare backend works the same name out for each request.
function digestOf(backend: string): string {
  return createHash('sha1').update(backend).digest('hex').slice(0, 16);
}

export function cookieLine(route: Route, backend: string): string | undefined {
  const { cookie = {} } = route.given;
  if (!cookie || route.termination === 'passthrough') return undefined;
  const secure = kindOf(route) === 'https' ? ' secure' : '';
  const sameSite = cookie.sameSite ? ` attr SameSite=${cookie.sameSite}` : '';
  return `cookie ${cookie.name ?? `route-${digestOf(backend)}`} ${COOKIE_FLAGS}${secure}${sameSite}`;
}

function balanceLine({ termination, given }: Route): string | false {
  const inherited = termination === 'passthrough' ? 'source' : 'roundrobin';
  const algorithm = given.balance ?? (given.alternateBackends?.length ? 'roundrobin' : inherited);
  return algorithm !== inherited && `balance ${algorithm}`;
}

function timeoutLines({ termination, given: { timeout, tunnelTimeout } }: Route): Lines {
  const tunnel = termination === 'passthrough' ? timeout : tunnelTimeout;
  return [timeout && `timeout server ${timeout}`, tunnel && `timeout tunnel ${tunnel}`];
}

function protectionLines({ termination, given: { allow, rateLimit } }: Route, backend: string): Lines {
  const isTcp = termination === 'passthrough';
  const rule = isTcp ? 'tcp-request content' : 'http-request';
  const refuse = (status: number): string => `${rule} ${isTcp ? 'reject' : `deny deny_status ${status}`}`;
  const sources = allow?.map((source) => `acl allowed src ${isCidr(source) ? canonicalCidr(source) : source}`);
  const allowLines = sources ? [...sources, `${refuse(403)} unless allowed`] : [];
  if (!rateLimit) return allowLines;
  const { concurrentConnections, connectionRate, requestRate } = rateLimit;
  const beyond = (counter: string, limit?: number): string | false =>
    limit !== undefined && `${refuse(429)} if { ${counter}(1) gt ${limit} }`;
  // HAProxy's own conn_rate would count each request of a kept-alive connection.
  const counted = `sess.counted_${digestOf(backend)}`;
  return [
    ...allowLines,
    'stick-table type ipv6 size 100k expire 30s store conn_cur,gpc0,gpc0_rate(3s),http_req_rate(10s)',
    `${rule} track-sc1 src`,
    `${rule} sc-inc-gpc0(1) unless { var(${counted}) -m found }`,
    beyond('sc_conn_cur', concurrentConnections),
    connectionRate !== undefined && `${beyond('sc_gpc0_rate', connectionRate)} !{ var(${counted}) -m found }`,
    `${rule} set-var(${counted}) bool(1)`,
    beyond('sc_http_req_rate', requestRate),
  ];
}

function serverOptions(shard: Shard, { route, host }: Admission, files: TlsFiles): string | false {
  const { checkInterval, serverMaxconn, tls } = route.given;
  // A public CA vouches for anyone, so without a CA of the route's own a name is always verified.
  const name = tls?.destinationName ?? (route.destinationCa ? undefined : host);
  const options = [
    checkInterval && `inter ${checkInterval}`,
    serverMaxconn && `maxconn ${serverMaxconn}`,
    route.termination === 'reencrypt' && [
      `ssl verify required ca-file ${route.destinationCa ? files.authorities(route.destinationCa) : '@system-ca'}`,
      name && `sni str(${name}) check-sni ${name} verifyhost ${name}`,
      shard.given.http2 !== false && 'alpn h2,http/1.1',
    ],
  ]
    .flat()
    .filter(Boolean);
  return options.length > 0 && `default-server ${options.join(' ')}`;
}
