import { type NodeContext, type Topology, withPort } from '../../lib/task-api.ts';
import { ownAddresses, statsAddresses } from './binds.ts';
import type { Frontend } from './frontends.ts';
import type { Balancer, MaintenanceRules, RoutingPart, Stats } from './model.ts';
import { ROUTERS_MARK } from './routing.ts';
import { DEFAULT_LOG, DEFAULT_TIMEOUTS } from './schema.ts';
import { pathsOf } from './switches.ts';
import { bindLines, type Lines, section, timeoutLines, word } from './syntax.ts';

interface RenderInput extends NodeContext<Balancer> {
  routers?: RoutingPart;
  /** For haproxy-mntc.cfg: maintenance is on, whatever the switch says. */
  forcesMaintenance?: boolean;
}

/** What a diff must hide, also in a configuration that someone else wrote. */
export const SECRET_PATTERNS = [
  '(?<=password[ \\t]).*',
  '(?<=stats[ \\t]+auth[ \\t]).*',
  '(?<=[Aa]uthorization[:\\\\ \\t]+)\\S.*',
];

// Frontends' names cannot hold a colon, so these never collide with them.
const MAINTENANCE = 'provision:maintenance';
const MAINTENANCE_TLS = 'provision:maintenance-tls';
const STATS = 'provision:stats';
const HEADER = '# Managed by provision: `provision apply` undoes edits made here.\n';

export function renderConfig(input: RenderInput): string {
  const { settings: balancer, routers } = input;
  const adminSocket = `stats socket ${balancer.service.socket} mode 600 level admin expose-fd listeners`;
  if (balancer.wholeConfig !== undefined)
    return [HEADER, section('global', [adminSocket]), balancer.wholeConfig].join('\n');
  return [
    HEADER,
    section('global', [adminSocket, globalLines(input)]),
    section('defaults', defaultsLines(balancer)),
    ...balancer.frontends
      .filter(({ port }) => ownAddresses(port, input).length > 0)
      .flatMap((frontend) => frontendSections(frontend, input)),
    ...(businessVips(input).length > 0 ? maintenanceSections(balancer) : []),
    ...(balancer.stats ? statsSections(STATS, balancer.stats, input) : []),
    ...(balancer.raw?.sections ? [`${balancer.raw.sections}\n`] : []),
    // Last, because they bring defaults of their own.
    ...(routers ? [ROUTERS_MARK, ...routers.sections(maintenanceRules(input))] : []),
  ].join('\n');
}

export function businessVips({ vips = [] }: Topology): string[] {
  return vips
    .filter(({ purpose }) => purpose === 'business')
    .map(({ ip }) => ip)
    .toSorted();
}

function globalLines({ settings, routers }: RenderInput): Lines {
  const { service, logging = {}, maxconn, threads, timeouts, raw } = settings;
  return [
    `user ${service.user}`,
    `group ${service.user}`,
    logging && `log ${logging.target ?? DEFAULT_LOG.target} ${logging.facility ?? DEFAULT_LOG.facility}`,
    maxconn !== undefined && `maxconn ${maxconn}`,
    threads !== undefined && `nbthread ${threads}`,
    `hard-stop-after ${timeouts?.hardStop ?? DEFAULT_TIMEOUTS.hardStop}`,
    // After a reload every server counts as healthy until its first check.
    'max-spread-checks 100ms',
    routers?.global,
    raw?.global,
  ];
}

function defaultsLines({ logging = {}, timeouts = {}, raw }: Balancer): Lines {
  return [
    'mode tcp',
    logging && ['log global', 'option tcplog', 'option dontlognull', !logging.connections && 'option dontlog-normal'],
    'option tcpka',
    'retries 3',
    'option redispatch 1',
    timeoutLines({ ...DEFAULT_TIMEOUTS, ...timeouts }, ['connect', 'client', 'server', 'tunnel', 'clientFin']),
    raw?.defaults,
  ];
}

// From 3.3 on, HAProxy refuses a frontend and a backend of one name. "listen" gives both that name in logs and metrics.
function frontendSections(frontend: Frontend, input: RenderInput): string[] {
  const { name, raw } = frontend;
  const [front, back] = [frontendLines(frontend, input), backendLines(frontend)];
  if (!raw.backend?.length) return [section(`listen ${name}`, [front, back])];
  // There, the operator's backend rules would also meet the connections that go to another backend.
  return [section(`frontend ${name}:in`, [front, `default_backend ${name}`]), section(`backend ${name}`, back)];
}

function frontendLines(frontend: Frontend, input: RenderInput): Lines {
  const { port, allow, deny, maxconn, timeouts, raw } = frontend;
  return [
    bindLines(ownAddresses(port, input), port),
    maxconn !== undefined && `maxconn ${maxconn}`,
    timeoutLines(timeouts, ['client', 'clientFin']),
    // One source a line: HAProxy limits the words of a line.
    deny.map((source) => `acl denied src ${source}`),
    deny.length > 0 && 'tcp-request connection reject if denied',
    allow.map((source) => `acl allowed src ${source}`),
    allow.length > 0 && 'tcp-request connection reject unless allowed',
    maintenanceLines(frontend, input),
    raw.frontend,
  ];
}

function maintenanceLines({ protocol }: Frontend, input: RenderInput): Lines {
  const { tls } = input.settings.maintenance;
  const answerer = { http: MAINTENANCE, https: tls && MAINTENANCE_TLS, tcp: undefined }[protocol];
  return duringMaintenance(answerer ? `use_backend ${answerer}` : 'tcp-request connection reject', input);
}

function maintenanceRules(input: RenderInput): MaintenanceRules {
  const refusal = input.settings.maintenance.tls ? `use_backend ${MAINTENANCE_TLS}` : 'tcp-request content reject';
  return {
    http: duringMaintenance(maintenanceAnswer(input.settings), input),
    passthrough: (condition) => duringMaintenance(refusal, input, ` ${condition}`),
  };
}

function duringMaintenance(rule: string, input: RenderInput, also = ''): Lines {
  const { settings: balancer, forcesMaintenance } = input;
  const vips = businessVips(input);
  if (vips.length === 0) return [];
  return [
    vips.map((ip) => `acl business dst ${ip}`),
    `acl maintenance ${forcesMaintenance ? 'always_true' : `str(mode),map(${pathsOf(balancer.service).map}) -m str on`}`,
    `${rule} if business maintenance${also}`,
  ];
}

function maintenanceAnswer({ service, maintenance: { retryAfter } }: Balancer): string {
  const body = `lf-string "%[str(message),map(${pathsOf(service).map}),url_dec]\\n"`;
  // `option httpclose` does not reach this answer, and a kept connection would stay with it after maintenance.
  return `http-request return status 503 content-type "text/plain; charset=utf-8" hdr Retry-After ${retryAfter} hdr Cache-Control no-store hdr Connection close ${body}`;
}

function backendLines({ servers, targetPort, algorithm, check, proxyProtocol, timeouts, raw }: Frontend): Lines {
  const checkOptions = [
    `check inter ${check.interval} fall 2 rise 2`,
    check.port && `port ${check.port}`,
    check.type === 'https' && 'check-ssl verify none',
  ];
  const options = [
    ...(check.type === 'none' ? [] : checkOptions),
    proxyProtocol && { v1: 'send-proxy', v2: 'send-proxy-v2' }[proxyProtocol],
  ].filter(Boolean);
  const expected = check.status.length === 1 ? `status ${check.status[0]}` : `rstatus ^(${check.status.join('|')})$`;
  return [
    `balance ${algorithm}`,
    // So that a drain or a new server moves only its own share of the clients.
    algorithm === 'source' && 'hash-type consistent',
    timeoutLines(timeouts, ['connect', 'server', 'tunnel']),
    check.type.startsWith('http') && [`option httpchk GET ${word(check.path)}`, `http-check expect ${expected}`],
    options.length > 0 && `default-server ${options.join(' ')}`,
    raw.backend,
    servers.map(({ name, address }) => `server ${name} ${withPort(address, targetPort)}`),
  ];
}

function maintenanceSections(balancer: Balancer): string[] {
  const { certificate } = pathsOf(balancer.service);
  const { tls } = balancer.maintenance;
  const answer = ['mode http', 'timeout http-request 10s', maintenanceAnswer(balancer)];
  // A TCP frontend cannot end TLS for some connections only, so those take a second hop.
  const hop = 'abns@provision-maintenance';
  const tlsSections = [
    section(`backend ${MAINTENANCE_TLS}`, [`server provision:local ${hop}`]),
    section(`frontend ${MAINTENANCE_TLS}:in`, [
      `bind ${hop} ssl crt ${certificate}`,
      'mode http',
      'no log',
      `default_backend ${MAINTENANCE}`,
    ]),
  ];
  return [section(`backend ${MAINTENANCE}`, answer), ...(tls ? tlsSections : [])];
}

export function statsSections(name: string, stats: Stats, context: NodeContext<Balancer>, more: Lines = []): string[] {
  const { node, secret } = context;
  const { port, login, prometheus } = stats;
  return [
    ...(login
      ? [section(`userlist ${name}`, [`user ${login.username} insecure-password ${word(secret(login.password))}`])]
      : []),
    section(`frontend ${name}`, [
      bindLines(statsAddresses(node, stats, context), port),
      'mode http',
      'timeout client 30s',
      more,
      login && `http-request auth realm HAProxy unless { http_auth(${name}) }`,
      prometheus && 'http-request use-service prometheus-exporter if { path /metrics }',
      'stats enable',
      'stats uri /',
      'stats refresh 10s',
    ]),
  ];
}
