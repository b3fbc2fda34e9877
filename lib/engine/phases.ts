import { groupBy } from '../collections.ts';
import { InputError } from '../errors.ts';

export interface Ordered {
  needs: string[];
  provides: string[];
  goesLast: boolean;
}

/**
 * Returns the phase of a resource, counted from 0: one after the latest pending change that provides something it
 * needs. The changes of all nodes count, so that the same resource is in the same phase everywhere.
 */
export function phaser(pending: Ordered[]): (item: Ordered) => number {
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
