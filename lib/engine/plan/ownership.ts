import { NodeError } from '../../errors.ts';
import type { Difference } from '../../resources/resource.ts';
import type { Claim } from './evaluate.ts';
import type { PlannedResource } from './observe.ts';
import type { NodeState, ResourceRecord } from '../state/state.ts';

const PLAYBOOK = 'playbook ';
const PARTS = ['block', 'line'];

export function playbookOwner(name: string): string {
  return `${PLAYBOOK}${name}`;
}

export function isPlaybook(owner: string): boolean {
  return owner.startsWith(PLAYBOOK);
}

/** Merges the claims of one run that agree, and refuses those that do not. */
export function withOneOwnerEach(claims: Claim[]): Claim[] {
  const byId = new Map<string, Claim>();
  for (const claim of claims) {
    const { id, name, shared, wish, notify = [] } = claim.resource;
    const rival = byId.get(id);
    if (!rival) byId.set(id, claim);
    else if (!shared || wish !== rival.resource.wish) throw contested(name, rival.owner, claim.owner);
    else if (notify.length > 0)
      byId.set(id, {
        ...rival,
        resource: { ...rival.resource, notify: [...(rival.resource.notify ?? []), ...notify] },
      });
  }
  for (const { owner, resource } of claims) {
    const path = PARTS.includes(resource.kind) ? resource.name : resource.rendered?.path;
    const wholeFile = resource.kind === 'file' ? undefined : byId.get(`file:${path}`);
    if (wholeFile) throw contested(wholeFile.resource.name, wholeFile.owner, owner);
  }
  return [...byId.values()];
}

/**
 * Refuses the changes that would undo what a playbook has done, and those of a playbook that would undo a task's work.
 * Returns the first objection that `--adopt` may overrule.
 */
export function refuseRivals(
  differences: Map<PlannedResource, Difference>,
  state: NodeState,
  evaluated: string[],
): NodeError | undefined {
  const others = state.resources.filter(({ owner }) => !evaluated.includes(owner));
  for (const [item, difference] of differences) {
    const rivals = others.filter(
      (record) =>
        record.owner !== item.owner && [record.owner, item.owner].some(isPlaybook) && undoes(item, difference, record),
    );
    const task = rivals.find(({ owner }) => !isPlaybook(owner));
    if (task) throw contested(task.name, task.owner, item.owner);
    if (!rivals[0]) continue;
    const foreign = new NodeError(`${item.owner} would undo what ${rivals[0].owner} did to ${rivals[0].name}`, {
      remedy:
        'Make the two agree, or keep it in one of them. If it has moved, or the playbook was renamed, pass --adopt.',
    });
    const taken = rivals.map(({ id }) => id).filter((id) => id !== item.id);
    differences.set(item, { ...difference, foreign, forgets: [...(difference.forgets ?? []), ...taken] });
  }
  return [...differences.values()].find(({ foreign }) => foreign)?.foreign;
}

function undoes({ resource }: PlannedResource, difference: Difference, record: ResourceRecord): boolean {
  if (!resource || resource.ownedBy) return false;
  if (record.id === resource.id)
    return !(resource.shared && record.kind === resource.kind && record.wish === resource.wish);
  const kinds = [record.kind, resource.kind];
  const sharesFile =
    record.name === resource.name && kinds.includes('file') && kinds.some((kind) => [...PARTS, 'path'].includes(kind));
  return sharesFile || (difference.overrules?.(record) ?? false);
}

export function contested(name: string, owner: string, rival: string): NodeError {
  if (owner === rival && isPlaybook(owner)) {
    return new NodeError(`two steps of ${owner} both manage ${name}`, {
      remedy: 'Say in one step how it should end up. Two blocks in one file each need a `marker`.',
    });
  }
  return new NodeError(`${name} is claimed by both ${owner} and ${rival}`, {
    remedy: 'A resource has one owner: take it out of one of the two.',
  });
}
