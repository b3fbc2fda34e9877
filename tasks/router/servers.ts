import {
  evaluateSelector,
  isAddress,
  type Node,
  type Path,
  type ReadContext,
  remember,
  splitHostPort,
  suggest,
  unique,
  withPort,
} from '../../lib/task-api.ts';
import type { BackendSection, RouteSection } from './route-schema.ts';

export interface Server {
  /** NODE:PORT where the address is a node's, so that draining the node finds it. */
  name: string;
  endpoint: string;
  node: Node | undefined;
  weight: number;
}

type Target = Omit<Server, 'weight'>;

/** HAProxy keeps and checks each server of each backend. */
export const MAX_SERVERS = 250_000;
export const TOO_MANY_SERVERS = {
  message: "the routes' backends come to more than 250,000 servers",
  remedy: 'Send them to fewer nodes, or to one port with the same settings, so that they share a backend.',
};
const MAX_WEIGHT = 256;
// HAProxy's hash ring takes memory for each unit of weight, so equal servers get few.
const EVEN_WEIGHT = 10;

/** Returns the function that gives a route's servers. Thousands of routes name the same few, so it remembers them. */
export function serverReader(context: ReadContext): (route: RouteSection, path: Path) => Server[] {
  const byName = new Map(context.allNodes.map((node) => [node.name.toLowerCase(), node]));
  const byAddress = new Map(context.allNodes.map((node) => [node.address, node]));
  const selections = new Map<string, ReturnType<typeof evaluateSelector>>();

  let errors = 0;
  const refuse: ReadContext['error'] = (...problem) => {
    errors++;
    context.error(...problem);
  };

  const targetAt = (address: string, port: number): Target[] => {
    const node = byAddress.get(address);
    return node?.retired ? [] : [{ name: `${node?.name ?? address}:${port}`, endpoint: withPort(address, port), node }];
  };

  const selected = (to: string, port: number, path: Path): Target[] => {
    const { nodes, problems } = remember(selections, to, () => evaluateSelector(to, context.allNodes));
    for (const { message, remedy } of problems) refuse(path, message, remedy, [['nodes']]);
    return nodes.flatMap(({ address }) => targetAt(address, port));
  };

  const listed = (server: string, fallback: number | undefined, path: Path): Target[] => {
    const { host = '', port = fallback } = splitHostPort(server) ?? {};
    const address = isAddress(host) ? host : byName.get(host)?.address;
    if (address !== undefined && port !== undefined) return targetAt(address, port);
    if (address !== undefined) refuse(path, 'this server has no port', 'Add one, or give "targetPort".');
    else {
      const remedy = `Give an IP address or the name of a node. ${suggest(host, [...byName.keys()]) ?? ''}`;
      refuse(path, `no node is called "${host}"`, remedy, [['nodes']]);
    }
    return [];
  };

  const targetsOf = ({ to, servers, targetPort }: BackendSection, path: Path): Target[] => {
    if (servers && to === undefined)
      return servers.flatMap((server, index) => listed(server, targetPort, [...path, 'servers', index]));
    if (!servers && to !== undefined && targetPort !== undefined) return selected(to, targetPort, [...path, 'to']);
    refuse(
      path,
      'expected either "servers", or "to" with "targetPort"',
      'For example: servers: ["192.0.2.16:8080"], or to: worker, targetPort: 8080',
    );
    return [];
  };

  const lists = new Map<string, Server[]>();
  let count = 0;
  return (route, path) => {
    const key = JSON.stringify([route.to, route.servers, route.targetPort, route.weight, route.alternateBackends]);
    const known = count > MAX_SERVERS ? [] : lists.get(key);
    if (known) return known;
    const errorsBefore = errors;
    const servers = weigh([
      { targets: targetsOf(route, path), weight: route.weight ?? 100 },
      ...(route.alternateBackends ?? []).flatMap((backend, index) => ({
        targets: targetsOf({ targetPort: route.targetPort, ...backend }, [...path, 'alternateBackends', index]),
        weight: backend.weight ?? 100,
      })),
    ]);
    // Each route with the same mistake gets its own message.
    if (errors === errorsBefore) lists.set(key, servers);
    count += servers.length;
    if (count > MAX_SERVERS) context.error(path, TOO_MANY_SERVERS.message, TOO_MANY_SERVERS.remedy);
    return servers;
  };
}

/** Routes with the same servers share one list, which counts once. */
export function serversIn(admitted: { route: { servers: Server[] } }[]): Server[] {
  return unique(admitted.map(({ route }) => route.servers)).flat();
}

/** Each backend's weight is split among its servers, and the results are scaled to HAProxy's range. */
function weigh(backends: { targets: Target[]; weight: number }[]): Server[] {
  const shares = new Map<string, Server>();
  for (const { targets, weight } of backends) {
    for (const { name, endpoint, node } of targets) {
      shares.set(name, { name, endpoint, node, weight: (shares.get(name)?.weight ?? 0) + weight / targets.length });
    }
  }
  const servers = [...shares.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  const largest = servers.reduce((most, { weight }) => Math.max(most, weight), 0);
  const scale = servers.every(({ weight }) => weight === largest) ? EVEN_WEIGHT : MAX_WEIGHT;
  for (const server of servers) server.weight &&= Math.max(1, Math.round((server.weight / largest) * scale));
  return servers;
}
