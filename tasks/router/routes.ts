import type { X509Certificate } from 'node:crypto';
import { type Path, type ReadContext, reportRepeats } from '../../lib/task-api.ts';
import type { Identity, TlsReader } from '../certificates/index.ts';
import { canonicalDomain } from './fields.ts';
import type { Labels } from './label-selector.ts';
import type { RouteSection } from './route-schema.ts';
import { type Server, serverReader } from './servers.ts';

export interface Route {
  name: string;
  namespace: string;
  namespaceLabels: Labels;
  /** Its place in the `routes` list, and so its age. */
  index: number;
  host: string | undefined;
  /** As clients send it. "/" stands for all. */
  path: string;
  isWildcard: boolean;
  termination: 'edge' | 'passthrough' | 'reencrypt' | undefined;
  servers: Server[];
  identity: Identity | undefined;
  destinationCa: X509Certificate[] | undefined;
  given: RouteSection;
}

const NEEDS_HTTP = ['cookie', 'tunnelTimeout', 'requestHeaders', 'hsts'] as const;
const DELETE_OR_CHANGE = 'Delete it, or change "termination".';
const FRAMING_HEADERS = /^(content-length|transfer-encoding|connection|upgrade)$/i;

export function readRoutes(
  context: ReadContext,
  given: RouteSection[],
  tlsReader: TlsReader,
  labelsOf: (namespace: string) => Labels,
): Route[] {
  const serversOf = serverReader(context);
  const routes = given.flatMap((route, index): Route => {
    const path = ['routes', index];
    const { tls } = route;
    checkRoute(context, route, path);
    const hasOwnCertificate =
      tls && tls.termination !== 'passthrough' && (tls.certificate ?? tls.key ?? tls.caCertificate);
    const namespace = route.namespace ?? 'default';
    return {
      name: route.name,
      namespace,
      namespaceLabels: labelsOf(namespace),
      index,
      host: route.host && canonicalDomain(route.host),
      path: route.path?.replaceAll(/[^ -~]+/g, encodeURIComponent) ?? '/',
      isWildcard: route.wildcardPolicy === 'Subdomain',
      termination: tls?.termination,
      servers: serversOf(route, path),
      identity: hasOwnCertificate
        ? tlsReader.identity(tls, [...path, 'tls'], `tls/${namespace}/${route.name}`)
        : undefined,
      destinationCa: tls?.destinationCACertificate
        ? tlsReader.chain(tls.destinationCACertificate, [...path, 'tls', 'destinationCACertificate'])
        : undefined,
      given: route,
    };
  });
  reportRepeats(context, routes, idOf, ({ index }) => ['routes', index, 'name']);
  return routes;
}

export function idOf({ namespace, name }: Pick<Route, 'namespace' | 'name'>): string {
  return `${namespace}/${name}`;
}

export function checkHeaders(context: ReadContext, headers: Record<string, string> | undefined, path: Path): void {
  for (const name of Object.keys(headers ?? {}).filter((key) => FRAMING_HEADERS.test(key)))
    context.error(
      [...path, 'requestHeaders', name],
      'this header frames the request, so it cannot be set',
      'Delete it.',
    );
}

// A setting that would silently do nothing is an error: it may be the one that protects the route.
function checkRoute(context: ReadContext, route: RouteSection, path: Path): void {
  const { tls } = route;
  const refuse = (value: unknown, keys: Path, message: string, remedy = DELETE_OR_CHANGE): void => {
    if (value) context.error([...path, ...keys], message, remedy, [[...path, 'tls']]);
  };
  checkHeaders(context, route.requestHeaders, path);
  if (route.wildcardPolicy === 'Subdomain') {
    const isBare = route.host !== undefined && !canonicalDomain(route.host).includes('.');
    refuse(isBare, ['host'], 'a wildcard needs a domain', 'www.example.test stands for *.example.test.');
  }
  if (!tls) return refuse(route.hsts, ['hsts'], 'HSTS needs TLS', 'Add tls: { termination: edge }.');
  if (tls.termination !== 'reencrypt') {
    for (const key of ['destinationCACertificate', 'destinationName'] as const)
      refuse(tls[key], ['tls', key], 'only a reencrypt route verifies its servers');
  }
  if (tls.termination !== 'passthrough') return;
  const blind = 'a passthrough route is not decrypted, so this cannot apply';
  refuse(route.path !== '/' && route.path, ['path'], blind);
  for (const key of NEEDS_HTTP) refuse(route[key], [key], blind);
  for (const key of ['certificate', 'key', 'caCertificate'] as const) refuse(tls[key], ['tls', key], blind);
  refuse(route.rateLimit?.requestRate, ['rateLimit', 'requestRate'], blind);
  refuse(
    tls.insecureEdgeTerminationPolicy === 'Allow',
    ['tls', 'insecureEdgeTerminationPolicy'],
    'the servers of a passthrough route speak no plain HTTP',
    'Choose Redirect or None.',
  );
}
