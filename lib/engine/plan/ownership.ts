import { NodeError } from '../../errors.ts';
import type { Difference } from '../../resources/resource.ts';
import type { Comparison, DesiredState, PlannedResource } from '../model.ts';
import { isAdoptable, type NodeState, type ResourceRecord } from '../state/state.ts';

/**
 * Refuses the changes that would undo what another owner has done, where one of the two is adoptable.
 * Returns the first objection that `--adopt` may overrule.
 */
export function refuseRivals(
  differences: Comparison['differences'],
  state: NodeState,
  { pruning }: Pick<DesiredState, 'pruning'>,
): NodeError | undefined {
  const others = state.resources.filter(({ owner }) => !pruning.has(owner));
  for (const [planned, difference] of differences) {
    const { id, owner } = planned;
    const rivals = others.filter(
      (record) =>
        record.owner !== owner && [record.owner, owner].some(isAdoptable) && undoes(planned, difference, record),
    );
    const firm = rivals.find((record) => !isAdoptable(record.owner));
    if (firm) throw contested(firm.name, firm.owner, owner);
    if (!rivals[0]) continue;
    const foreign = new NodeError(`${owner} would undo what ${rivals[0].owner} did to ${rivals[0].name}`, {
      remedy:
        'Make the two agree, or keep it in one of them. If it has moved, or the playbook was renamed, pass --adopt.',
    });
    const taken = rivals.map((record) => record.id).filter((other) => other !== id);
    differences.set(planned, { ...difference, foreign, forgets: [...(difference.forgets ?? []), ...taken] });
  }
  return [...differences.values()].find(({ foreign }) => foreign)?.foreign;
}

export function contested(name: string, owner: string, rival: string): NodeError {
  return new NodeError(`${name} is claimed by both ${owner} and ${rival}`, {
    remedy: 'A resource has one owner: take it out of one of the two.',
  });
}

function undoes({ resource }: PlannedResource, difference: Difference, record: ResourceRecord): boolean {
  if (!resource || resource.ownedBy) return false;
  if (record.id === resource.id)
    return !(resource.shared && record.kind === resource.kind && record.wish === resource.desiredKey);
  const kinds = [record.kind, resource.kind];
  const sharesFile =
    record.name === resource.name &&
    kinds.includes('file') &&
    kinds.some((kind) => ['block', 'line', 'edit', 'path'].includes(kind));
  return sharesFile || (difference.overrules?.(record) ?? false);
}
