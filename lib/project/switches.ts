// `maintenance` and `traffic`: the runs that set a switch on the balancers, and what is read from them afterwards.
import { balancerOf } from '../../tasks/haproxy/index.ts';
import { hostsOf } from '../../tasks/keepalived/index.ts';
import { type MaintenanceOrder, maintenanceTask, stillServing } from '../../tasks/maintenance/index.ts';
import { type Maintenance, maintenanceOf, switchedProbe, switchProblems } from '../../tasks/status/index.ts';
import { awaitConnections, isServer, type TrafficOrder, trafficTask } from '../../tasks/traffic/index.ts';
import { inspect } from '../engine/cluster/inspect.ts';
import type { Report } from '../engine/report.ts';
import type { Task } from '../engine/task.ts';
import type { Problem } from '../errors.ts';
import type { Node } from '../inventory/inventory.ts';
import type { RunRequest } from '../playbook/runner/request.ts';
import { askNodes, hasNoError, type NodeResult, nodeResult } from './query.ts';

export interface MaintenanceStatus extends Pick<Maintenance, 'mode' | 'message'> {
  ok: boolean;
  stillServing?: string[];
  problems: Problem[];
  nodes: (NodeResult & { mode: 'on' | 'off' | 'unknown' })[];
}

export function maintenanceRequest(site: RunRequest, order: MaintenanceOrder): RunRequest {
  return switchRequest(site, maintenanceTask(order, site.inventory) as Task, balancerOf(site.inventory).nodes);
}

export function trafficRequest(site: RunRequest, order: TrafficOrder): RunRequest {
  const { task, hosts } = trafficTask(order, site.inventory);
  return switchRequest(site, task as Task, hosts);
}

/** The hosts of the request are balancers. */
export async function readMaintenance(request: RunRequest): Promise<MaintenanceStatus> {
  const balancer = balancerOf(request.inventory);
  const answers = await askNodes(request, switchedProbe(balancer.service));
  const found = answers.flatMap(({ node, value }) => (value ? [{ name: node.name, ...value }] : []));
  const { mode, message, on, off } = maintenanceOf(found);
  const problems = switchProblems(found, balancer.service);
  return {
    ok: problems.length === 0 && hasNoError(answers),
    mode,
    message,
    stillServing: mode === 'on' ? stillServing(request.inventory, balancer) : undefined,
    problems,
    nodes: answers.map(nodeResult).map((node) => ({
      ...node,
      mode: on.includes(node.name) ? 'on' : off.includes(node.name) ? 'off' : 'unknown',
    })),
  };
}

/** Asks again, so that the answer is the balancers' and not the plan's. Unreachable ones are not waited for twice. */
export function readMaintenanceAfter({ nodes }: Report, request: RunRequest): Promise<MaintenanceStatus> {
  const reached = nodes.filter(({ status }) => status !== 'unreachable').map(({ name }) => name);
  return readMaintenance({
    ...request,
    hosts: request.hosts.filter(({ name }) => reached.includes(name)),
    emit: undefined,
  });
}

/** Waits for the balancers' old connections to a drained node. */
export async function awaitDrain(
  request: RunRequest,
  node: Node,
  seconds: number,
): ReturnType<typeof awaitConnections> {
  const { emit, signal, inventory } = request;
  const balancer = balancerOf(inventory);
  if (!isServer(node, balancer)) return { open: 0, unseen: [] };
  const title = `Wait for the connections to ${node.name} to end`;
  emit?.({ type: 'activity-started', title, nodes: [], changesNodes: false });
  const quiet = { ...request, hosts: balancer.nodes, emit: undefined };
  const left = await inspect(quiet, (askAll) => awaitConnections(node, seconds, askAll, signal));
  emit?.({ type: 'activity-finished', ok: left.open === 0 && left.unseen.length === 0 });
  return left;
}

/** The run of one task that a command has made, under the rollout rules of `request`. */
function switchRequest(request: RunRequest, task: Task, hosts: Node[]): RunRequest {
  const { inventory, playbook, tasks } = request;
  return {
    ...request,
    inventory: { ...inventory, settings: new Map(inventory.settings).set(task.name, balancerOf(inventory)) },
    playbook: { ...playbook, plays: [...playbook.plays, { name: task.summary, hosts: 'all', tasks: [task.name] }] },
    tasks: [...tasks, task],
    only: [task.name],
    isSwitch: true,
    // Two runs that each count on the other's node to hold a VIP must not both go ahead.
    lockedPeers: hostsOf(inventory.vips ?? []),
    hosts,
    // A dead balancer must not keep the others from switching.
    maxFailures: Infinity,
  };
}
