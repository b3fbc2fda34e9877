import { allOptional, defaultsOf, field, partial, type Static, subsection } from '../../lib/task-api.ts';
import { logDestination, statsAccess, time } from '../haproxy/index.ts';
import { domain, headers, labels, objectName } from './fields.ts';
import { identityFields, route } from './route-schema.ts';

const { address, choice, either, flag, integer, list, object, off, optional, port, text } = field;

export const MAX_ROUTES = 20_000;

const mutualTls = object(
  {
    auth: choice(['required', 'optional', 'none'], { description: 'Whether clients must show a certificate.' }),
    ...allOptional({
      ca: text({ description: "A file or inline PEM with the CAs of clients' certificates." }),
      crl: text({ description: "A file with those CAs' revocation lists." }),
      subjectFilter: text({
        description: 'A regular expression that the subject, written as `/O=x/CN=y`, must contain.',
      }),
    }),
  },
  { description: 'Client certificates, for edge and re-encrypt routes.' },
);

const timeouts = subsection('For all its routes.', {
  httpRequest: time('For receiving all request headers, against slowloris attacks.', '10s'),
  httpKeepAlive: time('Between two requests.', '300s'),
  connect: time('For one attempt to reach a server.', '5s'),
  client: time('Until a silent client is cut off.', '30s'),
  server: time("For a server's answer.", '30s'),
  tunnel: time('For idle WebSockets and passthrough connections.', '1h'),
});

const router = object({
  name: text({
    pattern: '^[A-Za-z0-9][\\w-]{0,39}$',
    expected: 'a name of up to 40 letters, digits, "_" and "-"',
    description: 'Unique.',
  }),
  ...allOptional({
    vips: list(address(), {
      minItems: 1,
      description: 'The VIPs that it listens on. Default: the same addresses as the frontends.',
    }),
    nodes: text({ description: 'A selector of its balancers. Default: those that may hold its VIPs.' }),
    httpPort: port({ default: 80, description: 'For plain HTTP.' }),
    httpsPort: port({ default: 443, description: 'For TLS.' }),
    routeSelector: text({ description: 'A Kubernetes label selector of its routes.' }),
    namespaceSelector: text({ description: "A label selector of its routes' namespaces." }),
    subdomain: text({
      description: 'For routes without a host: a suffix, or a template with `${name}` and `${namespace}`.',
    }),
    forceSubdomain: flag({ default: false, description: "`subdomain` replaces the routes' own hosts too." }),
    canonicalHostname: domain("The router's own name, for CNAME records."),
    allowedDomains: list(domain('With its subdomains.'), {
      minItems: 1,
      description: 'Admits only hosts in these domains.',
    }),
    deniedDomains: list(domain('With its subdomains.'), { description: 'Rejects hosts in these domains.' }),
    allowWildcards: flag({ default: false, description: 'Admits routes with `wildcardPolicy: Subdomain`.' }),
    namespaceOwnership: flag({ default: true, description: 'False lets namespaces share a host.' }),
    defaultCertificate: either([text(), partial(identityFields)], {
      description:
        'For routes without their own certificate. A string names one PEM file with chain and key. Default: generated.',
    }),
    strictSni: flag({ default: false, description: 'Refuses a handshake unless its SNI is the host of a TLS route.' }),
    ciphers: either(
      [
        text({
          pattern: '^(modern|intermediate|old|[!+@-]?[a-z]?[A-Z\\d][\\w+=@!:.-]*)$',
          expected: 'modern, intermediate, old, or OpenSSL cipher names joined by ":"',
        }),
        list(text({ pattern: '^[\\w+=@!.-]+$', expected: 'an OpenSSL cipher name' }), { minItems: 1 }),
      ],
      { default: 'intermediate', description: '`modern`, `intermediate`, `old`, or a list of ciphers.' },
    ),
    mutualTls,
    http2: flag({ default: true, description: 'Offers HTTP/2 to TLS clients and re-encrypt servers.' }),
    forwardedHeaders: choice(['append', 'replace', 'if-none', 'never'], {
      default: 'append',
      description: "What happens to a client's own `Forwarded` and `X-Forwarded-*` headers.",
    }),
    requestHeaders: headers('Set on each request.'),
    timeouts,
    maxconn: integer(1, 10_000_000, { description: 'Connections on each of its two ports.' }),
    threads: integer(1, 64, { description: 'HAProxy threads on its balancers, like `loadBalancer.threads`.' }),
    extendedLogging: either([partial(logDestination), flag()], {
      default: false,
      description: 'Logs every request to syslog.',
    }),
    metrics: either(
      [partial({ port: port({ default: 1936, description: 'Where they are served.' }), ...statsAccess }), off()],
      { description: 'Prometheus metrics, the stats page and `/healthz`; `false` serves none.' },
    ),
    shareBackends: flag({
      description: 'Routes with the same servers and settings share a backend. Default: on above 1000 routes.',
    }),
    spareBackends: integer(0, 1000, {
      default: 20,
      description: 'How many plain routes of each kind can be added between reloads.',
    }),
  }),
});

const ingressKeys = {
  defaultCertificate: text({
    pattern: '^[a-z\\d][a-z\\d-]*/[a-z\\d][a-z\\d.-]*$',
    expected: 'a TLS Secret as NAMESPACE/NAME',
    default: 'ingress-nginx/default-certificate',
    description: 'The TLS Secret for hosts without their own.',
  }),
  ...identityFields,
  useForwardedHeaders: flag({
    default: false,
    description: 'Trusts `X-Forwarded-*` from an HTTP proxy in front of the balancers.',
  }),
  requestHeaders: headers("Set on each request; nginx's variables are expanded."),
};
const ingress = subsection(
  'The ingress controller in the cluster. Only for [`provision export`](exports.md).',
  ingressKeys,
);

const routesFrom = partial(
  {
    kubectl: list(text({ verbatim: true }), {
      minItems: 1,
      default: ['kubectl'],
      description: 'The program and its first arguments, such as `[oc, --context, prod]`. It runs on this machine.',
    }),
    namespaces: list(text({ pattern: '^[a-z\\d]([a-z\\d-]{0,61}[a-z\\d])?$', expected: 'the name of a namespace' }), {
      minItems: 1,
      description: 'Reads only these. Default: all.',
    }),
    to: text({
      description: "A selector of nodes, whose node ports are the servers. Default: the pods' own addresses.",
    }),
    allowEmpty: flag({
      default: false,
      description: 'Accepts an answer that leaves no Route with a server, and so removes them all.',
    }),
  },
  { description: "Adds [a cluster's Routes](router.md#following-a-cluster) to `routes`, as they are at each run." },
);

export const DEFAULT_INGRESS = defaultsOf(ingress);
export const DEFAULT_TIMEOUTS = defaultsOf(timeouts);

export const sections = {
  routers: list(router, { description: 'HTTP routers on the balancers. `[]` removes them.' }),
  routes: list(route, { maxItems: MAX_ROUTES, description: 'What the routers serve, oldest first.' }),
  routesFrom,
  namespaces: list(
    object({
      name: objectName('The name that routes use in `namespace`.'),
      labels: optional(labels("For routers' `namespaceSelector`.")),
    }),
    { blankIsAbsent: true, description: "Labels of routes' namespaces." },
  ),
  ingress,
  ingressNginx: subsection('Another name of `ingress`.', ingressKeys),
};

export type Sections = { [K in keyof typeof sections]: Static<(typeof sections)[K]> };
export type RouterSection = Static<typeof router>;
