import { defaultsOf, field, partial, type Static, subsection } from '../../lib/task-api.ts';

const { choice, either, flag, integer, list, mapOf, off, port, secret, text } = field;

const ALGORITHMS = ['roundrobin', 'leastconn', 'source', 'random', 'first'] as const;

export const time = (description: string, fallback?: string): ReturnType<typeof text> =>
  text({
    pattern: '^([1-9]\\d{0,5}(ms|s)|[1-9]\\d{0,3}m|([1-9]\\d?|[1-4]\\d\\d)h|([1-9]|1\\d)d)$',
    expected: 'a time with its unit, such as 500ms, 30s, 5m or 4h',
    description,
    default: fallback,
  });
const path = (description: string, fallback?: string): ReturnType<typeof text> =>
  text({ pattern: '^(/[\\w@.-]+)+$', expected: 'an absolute path without spaces', description, default: fallback });
const rawLines = (description: string): ReturnType<typeof list<ReturnType<typeof text>>> =>
  list(text(), { blankIsAbsent: true, description });
export const source = text({ format: 'address-or-cidr', expected: 'an address or a range such as 192.0.2.0/24' });

const timeouts = {
  connect: time('For one attempt to reach a server.', '2s'),
  client: time('Until an idle client is cut off.', '4h'),
  server: time('Until an idle server is cut off.', '4h'),
  tunnel: time('Replaces `client` and `server` once a connection is established.'),
  clientFin: time('For a client that has half closed.', '1m'),
};

const checkType = choice(['https', 'http', 'tcp', 'none'], {
  description: 'Default: `https` for `api`, otherwise `tcp`.',
});
const check = partial({
  type: checkType,
  path: text({
    pattern: '^/\\S*$',
    expected: 'a path such as /readyz',
    description: 'The path to ask. Default: `/readyz` for `api`, otherwise `/`.',
  }),
  status: list(integer(100, 599), {
    minItems: 1,
    description: 'The HTTP statuses that count as healthy. Default: 200, and for `api` also 401.',
  }),
  port: port({ description: 'Default: `targetPort`.' }),
  interval: time('Two failures take a server out, and two successes bring it back.', '2s'),
});

const frontend = partial(
  {
    port: port({ description: 'Where the balancers listen.' }),
    targetPort: port({
      description:
        'Where the servers listen. Default: 6443, 80 and 443 for the three default frontends, otherwise `port`.',
    }),
    to: text({ description: 'The servers: a role, or any selector that `--hosts` takes.' }),
    algorithm: choice(ALGORITHMS, { default: 'roundrobin', description: 'How a server is chosen.' }),
    proxyProtocol: either([flag(), choice(['v1', 'v2'])], {
      default: false,
      description: "Tells servers the client's address; `true` is `v1`.",
    }),
    allow: list(source, { minItems: 1, description: 'Only these sources may connect.' }),
    deny: list(source, {
      blankIsAbsent: true,
      description: 'These sources may not connect, even if `allow` lists them.',
    }),
    check: either([checkType, check], { description: 'The health check, or just its type.' }),
    timeouts: subsection('Overrides `loadBalancer.timeouts`.', timeouts),
    maxconn: integer(1, 10_000_000, { description: 'The connection limit of this frontend.' }),
    protocol: choice(['http', 'https', 'tcp'], {
      description:
        'The protocol of the clients, which decides the response during maintenance. Default: `tcp`, except for `http` and `https`.',
    }),
    raw: partial(
      {
        frontend: rawLines('Lines for its frontend.'),
        backend: rawLines('Lines for its backend.'),
      },
      { description: 'HAProxy lines, copied unchanged.' },
    ),
  },
  { blankIsAbsent: true },
);

export const statsAccess = {
  listen: choice(['loopback', 'node', 'all'], {
    default: 'loopback',
    description: "`node` is the node's own address. Anything but `loopback` needs a password.",
  }),
  username: text({
    pattern: '^[\\w.@-]+$',
    expected: 'a name of letters, digits, ".", "_", "@" and "-"',
    default: 'admin',
    description: 'The login.',
  }),
  password: secret({ description: 'Its password.' }),
  prometheus: flag({ default: true, description: 'False for an HAProxy that was built without the exporter.' }),
};

const stats = partial({
  port: port({
    default: 8404,
    description: 'The page is at `/`, the CSV at `/;csv`, Prometheus metrics at `/metrics`.',
  }),
  ...statsAccess,
});

export const logDestination = {
  target: text({
    pattern: '^[\\w./:@\\[\\]-]+$',
    expected: 'a socket such as /dev/log, or HOST:PORT',
    default: '/dev/log',
    description: 'A syslog socket or UDP address.',
  }),
  facility: text({
    pattern: '^(daemon|user|local[0-7])$',
    expected: 'daemon, user, or local0 to local7',
    default: 'local0',
    description: 'The syslog facility.',
  }),
};

const loadBalancer = partial({
  frontends: mapOf(either([frontend, off()], { blankIsAbsent: true }), {
    propertyNames: field.identifier(),
    blankIsAbsent: true,
    description: 'Adds frontends, or overrides keys of `api`, `http` and `https`. `false` removes a frontend.',
  }),
  timeouts: subsection('For all frontends.', {
    ...timeouts,
    hardStop: time('How long connections may outlive a reload.', '24h'),
  }),
  maxconn: integer(1, 10_000_000, {
    description: "Connections on one balancer. Default: what the unit's file limit allows.",
  }),
  threads: integer(1, 64, { description: 'Default: one for each processor.' }),
  logging: either(
    [
      partial({
        ...logDestination,
        connections: flag({
          default: false,
          description: 'Log every connection, and not only failed ones and changes of health.',
        }),
      }),
      off(),
    ],
    { description: '`false` logs nothing.' },
  ),
  stats: either([stats, flag()], {
    default: false,
    description: 'The stats page and metrics; `true` takes the defaults.',
  }),
  maintenance: subsection('What business VIPs answer during maintenance.', {
    retryAfter: integer(1, 86_400, { default: 300, description: 'Seconds, for the Retry-After header.' }),
    certificate: text({
      description:
        'A PEM file with the chain. With it, `https` frontends answer 503. Without it, they refuse connections.',
    }),
    key: secret({ description: "The certificate's private key, as PEM." }),
  }),
  raw: subsection('HAProxy lines, copied unchanged.', {
    global: rawLines('Lines for `global`.'),
    defaults: rawLines('Lines for `defaults`.'),
    sections: text({ description: 'Whole sections, added at the end.' }),
  }),
  config: text({ description: 'A whole configuration, in place of the generated one.' }),
  configFile: text({ description: 'Like `config`, but read from a file.' }),
  install: flag({ default: true, description: 'With `false`, you install HAProxy, socat and Keepalived yourself.' }),
  service: subsection("For an HAProxy that is not the distribution's package.", {
    unit: text({
      pattern: '^\\w[\\w@.-]*$',
      expected: 'a unit name',
      default: 'haproxy',
      description: 'The systemd unit. It must support `systemctl reload`.',
    }),
    config: path('The file that the unit loads.', '/etc/haproxy/haproxy.cfg'),
    socket: path('The admin socket, in a folder that exists.', '/var/lib/haproxy/provision.sock'),
    validate: text({
      pattern: '%s',
      expected: 'a command with %s in place of the file',
      default: 'haproxy -c -f %s',
      description: 'Checks a staged configuration.',
    }),
    user: text({
      pattern: '^\\w[\\w.-]*$',
      expected: 'a user name',
      default: 'haproxy',
      description: 'The user and group that HAProxy runs as.',
    }),
  }),
});

export const sections = {
  loadBalancer: either([loadBalancer, off()], { description: 'HAProxy on the balancers; `false` removes it.' }),
};

export const DEFAULT_LOG = defaultsOf(partial(logDestination));
export const DEFAULT_TIMEOUTS = defaultsOf(loadBalancer.properties.timeouts);
export const DEFAULT_SERVICE = defaultsOf(loadBalancer.properties.service);

export type BalancerSection = Static<typeof loadBalancer>;
export type FrontendSection = Static<typeof frontend>;
