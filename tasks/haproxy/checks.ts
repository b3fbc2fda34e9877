import {
  type Cluster,
  type Finding,
  failed,
  type Node,
  type NodeContext,
  type Probe,
  passed,
  probe,
  shellScript,
  skipped,
  unique,
  withPort,
} from '../../lib/task-api.ts';
import { ANY_IPV4 } from './binds.ts';
import { API_PORT } from './frontends.ts';
import type { Balancer } from './model.ts';

// Ingress controllers often show a certificate of their own on each node, so all must be asked; this bounds the wait.
const MAX_SERVERS = 24;

/** One way in, and the nodes that it must lead to. */
interface Route {
  host: string;
  port: number;
  servers: Node[];
  targetPort: number;
  /** The servers expect the PROXY protocol, so they show no certificate when asked directly. */
  isOpaque: boolean;
  /** It is meant for clients outside, so the nodes' network need not lead there. */
  isExternal?: boolean;
}

/** What can be seen from outside of any load balancer, provision's or the user's own. */
export function balancerChecks(context: NodeContext<Balancer>): Probe<Finding[]>[] {
  return withExternal(context).map((route) => {
    const servers = route.servers.slice(0, MAX_SERVERS);
    const targets = [route.host, route.port, ...servers.flatMap(({ address }) => [address, route.targetPort])];
    return probe(shellScript('tasks/haproxy/shell/tls-identity.sh', ...targets), (output) => [
      judgeRoute(route, output.trim().split('\n')),
    ]);
  });
}

export function judgeRoute(
  { host, port, servers, isOpaque, isExternal }: Route,
  [front = '', ...direct]: string[],
): Finding {
  const check = `load balancer ${withPort(host, port)}`;
  const isCertificate = (answer: string): boolean => answer.includes('=');
  const reached = servers.filter((_, index) => direct[index] === front);
  const isServed = direct.some((answer) => (isOpaque ? answer !== 'closed' : isCertificate(answer)));
  if (front === 'no-openssl') return skipped(check, 'the node has no openssl');
  if (isCertificate(front) && reached.length > 0) return passed(check, 'TLS is passed through to the right nodes');
  if (isCertificate(front) && (isOpaque || servers.length > MAX_SERVERS))
    return passed(check, 'answers with TLS; its servers were not compared');
  if (isExternal && front === 'closed')
    return skipped(check, 'the node does not reach the external endpoint, so try it from outside');
  if (!isServed) {
    const state = front === 'closed' ? 'the port is closed, and' : 'the port is open, but';
    return skipped(check, `${state} no node behind it speaks plain TLS: the cluster or its ingress is not created yet`);
  }
  if (isCertificate(front)) {
    const remedy = 'Have the load balancer pass TCP through to these nodes, without ending TLS.';
    return failed(check, 'it shows a certificate that none of its nodes has', remedy);
  }
  if (front === 'closed') {
    const remedy = 'See `provision status`, and the firewalls on the way. A business VIP refuses during maintenance.';
    return failed(check, 'the port is closed, although nodes behind it serve', remedy);
  }
  const remedy = "Check its server list, its health checks and both sides' PROXY protocol setting.";
  return failed(check, 'it accepts connections but passes no TLS through', remedy);
}

function withExternal(context: NodeContext<Balancer>): Route[] {
  const { endpoint, externalEndpoint: external } = context.cluster;
  const internal = routesOf(context, endpoint);
  if (!external) return internal;
  const api = context.settings.frontends.find(({ name }) => name === 'api');
  const hasOwnBalancers = context.settings.nodes.length > 0 && context.settings.frontends.length > 0;
  // Address translation in front of the balancers may change the port.
  const outside = routesOf(context, external)
    .filter(({ host }) => host === external.host)
    .map((route) =>
      hasOwnBalancers && route.port === api?.port ? { ...route, port: external.port ?? route.port } : route,
    )
    .filter(({ host, port }) => !internal.some((known) => known.host === host && known.port === port));
  return [...internal, ...outside.map((route) => ({ ...route, isExternal: true }))];
}

function routesOf({ settings, nodes, vips = [] }: NodeContext<Balancer>, endpoint: Cluster['endpoint']): Route[] {
  const { frontends, nodes: balancers, routing } = settings;
  if (balancers.length === 0 || frontends.length === 0) {
    if (!endpoint) return [];
    const to = (role: Node['roles'][number], port: number, targetPort: number): Route => ({
      host: endpoint.host,
      port,
      targetPort,
      servers: nodes.filter(({ roles }) => roles.includes(role)),
      isOpaque: false,
    });
    // An endpoint on the nodes themselves has no ingress behind it.
    const isOnNodes =
      nodes.some(({ address }) => address === endpoint.host) || vips.some(({ ip }) => ip === endpoint.host);
    return [
      to('control-plane', endpoint.port ?? API_PORT, API_PORT),
      ...(isOnNodes ? [] : [to('worker', 443, 443)]),
    ].filter(({ servers }) => servers.length > 0);
  }
  const addresses =
    vips.length > 0
      ? vips.filter(({ hosts }) => hosts.some(({ node }) => balancers.includes(node))).map(({ ip }) => ip)
      : balancers.map(({ address }) => address);
  const routed = balancers.flatMap((node) => routing?.binds(node) ?? []);
  const isRouted = ({ host, port }: Route): boolean =>
    routed.some((bind) => bind.port === port && [host, ANY_IPV4].includes(bind.address));
  return frontends
    .filter(({ name, protocol }) => name === 'api' || protocol === 'https')
    .flatMap(({ name, port, targetPort, servers, proxyProtocol }) =>
      unique([...(name === 'api' && endpoint ? [endpoint.host] : []), ...addresses]).map((host) => ({
        host,
        port,
        targetPort,
        servers,
        isOpaque: proxyProtocol !== false,
      })),
    )
    .filter((route) => !isRouted(route));
}
