// Lists what is to be compared on a node: what is claimed, and what its state says was claimed before.
import { NodeError } from '../../errors.ts';
import { PLACEHOLDER_PREFIX } from '../../inventory/secrets.ts';
import { kindCalled } from '../../resources/kinds.ts';
import type { Claim, DesiredState, PlannedResource, Position } from '../model.ts';
import { isAdoptable, type NodeState, type ResourceRecord, recordsOf } from '../state/state.ts';
import { contested } from './ownership.ts';

/** Removals come first, newest first, then the claims in their order. */
export function resourcesFor(
  { segments, pruning }: DesiredState,
  state: NodeState,
  isRetired: boolean,
): PlannedResource[] {
  const claimed = segments.flatMap(({ position, claims }) =>
    claims.map((claim) => plan(claim, position, state, pruning)),
  );
  const ids = new Set(claimed.map(({ id }) => id));
  const abandoned = state.resources.filter(({ id, owner }) => pruning.has(owner) && !ids.has(id));
  return [
    ...abandoned.toReversed().map((record) => removalOf(record, state, isRetired, pruning.get(record.owner))),
    ...claimed,
  ];
}

/** A change of what provision itself keeps on the node. */
export function ownResource(id: string, name: string, probe: ReturnType<PlannedResource['look']>): PlannedResource {
  const unrelated = { position: [], needs: [], provides: [], goesLast: false, notify: [] };
  return { id, name, owner: 'provision', resource: undefined, ...unrelated, look: () => probe };
}

export function removalOf(
  record: ResourceRecord,
  state: NodeState,
  isRetired: boolean,
  position: Position = [],
): PlannedResource {
  const { id, name, owner, needs = [], provides = [], releases = [] } = record;
  const goesLast = isRetired && releases.length === 0;
  return {
    id,
    name,
    owner,
    resource: undefined,
    position,
    needs: releases.length > 0 ? [] : needs,
    provides: goesLast ? [] : [...provides, ...releases],
    goesLast,
    notify: record.notify.flatMap((action) => state.actions[action] ?? []),
    look: () => kindCalled(record.kind).remove(record.memo),
  };
}

/** Whether it cannot be compared, because a secret in it was not resolved. */
export function holdsPlaceholder({ resource }: PlannedResource): boolean {
  return resource?.rendered?.content.includes(PLACEHOLDER_PREFIX) ?? false;
}

function plan(claim: Claim, position: Position, state: NodeState, pruning: DesiredState['pruning']): PlannedResource {
  const { owner, resource } = claim;
  const { id, kind, name, needs = [], provides = [], notify = [], ownedBy } = resource;
  const record = recordsOf(state).get(id);
  if (ownedBy && record?.owner !== ownedBy) {
    throw new NodeError(`${name} has not been installed by the task ${ownedBy}`, {
      remedy: 'Run `provision apply` first.',
    });
  }
  // An owner that prunes in this run, and no longer claims it, hands it over.
  const rival = !ownedBy && record?.owner !== owner && !pruning.has(record?.owner ?? '') ? record : undefined;
  // An adoptable owner may agree with another, which shows only once the node has been compared.
  if (rival && !isAdoptable(rival.owner) && !isAdoptable(owner)) throw contested(name, rival.owner, owner);
  const isBorrowed = record !== undefined && (rival !== undefined || record.kind !== kind);
  const look: PlannedResource['look'] = (current) => {
    const latest = recordsOf(current).get(id);
    return resource.look(latest?.kind === kind ? latest.memo : undefined);
  };
  return { ...claim, id, name, position, needs, provides, goesLast: false, isBorrowed, notify, look };
}
