import type { X509Certificate } from 'node:crypto';
import {
  canonicalAddress,
  causeOf,
  evaluateSelector,
  type Node,
  type Path,
  type ReadContext,
  reportRepeats,
  unique,
} from '../../lib/task-api.ts';
import type { Identity, TlsReader } from '../certificates/index.ts';
import { type Balancer, readStats, type Stats, vipsOf } from '../haproxy/index.ts';
import { DOMAIN } from './fields.ts';
import { type Labels, parseLabelSelector } from './label-selector.ts';
import { readRevocations } from './revocations.ts';
import { checkHeaders } from './routes.ts';
import type { RouterSection } from './schema.ts';

export interface Router {
  name: string;
  /** Its place in the `routers` list. */
  index: number;
  nodes: Node[];
  vips: string[] | undefined;
  /** Where DNS must point. */
  reachedAt: string[];
  httpPort: number;
  httpsPort: number;
  selectsRoute(labels: Labels): boolean;
  selectsNamespace(labels: Labels): boolean;
  hostTemplate: string | undefined;
  /** Undefined where a generated one stands in. */
  identity: Identity | undefined;
  mutualTls: MutualTls | undefined;
  metrics: Stats | undefined;
  given: RouterSection;
}

interface MutualTls extends Omit<NonNullable<RouterSection['mutualTls']>, 'ca'> {
  ca: X509Certificate[];
}

export function readRouters(context: ReadContext, list: RouterSection[], balancer: Balancer, tls: TlsReader): Router[] {
  const routers = list.flatMap((given, index): Router => {
    const path = ['routers', index];
    const { name, defaultCertificate: certificate, metrics = {} } = given;
    const own = typeof certificate === 'string' ? { certificate } : certificate;
    const vips = given.vips && unique(given.vips.flatMap(canonicalAddress)).toSorted();
    const nodes = readNodes(context, given.nodes, vips ?? [], balancer, path);
    checkHeaders(context, given.requestHeaders, path);
    return {
      name,
      index,
      nodes,
      vips,
      reachedAt: vips ?? publicAddresses(nodes, takenFrom(given, list), context),
      ...portsOf(given),
      selectsRoute: readSelector(context, given.routeSelector, [...path, 'routeSelector']),
      selectsNamespace: readSelector(context, given.namespaceSelector, [...path, 'namespaceSelector']),
      hostTemplate: readHostTemplate(context, given, path),
      identity: own && tls.identity(own, [...path, 'defaultCertificate'], `tls-default-${name}`),
      mutualTls: readMutualTls(context, given.mutualTls, [...path, 'mutualTls'], tls),
      metrics: readStats(context, [...path, 'metrics'], metrics, 1936),
      given,
    };
  });
  reportRepeats(
    context,
    routers,
    ({ name }) => name,
    ({ index }) => ['routers', index, 'name'],
  );
  return routers;
}

function readNodes(
  context: ReadContext,
  selector: string | undefined,
  vips: string[],
  balancer: Balancer,
  path: Path,
): Node[] {
  const holders = context.nodes.filter((node) => vipsOf(node, context).some((ip) => vips.includes(ip)));
  const selection = selector === undefined ? undefined : evaluateSelector(selector, context.allNodes);
  for (const { message, remedy } of selection?.problems ?? [])
    context.error([...path, 'nodes'], message, remedy, [['nodes']]);
  const chosen = selection?.nodes ?? (holders.length > 0 ? holders : balancer.nodes);
  const nodes = balancer.nodes.filter((node) => chosen.includes(node));
  const refuse = (keys: Path, message: string, remedy: string): void =>
    context.error([...path, ...keys], message, remedy, [['nodes'], ['vrrpIps'], path]);

  // Where vrrpIps is left out, something else puts the addresses on the balancers.
  for (const ip of vips.filter((own) => context.vips?.every((vip) => vip.ip !== own)))
    refuse(['vips'], `${ip} is not under vrrpIps`, 'Add it there, or correct it here.');
  if (selection?.problems.length) return nodes;
  const stray = holders.find((node) => !nodes.includes(node));
  if (nodes.length === 0)
    refuse(
      [],
      'no balancer would run this router',
      'It needs a node with the balancer role, and no `loadBalancer: false`.',
    );
  else if (stray) {
    const remedy = 'Let "nodes" here and the "hosts" of the VIP under vrrpIps name the same balancers.';
    refuse(['vips'], `${stray.name} may hold one of these VIPs, and would not run the router`, remedy);
  }
  return nodes;
}

function portsOf({ httpPort = 80, httpsPort = 443 }: RouterSection): Pick<Router, 'httpPort' | 'httpsPort'> {
  return { httpPort, httpsPort };
}

/** The VIPs on which another router has one of this router's ports. */
function takenFrom(router: RouterSection, all: RouterSection[]): string[] {
  const ports = Object.values(portsOf(router));
  return all
    .filter((other) => Object.values(portsOf(other)).some((port) => ports.includes(port)))
    .flatMap(({ vips = [] }) => vips.flatMap(canonicalAddress));
}

// A router without VIPs of its own answers on all, and the business ones are those meant for clients.
function publicAddresses(nodes: Node[], taken: string[], { vips = [] }: ReadContext): string[] {
  const held = vips.filter(
    ({ ip, hosts }) => !taken.includes(ip) && hosts.length > 0 && hosts.every(({ node }) => nodes.includes(node)),
  );
  const business = held.filter(({ purpose }) => purpose === 'business');
  const chosen = business.length > 0 ? business : held;
  return chosen.length > 0 ? chosen.map(({ ip }) => ip) : nodes.map(({ address }) => address);
}

function readSelector(context: ReadContext, selector: string | undefined, path: Path): (labels: Labels) => boolean {
  const parsed = selector === undefined ? () => true : parseLabelSelector(selector);
  if (typeof parsed === 'function') return parsed;
  const remedy = 'Join these with commas: key=value, key!=value, key in (a, b), key notin (a, b), key, !key.';
  context.error(path, `"${parsed.unreadable}" is no label requirement`, remedy);
  return () => false;
}

function readHostTemplate(
  context: ReadContext,
  { subdomain, forceSubdomain }: RouterSection,
  path: Path,
): string | undefined {
  if (subdomain === undefined) {
    if (forceSubdomain)
      context.error([...path, 'forceSubdomain'], 'there is no subdomain to force', 'Set "subdomain".', [path]);
    return undefined;
  }
  const template = subdomain.includes('${') ? subdomain : `\${name}-\${namespace}.${subdomain}`;
  if (DOMAIN.test(template.replaceAll(/\$\{name(space)?\}/g, 'x'))) return template;
  const message =
    'expected a domain such as apps.example.test, or a template such as ${name}-${namespace}.example.test';
  context.error([...path, 'subdomain'], message);
  return undefined;
}

function readMutualTls(
  context: ReadContext,
  given: RouterSection['mutualTls'],
  path: Path,
  tls: TlsReader,
): MutualTls | undefined {
  if (!given || given.auth === 'none') return undefined;
  const { ca, crl, subjectFilter } = given;
  if (ca === undefined)
    context.error(
      path,
      'client certificates need a CA',
      'Set "ca". The public CAs would let in anyone who has a certificate.',
    );
  try {
    // JavaScript has no (?i), which HAProxy's expressions do have.
    RegExp((subjectFilter ?? '').replace(/^\(\?i\)/, ''));
  } catch (error) {
    context.error([...path, 'subjectFilter'], causeOf(error), 'For example: /O=Example/CN=(alice|bob)$');
  }
  const authorities = ca === undefined ? [] : tls.chain(ca, [...path, 'ca']);
  return { ...given, ca: authorities, crl: crl && readRevocations(context, crl, [...path, 'crl']) };
}
