import { posix } from 'node:path';
import {
  type Balancer,
  bindLines,
  DEFAULT_LOG,
  type Lines,
  type MaintenanceRules,
  routerPathsOf,
  section,
} from '../haproxy/index.ts';
import type { Shard } from './admission.ts';
import { cipherOptions } from './ciphers.ts';
import { clientCertificateLines, FORGED_HEADER_LINES, forwardedLines, headerLines } from './headers.ts';
import { keyPrefix, PASSED_THROUGH, REDIRECT, type Scheme } from './route-map.ts';

interface FrontendInput {
  shard: Shard;
  balancer: Balancer;
  addresses: string[];
  maintenance: MaintenanceRules;
  /** The options that name its certificates. */
  certificates: string;
}

/** Port 443 only reads the name that a client asks for. What is not passed through takes a second hop, to end TLS. */
export function frontendSections(input: FrontendInput): string[] {
  const { shard, balancer, addresses, maintenance, certificates } = input;
  const { name, httpPort, httpsPort, given } = shard;
  // Only HAProxy's user may connect, since a PROXY header can claim any source.
  const hop = `unix@${posix.dirname(balancer.service.socket)}/router-${name}.sock`;
  // A standby lacks the VIP, and a reload can come before ip_nonlocal_bind is set: after a removal, or in a rollback.
  const binds = (port: number): Lines =>
    bindLines(addresses, port).map((line) => (shard.vips ? `${line} transparent` : line));
  const maxconn = given.maxconn !== undefined && `maxconn ${given.maxconn}`;
  const tls = [
    `ssl ${certificates}`,
    given.strictSni && 'strict-sni',
    cipherOptions(given.ciphers),
    `alpn ${given.http2 === false ? '' : 'h2,'}http/1.1`,
  ].filter(Boolean);
  const location = `https://%[var(txn.host)]${httpsPort === 443 ? '' : `:${httpsPort}`}%[pathq]`;
  return [
    section(`frontend router:${name}:http`, [
      binds(httpPort),
      maxconn,
      requestLines(input, 'http', [
        `http-request redirect location ${location} if { var(txn.route) -m str ${REDIRECT} }`,
      ]),
    ]),
    section(`frontend router:${name}:https`, [
      `bind ${hop} mode 600 user ${balancer.service.user} accept-proxy ${tls.join(' ')}`,
      requestLines(input, 'https', [
        clientCertificateLines(shard),
        // A browser reuses a connection for any host that its certificate covers; 421 makes it open another.
        `http-request deny deny_status 421 if { var(txn.route) -m str ${PASSED_THROUGH} } { fc_http_major eq 2 }`,
      ]),
    ]),
    section(`frontend router:${name}:sni`, [
      binds(httpsPort),
      'mode tcp',
      maxconn,
      logLines(input, 'tcplog'),
      'tcp-request inspect-delay 5s',
      'tcp-request content reject unless { req.ssl_hello_type 1 }',
      'tcp-request content set-var(txn.host) req.ssl_sni,lower,rtrim(.)',
      'tcp-request content set-var(txn.path) str(/)',
      lookupLines(input, 'tcp-request content', 'sni'),
      'acl passthrough var(txn.route) -m beg tcp:',
      'tcp-request content set-log-level silent unless passthrough',
      maintenance.passthrough('passthrough'),
      backendLines(balancer, 'passthrough'),
      `default_backend provision:tls:${name}`,
    ]),
    section(`backend provision:tls:${name}`, ['mode tcp', `server provision:local ${hop} send-proxy-v2`]),
  ];
}

function requestLines(input: FrontendInput, scheme: 'http' | 'https', own: Lines): Lines {
  const { shard, balancer, maintenance } = input;
  return [
    logLines(input, 'httplog'),
    // After a reload an idle connection serves one more request, so that no client runs into its closing.
    'option idle-close-on-response',
    maintenance.http,
    // A "/" would let the Host header choose the path, and a quote would let it add to Forwarded.
    `http-request deny deny_status 400 if { req.fhdr(host) -m sub / '"' }`,
    FORGED_HEADER_LINES,
    'http-request set-header Host %[req.fhdr(host),lower] if { req.fhdr(host) -m reg [A-Z] }',
    'http-request set-var(txn.host) req.fhdr(host),field(1,:),rtrim(.)',
    'http-request set-var(txn.path) path',
    lookupLines(input, 'http-request', scheme),
    own,
    forwardedLines(shard, scheme),
    headerLines(shard.given.requestHeaders),
    backendLines(balancer, ''),
  ];
}

function lookupLines({ shard, balancer }: FrontendInput, rule: string, scheme: Scheme): Lines {
  const lookUp = (start: string, variable: string): string =>
    `${rule} set-var(txn.route) str(${keyPrefix(shard.name, scheme)}${start}),concat(,${variable}),concat(,txn.path,?),map_beg(${routerPathsOf(balancer.service).routes})`;
  const isMissing = 'unless { var(txn.route) -m found }';
  return [
    lookUp('', 'txn.host'),
    `${rule} set-var(txn.domain) var(txn.host),field(2,.,0) ${isMissing}`,
    `${lookUp('*.', 'txn.domain')} ${isMissing}`,
  ];
}

// A route that was added without a reload has no backend yet, and the map of spares says which one stands in.
function backendLines({ service }: Balancer, condition: string): Lines {
  const spare = `var(txn.route),map(${routerPathsOf(service).spares})`;
  return [
    `use_backend %[${spare}] if { ${spare} -m found }`,
    `use_backend %[var(txn.route)]${condition && ` if ${condition}`}`,
  ];
}

function logLines({ shard, balancer: { logging } }: FrontendInput, format: 'httplog' | 'tcplog'): Lines {
  const { extendedLogging } = shard.given;
  if (!extendedLogging)
    return logging === false ? [] : [`option ${format}`, !logging?.connections && 'option dontlog-normal'];
  const { target, facility } = { ...DEFAULT_LOG, ...logging, ...(extendedLogging === true ? {} : extendedLogging) };
  return ['no log', `log ${target} ${facility}`, `option ${format}`];
}
