import {
  decodeText,
  groupBy,
  type Path,
  type ReadContext,
  readUserFile,
  reportUnreadable,
  type Secret,
} from '../../lib/task-api.ts';
import { readChain } from '../certificates/index.ts';
import { bindsOn, frontendAddresses, isCombined, statsBinds } from './binds.ts';
import { readFrontends } from './frontends.ts';
import type { Balancer, Service, Stats } from './model.ts';
import { checkRawBinds } from './raw-binds.ts';
import { type BalancerSection, DEFAULT_SERVICE } from './schema.ts';

type Context = ReadContext<{ loadBalancer: BalancerSection | false }>;

export function readBalancer(context: Context): Balancer {
  const typed = context.sections.loadBalancer;
  const section = typed || {};
  const nodes = typed === false ? [] : context.nodes.filter(({ roles }) => roles.includes('balancer'));
  if (typed && nodes.length === 0)
    context.warn(['loadBalancer'], 'no node has the balancer role', 'Give the role to a node, or delete this section.');
  const wholeConfig = readWholeConfig(context, section);
  const service = { ...DEFAULT_SERVICE, ...section.service } as Service;
  const balancer: Balancer = {
    ...section,
    nodes,
    frontends: wholeConfig === undefined && nodes.length > 0 ? readFrontends(context, section.frontends) : [],
    stats: readStats(context, ['loadBalancer', 'stats'], section.stats, 8404),
    maintenance: {
      retryAfter: section.maintenance?.retryAfter ?? 300,
      tls: readMaintenanceTls(context, section.maintenance),
    },
    wholeConfig,
    install: section.install ?? true,
    service: { ...service, unit: service.unit.replace(/\.service$/, '') },
  };
  checkPorts(context, balancer);
  checkRawSections(context, balancer);
  return balancer;
}

export function secretsOf({ stats, maintenance, routing }: Balancer): Secret[] {
  return [stats?.login?.password ?? [], maintenance.tls?.key ?? [], routing?.secrets ?? []].flat();
}

function readWholeConfig(context: Context, section: BalancerSection): string | undefined {
  const { config, configFile } = section;
  if (config === undefined && configFile === undefined) return undefined;
  const effective = [config ? 'config' : 'configFile', 'install', 'service'];
  for (const key of Object.keys(section).filter((name) => !effective.includes(name))) {
    context.error(
      ['loadBalancer', key],
      'this has no effect beside a whole configuration',
      'Delete one of the two. "raw" adds lines to the generated configuration.',
    );
  }
  try {
    const text =
      config ?? decodeText(readUserFile(context.resolvePath(configFile ?? '', ['loadBalancer', 'configFile'])));
    if (text.trim() === '' || /[\0\uFFFD]/.test(text)) throw new Error('it is empty, or not UTF-8 text');
    return `${text.replaceAll(/\r\n?/g, '\n').trimEnd()}\n`;
  } catch (error) {
    reportUnreadable(context, ['loadBalancer', 'configFile'], String(configFile), error);
    return '';
  }
}

export function readStats(
  context: ReadContext,
  path: Path,
  typed: BalancerSection['stats'],
  defaultPort: number,
): Stats | undefined {
  if (!typed) return undefined;
  const given = typed === true ? {} : typed;
  const { port = defaultPort, listen = 'loopback', username, password, prometheus = true } = given;
  if (password === undefined && (listen !== 'loopback' || username !== undefined)) {
    context.error(
      path,
      `${username === undefined ? 'beyond loopback the stats page' : 'a login'} needs a password`,
      'Set "password".',
    );
  }
  const login =
    password === undefined
      ? undefined
      : { username: username ?? 'admin', password: context.secret([...path, 'password'], password) };
  return { port, listen, login, prometheus };
}

function readMaintenanceTls(
  context: Context,
  { certificate, key }: BalancerSection['maintenance'] = {},
): Balancer['maintenance']['tls'] {
  const path = ['loadBalancer', 'maintenance'];
  if (certificate === undefined && key === undefined) return undefined;
  if (certificate === undefined || key === undefined) {
    context.error(
      path,
      'TLS needs both "certificate" and "key"',
      'For example: { certificate: tls.crt, key: { file: tls.key } }',
    );
    return undefined;
  }
  return {
    chain: readChain(context, certificate, [...path, 'certificate']),
    key: context.secret([...path, 'key'], key),
  };
}

function checkRawSections(context: Context, balancer: Balancer): void {
  const { nodes, frontends, stats } = balancer;
  const addresses = nodes.flatMap((node) => frontendAddresses(node, context));
  for (const { name, port } of frontends) {
    const remedy = `set loadBalancer.frontends.${name} to false`;
    checkRawBinds(context, balancer, `the frontend "${name}"`, bindsOn(addresses, port), remedy);
  }
  const ofStats = nodes.flatMap((node) => statsBinds(node, stats, context));
  checkRawBinds(context, balancer, 'loadBalancer.stats', ofStats, 'give the stats page another port');
}

function checkPorts(context: Context, { nodes, frontends, stats }: Balancer): void {
  const listeners = [
    ...frontends.map(({ name, port }) => ({ name, port, path: ['loadBalancer', 'frontends', name] })),
    ...(stats ? [{ name: 'stats', port: stats.port, path: ['loadBalancer', 'stats'] }] : []),
  ];
  for (const [port, [first, ...others]] of groupBy(listeners, (listener) => listener.port)) {
    for (const { path } of others) {
      context.error(
        path,
        `port ${port} is already that of "${first.name}"`,
        `Choose another port, or move or drop "${first.name}".`,
        [first.path],
      );
    }
  }
  for (const node of nodes) {
    const own = frontends.filter(({ servers }) => servers.includes(node));
    const clash = frontends.find(({ port }) => own.some(({ targetPort }) => targetPort === port));
    if (!clash) continue;
    const path = ['nodes', node.index, 'roles'];
    if (isCombined(node) && !frontendAddresses(node, context).includes(node.address)) {
      context.warn(
        path,
        `HAProxy binds port ${clash.port} on the VIPs, so the server on ${node.name} must bind only ${node.address}`,
        'For the API server that is --bind-address. Or give the frontend another port.',
      );
    } else {
      context.error(
        path,
        `on ${node.name}, HAProxy and its own server would both take port ${clash.port}`,
        `Let the node hold a VIP under vrrpIps, or give the frontend "${clash.name}" another port.`,
        [['vrrpIps']],
      );
    }
  }
}
