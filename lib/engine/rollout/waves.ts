import type { Node } from '../../inventory/inventory.ts';
import type { RolloutGroup } from './groups.ts';

/**
 * Orders the nodes that a phase disturbs into waves, so that every group's width, canary and ranks hold. `unfinished`
 * are those that an earlier run has left drained. They go first, so that no other is drained beside them.
 */
export function planWaves(nodes: Node[], groups: RolloutGroup[], unfinished: Node[] = []): Node[][] {
  const rules = groups.map((group) => ({ group, members: new Set(group.members), hasStarted: false }));
  // A canary is there to fail first, so it is no node that a quorum or a last healthy member depends on.
  const guarded = new Set(groups.flatMap(({ minimum, members }) => (minimum ? members : [])));
  const mayBeCanary = (node: Node): boolean =>
    !guarded.has(node) &&
    rules.some(({ group, members, hasStarted }) => group.canary && !hasStarted && members.has(node));
  const waves: Node[][] = [];
  let waiting = nodes;
  while (waiting.length > 0) {
    const slots = rules.map((rule) => ({
      rule,
      free: (rule.hasStarted ? undefined : rule.group.canary) ?? rule.group.width,
      lowestRank: waiting.reduce(
        (lowest, node) => (rule.members.has(node) ? Math.min(lowest, rankOf(node, rule.group)) : lowest),
        Infinity,
      ),
    }));
    const admit = (node: Node, obeyRanks: boolean): boolean => {
      const own = slots.filter(({ rule }) => rule.members.has(node));
      if (own.some(({ rule, free, lowestRank }) => free < 1 || (obeyRanks && rankOf(node, rule.group) > lowestRank)))
        return false;
      for (const slot of own) {
        slot.free -= 1;
        slot.rule.hasStarted = true;
      }
      return true;
    };
    let ranked: Node[] = [];
    for (const candidates of [
      waiting.filter((node) => unfinished.includes(node)),
      waiting.filter(mayBeCanary),
      waiting,
    ])
      if (ranked.length === 0) ranked = candidates.filter((node) => admit(node, true));
    // When the ranks of two groups contradict each other, one node goes alone to break the tie.
    const wave = new Set(
      ranked.length > 0 ? ranked : [waiting.find((node) => admit(node, false)) ?? (waiting[0] as Node)],
    );
    waves.push([...wave]);
    waiting = waiting.filter((node) => !wave.has(node));
  }
  return waves;
}

function rankOf({ name }: Node, { ranks = {} }: RolloutGroup): number {
  return Object.hasOwn(ranks, name) ? (ranks[name] ?? 0) : 0;
}
