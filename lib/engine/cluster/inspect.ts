import type { Node } from '../../inventory/inventory.ts';
import { allProbes, ask, mapProbe, type Probe } from '../../remote/probe.ts';
import { contextFactory, factsNeeded, knowledgeOf, secretsNeeded } from '../plan/evaluate.ts';
import { type Connections, withConnections } from './connections.ts';
import { type ReportedError, reportError } from '../report.ts';
import { activeTasks, type RunRequest } from '../request.ts';
import type { Finding } from '../task.ts';

const CHECK_TIMEOUT_SECONDS = 600;

export type Answer<T> =
  { node: Node; value: T; error?: undefined } | { node: Node; value?: undefined; error: ReportedError };

/** Asks each of the request's hosts a read-only question, as often as `use` likes, over one login. */
export async function inspect<R>(
  request: RunRequest,
  use: (askAll: <T>(question: (node: Node) => Probe<T>) => Promise<Answer<T>[]>) => Promise<R>,
  timeoutSeconds?: number,
): Promise<R> {
  return withConnections(request, async (connections) => {
    await connections.connect(new Map(request.hosts.map((node) => [node, []])), new Set());
    return use(async (question) =>
      connections.mask.apply(await answersOf(connections, request.hosts, question, undefined, timeoutSeconds)),
    );
  });
}

/** Runs the tasks' checks on the hosts in service. Nothing is changed and no lock is taken. */
export async function checkRun(request: RunRequest): Promise<Answer<Finding[]>[]> {
  const hosts = request.hosts.filter(({ retired }) => !retired);
  const active = activeTasks({ ...request, hosts }).filter(({ task }) => task.checks !== undefined);
  return withConnections(request, async (connections) => {
    await connections.connect(factsNeeded({ ...request, hosts }, active), new Set(), secretsNeeded(active));
    const contextOf = contextFactory(request, knowledgeOf(connections));
    const checksOf = (node: Node): Probe<Finding[]> => {
      const checks = active.flatMap((entry) =>
        entry.nodes.has(node) ? (entry.task.checks?.(contextOf(node, entry)) ?? []) : [],
      );
      return mapProbe(allProbes(checks), (findings) => findings.flat());
    };
    return answersOf(connections, hosts, checksOf, 'Check');
  });
}

async function answersOf<T>(
  connections: Connections,
  nodes: Node[],
  question: (node: Node) => Probe<T>,
  title?: string,
  timeoutSeconds = CHECK_TIMEOUT_SECONDS,
): Promise<Answer<T>[]> {
  const values = new Map<Node, T>();
  await connections.each({ title, nodes: nodes.filter((node) => !connections.failures.has(node)) }, async (node) => {
    values.set(node, await ask(connections.sessionOf(node).shell, question(node), timeoutSeconds));
  });
  return nodes.map((node) => {
    const failure = connections.failures.get(node);
    return failure ? { node, error: reportError(failure.error) } : { node, value: values.get(node) as T };
  });
}
