// The hooks that a change brings for its own transaction, such as a drain of the node's traffic.
import type { NodeError } from '../../errors.ts';
import type { Node } from '../../inventory/inventory.ts';
import type { Hook } from '../../resources/resource.ts';
import type { Connections } from '../cluster/connections.ts';
import type { Outcome } from '../transaction/outcome.ts';
import type { StagedChangeset } from '../transaction/prepare.ts';
import { runHook } from './hooks.ts';

/** The first change that has hooks speaks for all. Each `after` gets its try, and the first failure is reported. */
export async function commitInHooks(node: Node, staged: StagedChangeset, connections: Connections): Promise<Outcome> {
  const hooks = staged.changeset.changes.find(({ difference }) => difference?.around)?.difference?.around;
  if (!hooks) return staged.commit();
  const begun: Hook[] = [];
  let outcome: Outcome | undefined;
  for (const hook of hooks) {
    begun.unshift(hook);
    const error = await runHook(hook, 'before', node, connections);
    if (!error) continue;
    await staged.discard();
    outcome = { status: 'refused', error };
    break;
  }
  outcome ??= await staged.commit().catch((error: NodeError): Outcome => ({ status: 'failed', error }));
  for (const hook of begun) {
    const error = await runHook(hook, 'after', node, connections);
    outcome.error ??= error;
  }
  return outcome;
}
