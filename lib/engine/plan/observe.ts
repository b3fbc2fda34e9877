import { unique } from '../../collections.ts';
import { NodeError } from '../../errors.ts';
import { PLACEHOLDER_PREFIX } from '../../inventory/secrets.ts';
import { allProbes, mapProbe, type Probe } from '../../remote/probe.ts';
import { lookForRemoval } from '../../resources/removal.ts';
import type { Action, Difference, Resource } from '../../resources/resource.ts';
import { runningUnits } from '../../resources/service.ts';
import type { Claim, DesiredState } from './evaluate.ts';
import { contested, isPlaybook } from './ownership.ts';
import type { NodeState, ResourceRecord } from '../state/state.ts';

/** One resource on one node: wanted by a task, or to be removed because its owner no longer wants it. */
export interface PlannedResource {
  id: string;
  name: string;
  owner: string;
  /** Undefined for a removal. */
  resource: Resource | undefined;
  needs: string[];
  provides: string[];
  /** On a retired node: it waits until all other nodes have let go. */
  goesLast: boolean;
  /** Its place in the playbook's order. */
  rank?: number;
  /** The node's record of it is someone else's, and stays so unless this run changes it. */
  isBorrowed?: boolean;
  notify: Action[];
  look: Probe<Difference | undefined>;
}

export interface Comparison {
  differences: Map<PlannedResource, Difference>;
  running: Set<string>;
}

/** Removals come first, newest first, then what is wanted in the order of the tasks. */
export function itemsFor(wanted: DesiredState, state: NodeState, isRetired: boolean): PlannedResource[] {
  const records = new Map(state.resources.map((record) => [record.id, record]));
  const claimed = new Set(wanted.claims.map(({ resource }) => resource.id));
  const abandoned = state.resources.filter(({ id, owner }) => wanted.owners.includes(owner) && !claimed.has(id));
  return [
    ...abandoned
      .toReversed()
      .map((record) => ({ ...removalItem(record, state, isRetired), rank: wanted.ranks?.get(record.owner) })),
    ...wanted.claims.map((claim) => wantedItem(claim, records.get(claim.resource.id), wanted.owners)),
  ];
}

/** A change of what provision itself keeps on the node. */
export function ownItem(id: string, name: string, look: PlannedResource['look']): PlannedResource {
  return {
    id,
    name,
    owner: 'provision',
    resource: undefined,
    needs: [],
    provides: [],
    goesLast: false,
    notify: [],
    look,
  };
}

/** Whether it cannot be compared, because a secret in it was not resolved. */
export function holdsPlaceholder({ resource }: PlannedResource): boolean {
  return resource?.rendered?.content.includes(PLACEHOLDER_PREFIX) ?? false;
}

/** One exchange, however many items there are. */
export function observe(items: PlannedResource[]): Probe<Map<PlannedResource, Difference>> {
  return mapProbe(
    allProbes(items.map(({ look }) => look)),
    (found) => new Map(items.flatMap((item, index) => (found[index] ? [[item, found[index]] as const] : []))),
  );
}

/** Which of the units that these changes or pending actions would touch are running. With none, it asks nothing. */
export function unitsAtStake(changing: PlannedResource[], state: NodeState): Probe<Set<string>> {
  const actions = [
    ...changing.flatMap(({ notify }) => notify),
    ...state.pending.flatMap(({ action }) => state.actions[action] ?? []),
  ];
  return runningUnits(unique(actions.flatMap(({ unit }) => unit ?? [])));
}

function wantedItem(
  { owner, resource, rank }: Claim,
  record: ResourceRecord | undefined,
  evaluated: string[],
): PlannedResource {
  const { id, name, needs = [], provides = [], notify = [], ownedBy } = resource;
  if (ownedBy && record?.owner !== ownedBy) {
    throw new NodeError(`${name} has not been installed by the task ${ownedBy}`, {
      remedy: 'Run `provision apply` first.',
    });
  }
  // An owner that is evaluated too, and no longer claims it, hands it over.
  const rival = !ownedBy && record?.owner !== owner && !evaluated.includes(record?.owner ?? '') ? record : undefined;
  // A playbook may agree with another owner, which shows only once the node has been compared.
  if (rival && !isPlaybook(rival.owner) && !isPlaybook(owner)) throw contested(name, rival.owner, owner);
  const isSameKind = record?.kind === resource.kind;
  const look = resource.look(isSameKind ? record.memo : undefined);
  const isBorrowed = record !== undefined && (rival !== undefined || !isSameKind);
  return { id, name, owner, resource, needs, provides, goesLast: false, rank, isBorrowed, notify, look };
}

export function removalItem(record: ResourceRecord, state: NodeState, isRetired: boolean): PlannedResource {
  const { id, name, owner, needs = [], provides = [], releases = [] } = record;
  const goesLast = isRetired && releases.length === 0;
  return {
    id,
    name,
    owner,
    resource: undefined,
    needs: releases.length > 0 ? [] : needs,
    provides: goesLast ? [] : [...provides, ...releases],
    goesLast,
    notify: record.notify.flatMap((action) => state.actions[action] ?? []),
    look: lookForRemoval(record.kind, record.memo),
  };
}
