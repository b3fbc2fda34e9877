import {
  allProbes,
  type Description,
  type Fact,
  file,
  InputError,
  type Inventory,
  liveFact,
  mapProbe,
  type Node,
  type NodeContext,
  NodeError,
  type Resource,
  readFile,
  type Task,
  unique,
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
  type Service,
  switchesFact,
  withDrains,
} from '../haproxy/index.ts';
import { hostStateFact, hostsOf } from '../keepalived/index.ts';
import { drainRefusal, isServer, switchDrain } from './servers.ts';
import { handOverFile, isLastHost } from './vips.ts';

export interface TrafficOrder {
  node: Node;
  drain: boolean;
  force: boolean;
}

type Context = NodeContext<Balancer>;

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
  const configs = configsFact(balancer.service);
  const refusal = drainRefusal(balancer.service, target);
  const refuseLast = (context: Context): void => {
    const lastHeld = ownVips.find((vip) => isLastHost(target, vip, context));
    const message =
      balancers.map((node) => context.factOf(node, refusal)).find(Boolean) ??
      (lastHeld && `${target.name} is the last healthy host of ${lastHeld.ip}`);
    if (message) throw new NodeError(message, { remedy: 'Bring another one back first, or pass --force.' });
  };
  const task: Task<Balancer> = {
    name: 'traffic',
    summary: "takes a node out of the balancers' traffic, or back in",
    read: () => balancer,
    facts: (node) => [
      ...(balancers.includes(node) ? [switchesFact(balancer.service), configs, refusal] : []),
      ...(hostsOf(ownVips).includes(node) ? [hostStateFact] : []),
    ],
    peers: () => hostsOf(ownVips),
    describe(context): Description {
      if (order.drain && !order.force) refuseLast(context);
      return {
        resources: [
          ...(balancers.includes(context.node) ? serverResources(order, context.fact(configs), context) : []),
          ...(context.node === target && ownVips.length > 0 ? [handOverFile(target, ownVips, order.drain)] : []),
        ],
      };
    },
  };
  return { task, hosts };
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
  const options = { ownedBy: haproxy.name, notify: [switchDrain(service, target, drain && !force)] };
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

/** The configurations that provision has written, by path. */
function configsFact(service: Service): Fact<Record<string, string>> {
  const paths = [service.config, ...pathsOf(service).maintenanceConfigs];
  const ours = mapProbe(allProbes(paths.map(readFile)), (found) =>
    paths.flatMap((path, index) =>
      found[index]?.content.includes('# Managed by provision') ? [[path, String(found[index].content)]] : [],
    ),
  );
  return liveFact('haproxy-configs', mapProbe(ours, Object.fromEntries));
}
