import { setTimeout as pause } from 'node:timers/promises';
import { NodeError } from '../../errors.ts';
import type { Node } from '../../inventory/inventory.ts';
import { quote } from '../../remote/quote.ts';
import type { Hook, Reboot } from '../../resources/resource.ts';
import { runHook } from './hooks.ts';
import type { Connections } from '../cluster/connections.ts';
import type { NodeScript } from './groups.ts';
import type { Outcome } from '../transaction/outcome.ts';
import type { StagedTransaction } from '../transaction/stage.ts';
import type { Changeset } from '../plan/changesets.ts';

const POLL_MS = 500;
const BOOT_ID = 'cat /proc/sys/kernel/random/boot_id';

interface Order {
  node: Node;
  reboot: Reboot;
  gates: NodeScript[];
  connections: Connections;
}

export function rebootIn({ changes }: Changeset): Reboot | undefined {
  return changes
    .flatMap(({ difference }) => difference?.operations ?? [])
    .find((operation) => operation.type === 'reboot');
}

/** A `committed` outcome with an error means that the node was rebooted, and that something after that failed. */
export async function commitAndReboot(order: Order, staged: StagedTransaction): Promise<Outcome> {
  const { node, reboot, connections } = order;
  const { shell } = connections.sessionOf(node);
  const bootId = String((await shell.run(BOOT_ID)).stdout);
  const passing = await Promise.all(order.gates.map(({ script }) => passes(script, order)));
  const gates = order.gates.filter((_, index) => passing[index]);
  const begun: Hook[] = [];
  // Whatever fails, each hook gets its try; the first failure is the one to report.
  const finish = async (outcome: Outcome): Promise<Outcome> => {
    for (const hook of begun.toReversed()) {
      const error = await runHook(hook, 'after', node, connections);
      outcome.error ??= error;
    }
    return outcome;
  };

  for (const hook of reboot.around) {
    begun.push(hook);
    const error = await runHook(hook, 'before', node, connections);
    if (error) return staged.discard().then(() => finish({ status: 'refused', error }));
  }
  const outcome = await staged.commit().catch((error: NodeError): Outcome => ({ status: 'failed', error }));
  if (outcome.status !== 'committed') return finish(outcome);

  // The connection may go down before the answer comes.
  const refusal = await shell.run('systemctl --no-block reboot').catch(() => undefined);
  if (refusal?.status)
    return finish({ status: 'refused', error: new NodeError('it refused to reboot', { output: refusal.stderr }) });

  const trouble = await awaitReturn(order, bootId, gates);
  if (!trouble) return finish(outcome);
  const left = begun.flatMap(({ after }) => after?.label ?? []);
  const error = new NodeError(`it was not back within ${reboot.timeoutSeconds} s of its reboot: ${trouble}`, {
    remedy: `Look at the machine itself.${left.length > 0 ? ` Not done: ${left.join(', ')}.` : ''}`,
  });
  return { status: 'committed', error };
}

/** Returns what was still wrong when time was up. */
async function awaitReturn(order: Order, oldBootId: string, gates: NodeScript[]): Promise<string | undefined> {
  const { node, reboot, connections } = order;
  const deadline = performance.now() + reboot.timeoutSeconds * 1000;
  const checks = [
    { trouble: 'it is still starting', script: "systemctl is-system-running | grep -qxE 'running|degraded'" },
    ...gates.map(({ label, script }) => ({ trouble: `the health check ${label} fails`, script })),
  ];
  let hasBooted = false;
  const look = async (): Promise<string | undefined> => {
    if (!hasBooted) {
      const error = await connections.reconnect(node);
      if (error) return error.message;
      hasBooted = await passes(`[ "$(${BOOT_ID})" != ${quote(oldBootId.trim())} ]`, order);
      if (!hasBooted) return 'it has not gone down';
    }
    for (const { trouble, script } of checks) if (!(await passes(script, order))) return trouble;
    return undefined;
  };
  for (;;) {
    await pause(POLL_MS);
    const trouble = await look();
    if (!trouble || performance.now() >= deadline) return trouble;
  }
}

async function passes(script: string, { node, connections }: Order): Promise<boolean> {
  const reply = await connections
    .sessionOf(node)
    .shell.run(script)
    .catch(() => undefined);
  return reply?.status === 0;
}
