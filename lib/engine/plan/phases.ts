import { groupBy } from '../../collections.ts';
import { InputError } from '../../errors.ts';

export interface Ordered {
  needs: string[];
  provides: string[];
  goesLast: boolean;
  /** Its place in the playbook's order. Default 0. */
  rank?: number;
}

/**
 * Returns the phase of a resource, counted from 0. Each rank with a pending or an unknown change has phases of its
 * own, after those of all lower ranks.
 */
export function phaser(pending: Ordered[], unknown: Ordered[] = []): (item: Ordered) => number {
  const rankOf = ({ rank = 0 }: Ordered): number => rank;
  const pendingByRank = groupBy(pending, rankOf);
  const phasers = new Map<number, (item: Ordered) => number>();
  let next = 0;
  for (const [rank, items] of [...groupBy([...pending, ...unknown], rankOf)].toSorted(([a], [b]) => a - b)) {
    const [first, byTags] = [next, tagPhaser(pendingByRank.get(rank) ?? [])];
    phasers.set(rank, (item) => first + byTags(item));
    next += highest(items.map(byTags)) + 1;
  }
  return (item) => phasers.get(rankOf(item))?.(item) ?? 0;
}

/**
 * Within a rank, a resource's phase is one after the latest pending change that provides something it
 * needs. The changes of all nodes count, so that the same resource is in the same phase everywhere.
 */
function tagPhaser(pending: Ordered[]): (item: Ordered) => number {
  const providers = groupBy(
    pending.flatMap((item) => item.provides.map((tag) => ({ tag, item }))),
    ({ tag }) => tag,
  );
  const readyIn = new Map<string, number | 'visiting'>();

  const phaseAfter = (tag: string): number => {
    const known = readyIn.get(tag);
    if (known === 'visiting') {
      throw new InputError({
        message: `resources that provide "${tag}" also need it, directly or through others`,
        remedy: 'Break the circle.',
      });
    }
    if (known !== undefined) return known;
    readyIn.set(tag, 'visiting');
    const phase = highest((providers.get(tag) ?? []).map(({ item }) => earliest(item) + 1));
    readyIn.set(tag, phase);
    return phase;
  };
  const earliest = (item: Ordered): number => highest(item.needs.map(phaseAfter));

  const last = highest(pending.filter(({ goesLast }) => !goesLast).map((item) => earliest(item) + 1));
  return (item) => (item.goesLast ? last : earliest(item));
}

function highest(numbers: number[]): number {
  return numbers.reduce((a, b) => Math.max(a, b), 0);
}
