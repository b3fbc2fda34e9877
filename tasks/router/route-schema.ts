import { allOptional, field, partial, type Static } from '../../lib/task-api.ts';
import { source, time } from '../haproxy/index.ts';
import { domain, headers, labels, objectName } from './fields.ts';

const { choice, either, integer, list, object, off, port, secret, text } = field;

const backend = {
  to: text({ description: 'Nodes as servers: a role, or any selector that `--hosts` takes.' }),
  servers: list(text({ format: 'host-port', expected: 'a server such as 192.0.2.16:8080' }), {
    description: "Addresses or nodes' names, each with a port unless `targetPort` gives it.",
  }),
  targetPort: port({ description: "Where the servers listen. Default: the route's `targetPort`." }),
  weight: integer(0, 256, { default: 100, description: 'The weight of this backend, split among its servers.' }),
};

export const identityFields = {
  certificate: text({ description: "A PEM file or inline PEM: the server's certificate, then its chain." }),
  key: secret({
    description: "Its unencrypted key, or the name of its file. Default: the one in the certificate's file.",
  }),
  caCertificate: text({ description: 'CA certificates to add to the chain.' }),
};

const tls = object(
  {
    termination: choice(['edge', 'passthrough', 'reencrypt'], {
      aliases: { 're-encrypt': 'reencrypt' },
      description: 'Where TLS ends: at the router, at the servers, or at both.',
    }),
    ...allOptional({
      insecureEdgeTerminationPolicy: choice(['None', 'Allow', 'Redirect'], {
        default: 'None',
        description: 'What plain HTTP gets.',
      }),
      ...identityFields,
      destinationCACertificate: text({
        description: "For `reencrypt`: the CA of the servers. Default: the balancer's trust store.",
      }),
      destinationName: domain(
        'For `reencrypt`: the name to verify in server certificates. Default: the host, or none with `destinationCACertificate`.',
      ),
    }),
  },
  { description: 'Without it the route is plain HTTP only.' },
);

const limit = (description: string): ReturnType<typeof integer> => integer(1, 1_000_000, { description });

export const route = object({
  name: objectName('Unique in its namespace.'),
  ...allOptional({
    namespace: objectName('The namespace, which decides who owns the host.', 'default'),
    labels: labels("For routers' `routeSelector`."),
    host: domain(
      "Default: made from the router's `subdomain`.",
      'a DNS name such as shop.example.test (for a wildcard, add wildcardPolicy: Subdomain to such a name)',
    ),
    path: text({
      pattern: "^/([\\w.~!$&'()*+,;=:@/-]|%[0-9A-Fa-f]{2}|[\\u00a1-\\ud7ff]){0,1000}$",
      expected: 'a path such as /cart, with no query, and with spaces written as %20',
      description: 'A prefix of whole path segments. The longest match wins.',
    }),
    wildcardPolicy: choice(['None', 'Subdomain'], {
      default: 'None',
      description: '`Subdomain` replaces the first label of the host with `*`.',
    }),
    ...backend,
    targetPort: port({ description: 'Where the servers listen.' }),
    alternateBackends: list(partial(backend), { description: 'Further servers, with weights of their own.' }),
    tls,
    balance: choice(['roundrobin', 'leastconn', 'source', 'random'], {
      description: 'Default: `roundrobin`, but `source` for passthrough without `alternateBackends`.',
    }),
    cookie: either(
      [
        partial({
          name: text({
            pattern: '^\\w[\\w-]{0,99}$',
            expected: 'a name of letters, digits, "_" and "-"',
            description: "Default: made from the route's name.",
          }),
          sameSite: choice(['Strict', 'Lax', 'None'], { description: 'Its SameSite attribute.' }),
        }),
        off(),
      ],
      { description: 'The cookie that keeps a client on one server; `false` sets none.' },
    ),
    timeout: time("For a server's answer; with passthrough, for an idle connection."),
    tunnelTimeout: time('For an idle WebSocket.'),
    checkInterval: time('Between health checks of each server.'),
    serverMaxconn: limit('Connections to one server; more wait in a queue.'),
    requestHeaders: headers("Set on each request, after the router's."),
    hsts: text({
      pattern: '^max-age=\\d{1,10}( *; *(include[Ss]ub[Dd]omains|preload))*$',
      expected: 'a value such as max-age=31536000;includeSubDomains;preload',
      description: 'The Strict-Transport-Security header.',
    }),
    allow: list(source, { minItems: 1, description: 'Only these sources are served.' }),
    rateLimit: partial(
      {
        concurrentConnections: limit('Connections that are being served at once.'),
        connectionRate: limit('New connections in 3 s.'),
        requestRate: limit('Requests in 10 s.'),
      },
      { description: 'For each source address. Requests over a limit get 429.' },
    ),
  }),
});

export type RouteSection = Static<typeof route>;
export type BackendSection = Pick<RouteSection, keyof typeof backend>;
