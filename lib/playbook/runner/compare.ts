// Compares a node's queue with the node, and settles the steps that need no change.
import type { Connections } from '../../engine/cluster/connections.ts';
import { compareNode } from '../../engine/plan/plan.ts';
import type { RunSettings } from '../../engine/request.ts';
import { NodeError } from '../../errors.ts';
import type { Node } from '../../inventory/inventory.ts';
import { answerQuestions, isConnected, settleBuilt, settleFailed } from './answers.ts';
import { desiredOf } from './desired.ts';
import { isTask, type QueuedStep } from './model.ts';
import type { Walk } from './state.ts';
import { isOpen, judgeAll } from './verdicts.ts';

/** Two exchanges at most, unless an answer leads to a further question, or a result needs more. */
export async function compareQueue(
  node: Node,
  walk: Walk,
  settings: RunSettings,
  connections: Connections,
): Promise<void> {
  const queue = walk.queueOf(node);
  const open = queue.filter((queued): queued is QueuedStep => !isTask(queued) && isOpen(queued));
  const session = connections.sessionOf(node);
  try {
    const asked = await answerQuestions(open, queue, session);
    const found = await compareNode(node, desiredOf(walk, node, queue, false), settings, connections);
    const { ready, first } = judgeAll(queue, found, asked, walk);
    await settleBuilt(
      ready.map((step) => [step, step.verdict === 'changed']),
      session,
    );
    // A task with nothing to change may still owe a restart.
    const owing = queue
      .filter(isTask)
      .find(({ task }) => session.state.pending.some(({ owner }) => owner === task.name));
    const label = first?.label ?? (walk.noRestart ? undefined : owing?.task.name);
    if (label === undefined) walk.changing.delete(node);
    else walk.changing.set(node, label);
    // What is as it should be, and follows no change, needs no further thought.
    const end = first?.position ?? queue.length;
    walk.queues.set(
      node,
      queue.filter((queued, index) => isTask(queued) || !(queued.isTrial || (index < end && queued.isSettled))),
    );
  } catch (error) {
    if (!(error instanceof NodeError) || open.length === 0 || !(await isConnected(session))) throw error;
    for (const step of open) settleFailed(step, error);
    walk.queues.set(
      node,
      queue.filter((queued) => !open.includes(queued as QueuedStep)),
    );
  }
}
