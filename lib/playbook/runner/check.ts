import { withConnections } from '../../engine/cluster/connections.ts';
import { contextsOf } from '../../engine/cluster/context.ts';
import { type Answer, answersOf } from '../../engine/cluster/inspect.ts';
import type { Finding } from '../../engine/task.ts';
import type { Node } from '../../inventory/inventory.ts';
import { allProbes, mapProbe, type Probe } from '../../remote/probe.ts';
import { factsNeeded, secretsNeeded } from './needs.ts';
import type { RunRequest } from './request.ts';
import { scheduleOf } from './schedule.ts';

/** Runs the tasks' checks on the hosts in service. Nothing is changed and no lock is taken. */
export async function checkRun(given: RunRequest): Promise<Answer<Finding[]>[]> {
  const request = { ...given, hosts: given.hosts.filter(({ retired }) => !retired) };
  const schedule = { tasks: scheduleOf(request).tasks.filter(({ task }) => task.checks !== undefined), steps: [] };
  return withConnections(request, async (connections) => {
    await connections.connect(factsNeeded(request, schedule), new Set(), secretsNeeded(schedule));
    const contexts = contextsOf(given, connections);
    const checksOf = (node: Node): Probe<Finding[]> => {
      const own = schedule.tasks.filter(({ nodes }) => nodes.has(node));
      const checks = own.flatMap(({ task, settings }) => task.checks?.(contexts.ofNode(node, settings)) ?? []);
      return mapProbe(allProbes(checks), (findings) => findings.flat());
    };
    return answersOf(connections, request.hosts, checksOf, 'Check');
  });
}
