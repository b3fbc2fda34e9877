import { setTimeout as pause } from 'node:timers/promises';
import { familyOf, type Node, type Probe, probe, shellScript } from '../../lib/task-api.ts';

const POLL_MS = 250;

/** A script that may call the functions of shell/connections.sh. */
export function withConnections(filter: string, script: string, program = ''): string {
  return `${shellScript('tasks/traffic/shell/connections.sh', filter, program)}\n${script}`;
}

/** The same for HAProxy's connections to a node, from old workers too. */
export function withConnectionsTo({ address }: Node, script: string): string {
  return withConnections(`dst ${familyOf(address) === 6 ? `[${address}]` : address}`, script, 'haproxy');
}

/**
 * Waits for the connections that the balancers have to a node now. It polls from here so that Ctrl-C ends the wait.
 * Returns how many are left, and the balancers that could not be asked.
 */
export async function awaitConnections(
  node: Node,
  seconds: number,
  askBalancers: (question: () => Probe<string[]>) => Promise<{ node: Node; value?: string[] }[]>,
  signal?: AbortSignal,
): Promise<{ open: number; unseen: string[] }> {
  const deadline = performance.now() + seconds * 1000;
  const question = probe(withConnectionsTo(node, 'established'), (output) => output.split('\n').filter(Boolean));
  const unseen = new Set<string>();
  const look = async (): Promise<string[]> => {
    const answers = await askBalancers(() => question);
    for (const answer of answers) if (!answer.value) unseen.add(answer.node.name);
    return answers.flatMap(({ value = [] }) => value);
  };
  let remaining = await look();
  while (remaining.length > 0) {
    await pause(POLL_MS);
    const now = new Set(await look());
    remaining = remaining.filter((connection) => now.has(connection));
    if (performance.now() > deadline || signal?.aborted) break;
  }
  return { open: remaining.length, unseen: [...unseen] };
}
