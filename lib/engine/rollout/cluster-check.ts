import { setTimeout as pause } from 'node:timers/promises';
import { NodeError } from '../../errors.ts';
import type { Node } from '../../inventory/inventory.ts';
import { ask } from '../../remote/probe.ts';
import type { Connections } from '../cluster/connections.ts';
import type { Phase } from '../model.ts';
import type { ClusterCheck, RolloutGroup } from './groups.ts';

const POLL_MS = 200;

/** The groups to check after a phase: those for which it is the last one with a watched change on a member. */
export function groupsToCheck(groups: RolloutGroup[], phases: Phase[], phase: Phase): RolloutGroup[] {
  return groups.filter(({ check, members }) => {
    const touches = ({ changesets }: Phase): boolean =>
      members
        .flatMap((node) => changesets.get(node) ?? [])
        .flatMap(({ changes, actions }) => [...changes.map(({ planned }) => planned), ...actions])
        .some(({ owner }) => check?.watches.includes(owner));
    return phases.findLast(touches) === phase;
  });
}

/** Asks the members until the check passes steadily. `fault` is what is still wrong when time is up. */
export async function awaitCheck(
  check: ClusterCheck,
  members: Node[],
  connections: Connections,
): Promise<{ fault?: NodeError; warnings: { node: Node; message: string }[] }> {
  const deadline = performance.now() + check.timeoutSeconds * 1000;
  let passingSince: number | undefined;
  for (;;) {
    const answers = new Map<string, unknown>();
    await Promise.all(
      members.map(async (node) => {
        const shell = connections.sessions.get(node)?.shell;
        // The judge treats a member without an answer as unknown.
        if (shell)
          await ask(shell, check.probe).then(
            (answer) => answers.set(node.name, answer),
            () => undefined,
          );
      }),
    );
    const fault = check.judge(answers);
    const now = performance.now();
    passingSince = fault ? undefined : (passingSince ?? now);
    if (passingSince !== undefined && now - passingSince >= check.steadySeconds * 1000) {
      const warningsOf = ({ name }: Node): string[] => (answers.has(name) && check.warnings?.(answers.get(name))) || [];
      return { warnings: members.flatMap((node) => warningsOf(node).map((message) => ({ node, message }))) };
    }
    if (fault && now >= deadline)
      return { fault: new NodeError(fault.message, { remedy: fault.remedy }), warnings: [] };
    await pause(POLL_MS);
  }
}
