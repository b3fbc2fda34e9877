// What follows from the order of a node's resources: which of them earlier changes may affect.
import { groupBy, unique } from '../../collections.ts';
import type { NodeError } from '../../errors.ts';
import { actionName, type Difference } from '../../resources/resource.ts';
import { affects, bothRemove, goSameWay, isIncomplete } from './influence.ts';
import type { PlannedResource, Comparison } from '../../engine/plan/observe.ts';
import { refuseRivals } from '../../engine/plan/ownership.ts';
import type { NodeState } from '../../engine/state/state.ts';
import type { Change } from '../../engine/plan/changesets.ts';

/** Steps that look right, and that `settle` has put off for a second look. */
const putOff = new WeakSet<PlannedResource>();

/** Drops what only follows changes where there are none, and refuses what cannot be done. See `refuseRivals` too. */
export function settle(
  items: PlannedResource[],
  differences: Map<PlannedResource, Difference>,
  state: NodeState,
  evaluated: string[],
): NodeError | undefined {
  const secretFiles = new Set(
    [
      ...state.resources.filter(({ memo }) => Object(memo).sensitive === true),
      ...items.filter(({ resource }) => resource?.isSecret),
    ].map(({ name }) => name),
  );
  putOffAffected(items, differences);
  let first: PlannedResource | undefined;
  for (const item of items) {
    const difference = differences.get(item);
    if (!difference) continue;
    // Without operations it must be worked out again, which takes a later phase.
    const isHelped = first !== undefined && (difference.operations.length > 0 || precedes(first, item));
    if (difference.unmet && (!isHelped || staysUnmet(item, items, differences))) throw difference.unmet;
    if (difference.onlyAfterChanges && !first) differences.delete(item);
    else first ??= item;
    // The lines around a change could show what another step has hidden in the same file.
    if (difference.diff && secretFiles.has(item.name))
      differences.set(item, { ...difference, diff: undefined, summary: 'content hidden' });
  }
  return refuseRivals(differences, state, evaluated);
}

/** The items that look right now, but may not once the earlier changes are made. */
export function unknownItems({
  items,
  differences,
}: Pick<Comparison, 'differences'> & { items: PlannedResource[] }): PlannedResource[] {
  const changes: Change[] = [...differences].map(([item, difference]) => ({ item, difference }));
  const unpredictable = new Set(changes.flatMap(({ item, difference }) => (difference?.opaque ? item.provides : [])));
  const unknown = new Set<PlannedResource>();
  for (const item of items.toSorted((a, b) => (a.rank ?? 0) - (b.rank ?? 0))) {
    const { resource, needs } = item;
    if (differences.has(item)) continue;
    const isUnknown =
      resource?.stage === undefined
        ? !resource?.shared && needs.some((tag) => unpredictable.has(tag))
        : putOff.has(item) || changes.some((change) => mayAffect(change, item) && !goSameWay(change.item, item));
    if (!isUnknown) continue;
    unknown.add(item);
    // What may changeset out to be a change may affect later steps in its changeset.
    if (resource?.stage !== undefined) changes.push({ item, difference: undefined });
  }
  return items.filter((item) => unknown.has(item));
}

export function mayAffect(change: Change, item: PlannedResource): boolean {
  return precedes(change.item, item) && (item.resource?.volatile === true || affects(change, item));
}

/** A refusal that is marked as firm waits only for a change that may really lift it. */
function staysUnmet(
  item: PlannedResource,
  items: PlannedResource[],
  differences: Map<PlannedResource, Difference>,
): boolean {
  if (!differences.get(item)?.isFirm) return false;
  const changing = [...differences.keys(), ...unknownItems({ items, differences })];
  return !changing.some((other) => mayAffect({ item: other, difference: differences.get(other) }, item));
}

/**
 * Steps of one stage are looked at together, before any of them runs. One that a change in its own stage may affect
 * moves behind that stage, and so gets a second look. Steps with changes stay wherever they can, to be undone together.
 */
function putOffAffected(items: PlannedResource[], differences: Map<PlannedResource, Difference>): void {
  if (differences.size === 0) return;
  const steps = items.filter(({ resource }) => resource?.stage !== undefined);
  const handled = afterHandlers(steps, differences);
  for (const [rank, stage] of groupBy(steps, (item) => item.rank ?? 0)) {
    // Ranks are whole numbers, so these stay ahead of the next stage.
    const rankOf = (part: number): number => rank + part / (2 * stage.length + 2);
    let part = 0;
    let earlier: Change[] = [];
    for (const item of stage) {
      const difference = differences.get(item);
      const causes = earlier.filter(
        (change) => affects(change, item) && !goSameWay(change.item, item) && !bothRemove(change.item, item),
      );
      if (difference && causes.some((cause) => isIncomplete({ item, difference }, cause))) {
        part += 2;
        earlier = [];
      }
      const waits = !difference && (causes.length > 0 || handled.has(item));
      if (waits) putOff.add(item);
      item.rank = rankOf(waits ? part + 1 : part);
      if (difference && !difference.onlyAfterChanges) earlier.push({ item, difference });
    }
  }
}

/** The steps that follow a handler which runs a command. It runs after the last step that notifies it. */
function afterHandlers(steps: PlannedResource[], differences: Map<PlannedResource, Difference>): Set<PlannedResource> {
  const commandsOf = ({ resource }: PlannedResource): string[] =>
    (resource?.notify ?? []).filter(({ verb }) => verb === 'run').map(actionName);
  const due = unique(steps.filter((item) => differences.has(item)).flatMap(commandsOf));
  const positions = due.map((name) => steps.findLastIndex((item) => commandsOf(item).includes(name)));
  return new Set(steps.slice(Math.min(...positions) + 1));
}

function precedes({ rank: a = 0 }: PlannedResource, { rank: b = 0 }: PlannedResource): boolean {
  return a < b;
}
