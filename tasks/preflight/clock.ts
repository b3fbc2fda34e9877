import { type Finding, failed, type Node, type Probe, passed, probe, skipped } from '../../lib/task-api.ts';
import type { Ask, NodeFinding, Survey } from './survey.ts';

// Then no two nodes differ by the second at which etcd complains.
const MAX_SKEW_MS = 500;
const SAMPLES = 3;

/** How far a node is ahead of this machine, give or take `error`. In milliseconds. */
export interface Offset {
  ahead: number;
  error: number;
}

export async function checkClocks({ machines, selected }: Survey, ask: Ask): Promise<NodeFinding[]> {
  const best = new Map<Node, Offset>();
  for (let sample = 0; sample < SAMPLES; sample++) {
    for (const [node, offset] of await ask([...machines.keys()], readOffset))
      if (offset && offset.error < (best.get(node)?.error ?? Infinity)) best.set(node, offset);
  }
  const reference = middleOf([...best.values()]);
  return [...selected].map((node) => ({ node, finding: judgeClock(best.get(node), reference) }));
}

// The node reads its clock at some time between the question and the answer.
function readOffset(): Probe<Offset | undefined> {
  const askedAt = performance.now();
  return probe('date +%s.%N', (output) => {
    const error = (performance.now() - askedAt) / 2;
    const ahead = Number(output) * 1000 - (performance.timeOrigin + askedAt + error);
    return /^\d+\.\d+$/m.test(output) ? { ahead, error } : undefined;
  });
}

/** This machine's clock may be the wrong one, so it only chooses between two middle nodes. */
export function middleOf(offsets: Offset[]): Offset | undefined {
  if (offsets.length < 2) return undefined;
  const sorted = offsets.toSorted((a, b) => a.ahead - b.ahead);
  const middle = sorted.slice((sorted.length - 1) >> 1, (sorted.length >> 1) + 1);
  return middle.toSorted((a, b) => Math.abs(a.ahead) - Math.abs(b.ahead))[0];
}

export function judgeClock(own: Offset | undefined, reference: Offset | undefined): Finding {
  const check = 'clock';
  if (!own) return skipped(check, 'the node does not tell its time');
  if (!reference) return skipped(check, 'there is no other node to compare it with');
  const skew = own.ahead - reference.ahead;
  const error = own === reference ? 0 : own.error + reference.error;
  if (Math.abs(skew) + error <= MAX_SKEW_MS) return passed(check, `within ${MAX_SKEW_MS / 1000} s of the other nodes`);
  if (Math.abs(skew) - error <= MAX_SKEW_MS)
    return skipped(check, 'the nodes answer too slowly to tell; a lower --concurrency may help');
  const message = `${(Math.abs(skew) / 1000).toFixed(1)} s ${skew > 0 ? 'ahead of' : 'behind'} the other nodes`;
  return failed(check, message, 'Have chrony or systemd-timesyncd follow the same time servers on all nodes.');
}
