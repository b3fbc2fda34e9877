// Walks a playbook without asking any node.
import type { Contexts } from '../../engine/cluster/context.ts';
import type { Node } from '../../inventory/inventory.ts';
import type { Schedule } from './schedule.ts';
import { type Access, type Mode, Walk } from './state.ts';
import { walkPlays } from './walk.ts';

/** Gives each node with the walk that has filled its queue. Where no result passes between nodes, each walks alone. */
export function* walkOffline(
  schedule: Schedule,
  nodes: Node[],
  mode: Mode,
  access: Access,
  contexts: Contexts,
): Generator<[Node, Walk]> {
  const walkFor = (only?: Node): Walk => {
    const walk = new Walk(mode, access, contexts);
    if (!walkPlays(schedule, walk, only).next().done) throw new Error('a walk without nodes has waited for one');
    return walk;
  };
  const shared = schedule.steps.some(({ group }) => group.passesResults) ? walkFor() : undefined;
  for (const node of nodes) yield [node, shared ?? walkFor(node)];
}
