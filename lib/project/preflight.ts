import { type Ask, type PluginPort, preflight } from '../../tasks/preflight/index.ts';
import { groupBy, onNodes } from '../collections.ts';
import { withConnections } from '../engine/cluster/connections.ts';
import { answersOf } from '../engine/cluster/inspect.ts';
import { reportError } from '../engine/report.ts';
import type { RunSettings } from '../engine/request.ts';
import { type Checks, hasNoError } from './query.ts';

/** Checks the hosts in service. The other nodes are read too, and one that cannot be is no failure. */
export function runPreflight(settings: RunSettings, pluginPorts: PluginPort[] = []): Promise<Checks> {
  const { inventory } = settings;
  const hosts = settings.hosts.filter(({ retired }) => !retired);
  return withConnections(settings, async (connections) => {
    await connections.connectPeers(inventory.nodes);
    const ask: Ask = async (nodes, question, title) => {
      const answers = await answersOf(connections, nodes, question, title);
      return new Map(answers.flatMap((answer) => (answer.error ? [] : [[answer.node, answer.value] as const])));
    };
    const found = await preflight(inventory, hosts, pluginPorts, ask);
    const ordered = [...groupBy(found, ({ finding }) => finding.check).values()].flatMap((same) =>
      same.toSorted((a, b) => a.node.index - b.node.index),
    );
    const checks = onNodes(ordered.map(({ node: { name }, finding }) => ({ name, value: finding })));
    const nodes = hosts.map((node) => {
      const failure = connections.failures.get(node);
      return { name: node.name, error: failure && reportError(failure.error) };
    });
    return { ok: checks.every(({ status }) => status !== 'failed') && hasNoError(nodes), checks, nodes };
  });
}
