import type { Node } from '../../inventory/inventory.ts';
import { ask, type Probe } from '../../remote/probe.ts';
import { type ReportedError, reportError } from '../report.ts';
import type { RunSettings } from '../request.ts';
import { type Connections, withConnections } from './connections.ts';

const CHECK_TIMEOUT_SECONDS = 600;

export type Answer<T> =
  { node: Node; value: T; error?: undefined } | { node: Node; value?: undefined; error: ReportedError };

/** Asks each of the hosts a read-only question, as often as `use` likes, over one login. */
export async function inspect<R>(
  settings: RunSettings,
  use: (askAll: <T>(question: (node: Node) => Probe<T>) => Promise<Answer<T>[]>) => Promise<R>,
  timeoutSeconds?: number,
): Promise<R> {
  return withConnections(settings, async (connections) => {
    await connections.connectPeers(settings.hosts);
    return use(async (question) =>
      connections.mask.apply(await answersOf(connections, settings.hosts, question, undefined, timeoutSeconds)),
    );
  });
}

export async function answersOf<T>(
  connections: Connections,
  nodes: Node[],
  question: (node: Node) => Probe<T>,
  title?: string,
  timeoutSeconds = CHECK_TIMEOUT_SECONDS,
): Promise<Answer<T>[]> {
  const values = new Map<Node, T>();
  await connections.each({ title, nodes: connections.withoutFailed(nodes) }, async (node) => {
    values.set(node, await ask(connections.sessionOf(node).shell, question(node), timeoutSeconds));
  });
  return nodes.map((node) => {
    const failure = connections.failures.get(node);
    return failure ? { node, error: reportError(failure.error) } : { node, value: values.get(node) as T };
  });
}
