import { groupBy } from '../../collections.ts';
import { InputError } from '../../errors.ts';
import type { PlannedResource, Position } from '../model.ts';

type Ordered = Pick<PlannedResource, 'position' | 'needs' | 'provides' | 'goesLast'>;

export function precedes(a: Pick<Ordered, 'position'>, b: Pick<Ordered, 'position'>): boolean {
  return comparePositions(a.position, b.position) < 0;
}

export function comparePositions(a: Position, b: Position): number {
  for (let index = 0; index < Math.max(a.length, b.length); index++) {
    const [left = 0, right = 0] = [a[index], b[index]];
    if (left !== right) return left < right ? -1 : 1;
  }
  return 0;
}

/**
 * Returns the phase of a resource, counted from 0. Each position with a pending or an unknown change has phases of its
 * own, after those of all lower positions.
 */
export function phaser(pending: Ordered[], unknown: Ordered[] = []): (item: Ordered) => number {
  const keyOf = ({ position }: Ordered): string => position.slice(0, position.findLastIndex(Boolean) + 1).join();
  const pendingAt = groupBy(pending, keyOf);
  const phasers = new Map<string, (item: Ordered) => number>();
  const all = [...groupBy([...pending, ...unknown], keyOf)];
  let next = 0;
  for (const [key, items] of all.toSorted(([, [a]], [, [b]]) => comparePositions(a.position, b.position))) {
    const [first, byTags] = [next, tagPhaser(pendingAt.get(key) ?? [])];
    phasers.set(key, (item) => first + byTags(item));
    next += highest(items.map(byTags)) + 1;
  }
  return (item) => phasers.get(keyOf(item))?.(item) ?? 0;
}

/**
 * At one position, a resource's phase is one after the latest pending change that provides something it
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
        remedy: 'Take the tag out of `needs` or `provides` of one of them.',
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
