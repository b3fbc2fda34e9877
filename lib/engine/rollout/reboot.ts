import { setTimeout as pause } from 'node:timers/promises';
import { NodeError } from '../../errors.ts';
import type { Node } from '../../inventory/inventory.ts';
import { quote } from '../../remote/quote.ts';
import { AFTER_HOOK, type Hook, type Reboot } from '../../resources/resource.ts';
import type { Connections } from '../cluster/connections.ts';
import type { Changeset } from '../model.ts';
import type { Outcome } from '../transaction/outcome.ts';
import type { StagedTransaction } from '../transaction/stage.ts';
import { firstFailing, passing } from './gates.ts';
import type { GroupHooks } from './group-hooks.ts';
import type { NodeScript } from './groups.ts';
import { BOOT_ID, readBootId, runHook } from './hooks.ts';

const POLL_MS = 500;
const GROUP = 'reboots';

interface RebootOrder {
  node: Node;
  reboot: Reboot;
  gates: NodeScript[];
  connections: Connections;
  hooks: GroupHooks;
}

export function rebootIn({ changes }: Changeset): Reboot | undefined {
  return changes
    .flatMap(({ difference }) => difference?.operations ?? [])
    .find((operation) => operation.type === 'reboot');
}

/** A `committed` outcome with an error means that the node was rebooted, and that something after that failed. */
export async function commitAndReboot(order: RebootOrder, staged: StagedTransaction): Promise<Outcome> {
  const { node, reboot, connections, hooks } = order;
  const own = reboot.around.find(({ after }) => after?.label === AFTER_HOOK);
  const { shell } = connections.sessionOf(node);
  const bootId = await readBootId(node, connections);
  const variables = { PROVISION_BOOT_ID: bootId, PROVISION_REBOOTED: 'false' };
  const gates = await passing(shell, order.gates);
  const begun: Hook[] = [];
  // Whatever fails, each hook gets its try; the first failure is the one to report.
  const finish = async (outcome: Outcome): Promise<Outcome> => {
    for (const hook of begun.toReversed()) {
      const error = await runHook(hook, 'after', node, connections, variables);
      const trouble = error ?? (hook === own ? await hooks.setDone(node, GROUP) : undefined);
      outcome.error ??= trouble;
    }
    return outcome;
  };

  for (const hook of reboot.around) {
    begun.push(hook);
    const error = await (hook === own
      ? hooks.setPending(node, { group: GROUP, hook }, bootId)
      : Promise.resolve()
    ).then(
      () => runHook(hook, 'before', node, connections, variables),
      (unrecorded: NodeError) => unrecorded,
    );
    if (error) return staged.discard().then(() => finish({ status: 'refused', error }));
  }
  const outcome = await staged.commit().catch((error: NodeError): Outcome => ({ status: 'failed', error }));
  if (outcome.status !== 'committed') return finish(outcome);

  // The connection may go down before the answer comes.
  const refusal = await shell.run('systemctl --no-block reboot').catch(() => undefined);
  if (refusal?.status)
    return finish({ status: 'refused', error: new NodeError('it refused to reboot', { output: refusal.stderr }) });

  const trouble = await awaitReturn(order, bootId, gates);
  if (!trouble) {
    // Hooks on other machines must run even if the node has just dropped the connection.
    Object.assign(variables, {
      PROVISION_BOOT_ID: await readBootId(node, connections).catch(() => ''),
      PROVISION_REBOOTED: 'true',
    });
    return finish(outcome);
  }
  const left = begun.flatMap(({ after }) => after?.label ?? []);
  const error = new NodeError(`it was not back within ${reboot.timeoutSeconds} s of its reboot: ${trouble}`, {
    remedy: `Look at the machine itself.${left.length > 0 ? ` Not done: ${left.join(', ')}.` : ''}`,
  });
  return { status: 'committed', error };
}

/** Returns what was still wrong when time was up. */
async function awaitReturn(order: RebootOrder, oldBootId: string, gates: NodeScript[]): Promise<string | undefined> {
  const { node, reboot, connections } = order;
  const deadline = performance.now() + reboot.timeoutSeconds * 1000;
  const booted = { label: 'it has not gone down', script: `[ "$(${BOOT_ID})" != ${quote(oldBootId)} ]` };
  const checks = [
    { label: 'it is still starting', script: "systemctl is-system-running | grep -qxE 'running|degraded'" },
    ...gates.map(({ label, script }) => ({ label: `the health check ${label} fails`, script })),
  ];
  let hasBooted = false;
  const look = async (): Promise<string | undefined> => {
    const error = hasBooted ? undefined : await connections.reconnect(node);
    if (error) return error.message;
    const failing = await firstFailing(connections.sessionOf(node).shell, hasBooted ? checks : [booted, ...checks]);
    hasBooted = failing !== booted;
    return failing?.label;
  };
  for (;;) {
    await pause(POLL_MS);
    const trouble = await look();
    if (!trouble || performance.now() >= deadline) return trouble;
  }
}
