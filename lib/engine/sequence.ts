// What follows from the order of a node's resources: which of them earlier changes may affect.
import { NodeError } from '../errors.ts';
import type { Difference } from '../resources/resource.ts';
import type { Item, Observation } from './observe.ts';
import { refuseRivals } from './ownership.ts';
import type { NodeState } from './state.ts';
import type { Change } from './turns.ts';

/** Drops what only follows changes where there are none, and refuses what cannot be done. See `refuseRivals` too. */
export function settle(
  items: Item[],
  differences: Map<Item, Difference>,
  state: NodeState,
  evaluated: string[],
): NodeError | undefined {
  const secretFiles = new Set(
    [
      ...state.resources.filter(({ memo }) => Object(memo).sensitive === true),
      ...items.filter(({ resource }) => resource?.isSecret),
    ].map(({ name }) => name),
  );
  let first: Item | undefined;
  for (const item of items) {
    const difference = differences.get(item);
    if (!difference) continue;
    // Without operations it must be worked out again, which takes a later phase.
    const isHelped = first !== undefined && (difference.operations.length > 0 || precedes(first, item));
    if (difference.unmet && !isHelped) throw difference.unmet;
    if (difference.onlyAfterChanges && !first) differences.delete(item);
    else first ??= item;
    // The lines around a change could show what another step has hidden in the same file.
    if (difference.diff && secretFiles.has(item.name))
      differences.set(item, { ...difference, diff: undefined, summary: 'content hidden' });
  }
  return refuseRivals(differences, state, evaluated);
}

/** The items that look right now, but may not once the earlier changes are made. */
export function unknownItems({ items, differences }: Pick<Observation, 'differences'> & { items: Item[] }): Item[] {
  const changes = [...differences].map(([item, difference]) => ({ item, difference }));
  const unpredictable = new Set(changes.flatMap(({ item, difference }) => (difference.opaque ? item.provides : [])));
  return items.filter((item) => {
    const { resource, needs } = item;
    if (differences.has(item) || resource?.kind === 'package') return false;
    if (resource?.stage !== undefined) return changes.some((change) => mayAffect(change, item));
    return !resource?.shared && needs.some((tag) => unpredictable.has(tag));
  });
}

/** A handler can stay owed, but a step that restarts, stops or reboots cannot, since later steps may count on it. */
export function refuseInterruptions(survey: Observation & { items: Item[] }): void {
  const item = [...survey.differences.keys(), ...unknownItems(survey)].find(
    ({ resource, notify }) =>
      resource?.interrupts || notify.some(({ inevitable, unit = '' }) => inevitable && survey.running.has(unit)),
  );
  if (!item) return;
  throw new NodeError(
    `a step would ${survey.differences.get(item)?.action ?? 'interrupt'} ${item.name}, and --no-restart is given`,
    {
      remedy: 'Leave out --no-restart, or the step with --skip-tags.',
    },
  );
}

export function mayAffect({ item: earlier, difference }: Change, item: Item): boolean {
  return precedes(earlier, item) && (difference?.opaque === true || item.resource?.volatile === true);
}

function precedes({ rank: a = 0 }: Item, { rank: b = 0 }: Item): boolean {
  return a < b;
}
