import {
  type Action,
  allProbes,
  commandLine,
  type Description,
  type Fact,
  file,
  liveFact,
  InputError,
  type Inventory,
  mapProbe,
  type Node,
  type NodeContext,
  NodeError,
  type Probe,
  probe,
  type Resource,
  readFile,
  type Task,
  unique,
  withPort,
} from '../../lib/task-api.ts';
import {
  type Balancer,
  balancerOf,
  configFile,
  drainedList,
  haproxy,
  MAINTENANCE_COPY,
  nextDrainCounter,
  pathsOf,
  type ServerHealth,
  serverHealth,
  switchDrain,
  switchesFact,
  withDrains,
} from '../haproxy/index.ts';
import {
  awaitAddresses,
  DRAINED_FILE,
  drainedFile,
  hostsOf,
  keepalived,
  whyNotReady,
  type HostState,
  readHostState,
} from '../keepalived/index.ts';

export interface TrafficOrder {
  node: Node;
  drain: boolean;
  force: boolean;
}

type Context = NodeContext<Balancer>;

const HAND_OVER_SECONDS = 10;
const FORCE = 'Bring another one back first, or pass --force.';

/** The task behind `traffic drain` and `resume`, and the nodes that it changes. */
export function trafficTask(order: TrafficOrder, inventory: Inventory): { task: Task<Balancer>; hosts: Node[] } {
  const balancer = balancerOf(inventory);
  const { node: target } = order;
  const ownVips = (inventory.vips ?? []).filter((vip) => hostsOf([vip]).includes(target));
  const balancers = isServer(target, balancer) ? balancer.nodes : [];
  const hosts = unique([...balancers, ...(ownVips.length > 0 ? [target] : [])]);
  if (hosts.length === 0) {
    throw new InputError({
      message: `${target.name} is behind no frontend and holds no VIP`,
      remedy: 'Only traffic that goes through the balancers can be drained.',
    });
  }
  const facts = factsOf(balancer);
  const task: Task<Balancer> = {
    name: 'traffic',
    summary: "takes a node out of the balancers' traffic, or back in",
    read: () => balancer,
    facts: (node) => [
      ...(balancers.includes(node) ? [switchesFact(balancer.service), facts.configs, facts.health] : []),
      ...(hostsOf(ownVips).includes(node) ? [facts.hostState] : []),
    ],
    peers: () => hostsOf(ownVips),
    describe(context): Description {
      if (order.drain && !order.force) {
        refuseLastServer(
          target,
          balancers.map((node) => context.factOf(node, facts.health) ?? []),
        );
        for (const vip of ownVips)
          refuseLastHost(target, vip.ip, hostsOf([vip]), (node) => context.factOf(node, facts.hostState));
      }
      const isHost = context.node === target && ownVips.length > 0;
      return {
        resources: [
          ...(balancers.includes(context.node) ? serverResources(order, context.fact(facts.configs), context) : []),
          ...(isHost
            ? [
                file({
                  path: DRAINED_FILE,
                  content: drainedFile(order.drain),
                  ownedBy: keepalived.name,
                  notify: order.drain ? [handOver(ownVips.map(({ ip }) => ip))] : [],
                }),
              ]
            : []),
        ],
      };
    },
  };
  return { task, hosts };
}

export function isServer(node: Node, { frontends, wholeConfig, routing }: Balancer): boolean {
  return (
    routing?.servers.has(node) ||
    frontends.some(({ servers }) => servers.includes(node)) ||
    (wholeConfig ?? '').split('\n').some((line) => withDrains(line, [node.name]) !== line)
  );
}

/** A balancer's established connections to the node, from old workers too. */
export function connectionsTo({ address }: Node): Probe<string[]> {
  const destination = withPort(address, 0).replace(/:0$/, '');
  return probe(commandLine('ss', '-Htnp', 'state', 'established', 'dst', destination), (output) =>
    output
      .split('\n')
      .filter((line) => line.includes('"haproxy"'))
      .map((line) => line.split(/\s+/).slice(2, 4).join(' ')),
  );
}

function serverResources(
  { node: target, drain, force }: TrafficOrder,
  configs: Record<string, string>,
  context: Context,
): Resource[] {
  const { service } = context.settings;
  const state = context.fact(switchesFact(service));
  if (state.unreadable?.includes('drained'))
    throw new NodeError(`${pathsOf(service).drained} is missing or empty, so its other drains are unknown`, {
      remedy: 'Run `provision apply` first, which takes them from its peers.',
    });
  const drainCounters = {
    ...state.drainCounters,
    [target.name]: nextDrainCounter(context.node, target.name, drain, context),
  };
  const others = state.drained.filter((name) => name !== target.name);
  const drained = drain ? [...others, target.name] : others;
  const options = { ownedBy: haproxy.name, notify: [switchDrain(service, target.name, drain && !force)] };
  return [
    file({ path: pathsOf(service).drained, content: drainedList({ drained, drainCounters }), ...options }),
    // The files as they are on the node: a drain must not bring along other changes of the inventory.
    ...Object.entries(configs).map(([path, content]) =>
      configFile(path, withDrains(content, drained), {
        ...options,
        summary: path === service.config ? undefined : MAINTENANCE_COPY,
      }),
    ),
  ];
}

function handOver(ips: string[]): Action {
  // After a rollback the file is 0 again, and there is nothing to wait for.
  return {
    verb: 'hand over',
    subject: ips.join(', '),
    script: `grep -q 1 ${DRAINED_FILE} || exit 0\n${awaitAddresses('gone', HAND_OVER_SECONDS, ips)}`,
  };
}

function refuseLastServer({ name }: Node, views: ServerHealth[][]): void {
  for (const servers of views) {
    const serving = servers.filter(({ isUp, isDrained }) => isUp && !isDrained);
    const sole = serving.find(
      ({ backend, server }) =>
        server === name && !serving.some((other) => other.backend === backend && other.server !== name),
    );
    if (sole)
      throw new NodeError(`${name} is the last healthy server of the frontend "${sole.backend}"`, { remedy: FORCE });
  }
}

function refuseLastHost(target: Node, ip: string, hosts: Node[], stateOf: (node: Node) => HostState | undefined): void {
  const canHold = (node: Node): boolean => {
    const found = stateOf(node);
    return found !== undefined && whyNotReady(found, ip, node.name) === undefined;
  };
  const holds = stateOf(target)?.addresses.includes(ip);
  if ((holds || canHold(target)) && !hosts.some((node) => node !== target && canHold(node))) {
    throw new NodeError(`${target.name} is the last healthy host of ${ip}`, { remedy: FORCE });
  }
}

function factsOf({ service }: Balancer): {
  configs: Fact<Record<string, string>>;
  health: Fact<ServerHealth[] | undefined>;
  hostState: Fact<HostState>;
} {
  const paths = [service.config, ...pathsOf(service).maintenanceConfigs];
  return {
    configs: liveFact(
      'haproxy-configs',
      mapProbe(allProbes(paths.map(readFile)), (found) =>
        Object.fromEntries(
          paths.flatMap((path, index) =>
            found[index]?.content.includes('# Managed by provision') ? [[path, String(found[index].content)]] : [],
          ),
        ),
      ),
    ),
    health: liveFact('server-health', serverHealth(service)),
    hostState: liveFact('vrrp-host-state', readHostState),
  };
}
