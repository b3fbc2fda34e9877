import { field, type Static } from '../../lib/task-api.ts';

const { choice, either, flag, integer, list, mapOf, object, off, optional, port, secret, text } = field;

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
  connect: optional(time('For one attempt to reach a server.', '2s')),
  client: optional(time('Until an idle client is cut off.', '4h')),
  server: optional(time('Until an idle server is cut off.', '4h')),
  tunnel: optional(time('Replaces `client` and `server` once a connection is established.')),
  clientFin: optional(time('For a client that has half closed.', '1m')),
};

const checkType = choice(['https', 'http', 'tcp', 'none'], {
  description: 'Default: `https` for `api`, otherwise `tcp`.',
});
const check = object({
  type: optional(checkType),
  path: optional(
    text({
      pattern: '^/\\S*$',
      expected: 'a path such as /readyz',
      description: 'The path that must answer 200. Default: `/readyz` for `api`, otherwise `/`.',
    }),
  ),
  port: optional(port({ description: 'Default: `targetPort`.' })),
  interval: optional(time('Two failures take a server out, and two successes bring it back.', '2s')),
});

const frontend = object(
  {
    port: optional(port({ description: 'Where the balancers listen.' })),
    targetPort: optional(
      port({
        description:
          'Where the servers listen. Default: 6443, 80 and 443 for the three default frontends, otherwise `port`.',
      }),
    ),
    to: optional(text({ description: 'The servers: a role, or any selector that `--hosts` takes.' })),
    algorithm: optional(choice(ALGORITHMS, { default: 'roundrobin', description: 'How a server is chosen.' })),
    proxyProtocol: optional(
      either([flag(), choice(['v1', 'v2'])], {
        default: false,
        description: "Tells servers the client's address; `true` is `v1`.",
      }),
    ),
    allow: optional(list(source, { minItems: 1, description: 'Only these sources may connect.' })),
    deny: optional(
      list(source, { blankIsAbsent: true, description: 'These sources may not connect, even if `allow` lists them.' }),
    ),
    check: optional(either([checkType, check], { description: 'The health check, or just its type.' })),
    timeouts: optional(object(timeouts, { blankIsAbsent: true, description: 'Overrides `loadBalancer.timeouts`.' })),
    maxconn: optional(integer(1, 10_000_000, { description: 'The connection limit of this frontend.' })),
    protocol: optional(
      choice(['http', 'https', 'tcp'], {
        description:
          'The protocol of the clients, which decides the response during maintenance. Default: `tcp`, except for `http` and `https`.',
      }),
    ),
    raw: optional(
      object(
        {
          frontend: optional(rawLines('Lines for its frontend.')),
          backend: optional(rawLines('Lines for its backend.')),
        },
        { description: 'HAProxy lines, copied unchanged.' },
      ),
    ),
  },
  { blankIsAbsent: true },
);

export const statsAccess = {
  listen: optional(
    choice(['loopback', 'node', 'all'], {
      default: 'loopback',
      description: "`node` is the node's own address. Anything but `loopback` needs a password.",
    }),
  ),
  username: optional(
    text({
      pattern: '^[\\w.@-]+$',
      expected: 'a name of letters, digits, ".", "_", "@" and "-"',
      default: 'admin',
      description: 'The login.',
    }),
  ),
  password: optional(secret({ description: 'Its password.' })),
  prometheus: optional(
    flag({ default: true, description: 'False for an HAProxy that was built without the exporter.' }),
  ),
};

const stats = object({
  port: optional(
    port({ default: 8404, description: 'The page is at `/`, the CSV at `/;csv`, Prometheus metrics at `/metrics`.' }),
  ),
  ...statsAccess,
});

export const logDestination = {
  target: optional(
    text({
      pattern: '^[\\w./:@\\[\\]-]+$',
      expected: 'a socket such as /dev/log, or HOST:PORT',
      default: '/dev/log',
      description: 'A syslog socket or UDP address.',
    }),
  ),
  facility: optional(
    text({
      pattern: '^(daemon|user|local[0-7])$',
      expected: 'daemon, user, or local0 to local7',
      default: 'local0',
      description: 'The syslog facility.',
    }),
  ),
};

const loadBalancer = object({
  frontends: optional(
    mapOf(either([frontend, off()], { blankIsAbsent: true }), {
      propertyNames: field.identifier(),
      blankIsAbsent: true,
      description: 'Adds frontends, or overrides keys of `api`, `http` and `https`. `false` removes a frontend.',
    }),
  ),
  timeouts: optional(
    object(
      { ...timeouts, hardStop: optional(time('How long connections may outlive a reload.', '24h')) },
      { blankIsAbsent: true, description: 'For all frontends.' },
    ),
  ),
  maxconn: optional(
    integer(1, 10_000_000, { description: "Connections on one balancer. Default: what the unit's file limit allows." }),
  ),
  threads: optional(integer(1, 64, { description: 'Default: one for each processor.' })),
  logging: optional(
    either(
      [
        object({
          ...logDestination,
          connections: optional(
            flag({
              default: false,
              description: 'Log every connection, and not only failed ones and changes of health.',
            }),
          ),
        }),
        off(),
      ],
      { description: '`false` logs nothing.' },
    ),
  ),
  stats: optional(
    either([stats, flag()], { default: false, description: 'The stats page and metrics; `true` takes the defaults.' }),
  ),
  maintenance: optional(
    object(
      {
        retryAfter: optional(integer(1, 86_400, { default: 300, description: 'Seconds, for the Retry-After header.' })),
        certificate: optional(
          text({
            description:
              'A PEM file with the chain. With it, `https` frontends answer 503. Without it, they refuse connections.',
          }),
        ),
        key: optional(secret({ description: "The certificate's private key, as PEM." })),
      },
      { blankIsAbsent: true, description: 'What business VIPs answer during maintenance.' },
    ),
  ),
  raw: optional(
    object(
      {
        global: optional(rawLines('Lines for `global`.')),
        defaults: optional(rawLines('Lines for `defaults`.')),
        sections: optional(text({ description: 'Whole sections, added at the end.' })),
      },
      { blankIsAbsent: true, description: 'HAProxy lines, copied unchanged.' },
    ),
  ),
  config: optional(text({ description: 'A whole configuration, in place of the generated one.' })),
  configFile: optional(text({ description: 'Like `config`, but read from a file.' })),
  install: optional(
    flag({ default: true, description: 'With `false`, you install HAProxy, socat and Keepalived yourself.' }),
  ),
  service: optional(
    object(
      {
        unit: optional(
          text({
            pattern: '^\\w[\\w@.-]*$',
            expected: 'a unit name',
            default: 'haproxy',
            description: 'The systemd unit. It must support `systemctl reload`.',
          }),
        ),
        config: optional(path('The file that the unit loads.', '/etc/haproxy/haproxy.cfg')),
        socket: optional(path('The admin socket, in a folder that exists.', '/var/lib/haproxy/provision.sock')),
        validate: optional(
          text({
            pattern: '%s',
            expected: 'a command with %s in place of the file',
            default: 'haproxy -c -f %s',
            description: 'Checks a staged configuration.',
          }),
        ),
        user: optional(
          text({
            pattern: '^\\w[\\w.-]*$',
            expected: 'a user name',
            default: 'haproxy',
            description: 'The user and group that HAProxy runs as.',
          }),
        ),
      },
      { blankIsAbsent: true, description: "For an HAProxy that is not the distribution's package." },
    ),
  ),
});

export const sections = {
  loadBalancer: either([loadBalancer, off()], { description: 'HAProxy on the balancers; `false` removes it.' }),
};

export type BalancerSection = Static<typeof loadBalancer>;
export type FrontendSection = Static<typeof frontend>;
