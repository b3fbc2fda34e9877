import { uniqueBy } from '../../collections.ts';
import { actionName, type Json } from '../../resources/resource.ts';
import type { PlannedResource } from '../plan/observe.ts';
import type { NodeState, ResourceRecord } from './state.ts';
import type { Observation, Changeset } from '../plan/changesets.ts';

export interface StateChange {
  before: NodeState;
  /** Written before any file: it owns the old and the new, and owes every action. A run cut short resumes from it. */
  during: NodeState;
  after: NodeState;
}

export function nextState(
  { state, items, running, owners }: Observation,
  changeset: Changeset,
  cluster: string | undefined,
  holdsSecret: (text: string) => boolean = () => false,
): StateChange {
  const changed = new Map(
    changeset.changes.flatMap(({ item, difference }) => (difference ? [[item, difference] as const] : [])),
  );
  const records = new Map(state.resources.map((record) => [record.id, record]));
  const actions = { ...state.actions };
  for (const item of items) {
    const memo = changed.get(item)?.memo ?? (item.isBorrowed ? undefined : records.get(item.id)?.memo);
    if (!item.resource || item.resource.ownedBy || memo === undefined) continue;
    const isNameSecret = holdsSecret(item.name) || undefined;
    records.set(item.id, { ...recordOf(item, memo), isNameSecret });
    for (const action of item.notify) actions[actionName(action)] = action;
  }

  const owed = [...changeset.actions, ...changeset.postponed];
  for (const { action } of owed) actions[actionName(action)] = action;
  const pending = uniqueBy(
    [...state.pending, ...owed.map(({ owner, action }) => ({ owner, action: actionName(action) }))],
    ({ owner, action }) => `${owner} ${action}`,
  );
  const during = { ...state, cluster: cluster ?? state.cluster, resources: [...records.values()], pending, actions };

  const removed = new Set(
    [...changed].flatMap(([{ id, resource }, { forgets = [] }]) => (resource ? forgets : [id, ...forgets])),
  );
  const done = new Set(changeset.actions.map(({ action }) => actionName(action)));
  const isStillPending = ({ owner, action }: NodeState['pending'][number]): boolean => {
    const unit = actions[action]?.unit;
    const isObsolete = owners.includes(owner) && unit !== undefined && !running.has(unit);
    return !done.has(action) && !isObsolete;
  };
  const resources = during.resources.filter(({ id }) => !removed.has(id));
  // A node that holds nothing of ours is free to join another cluster.
  const isEmptied = resources.length === 0 && removed.size > 0;
  return {
    before: state,
    during,
    after: {
      ...during,
      cluster: isEmptied ? undefined : during.cluster,
      resources,
      pending: pending.filter(isStillPending),
    },
  };
}

function recordOf({ id, name, owner, resource, notify }: PlannedResource, memo: Json): ResourceRecord {
  const { kind = '', wish, needs, provides, releases } = resource ?? {};
  return { id, kind, name, owner, wish, needs, provides, releases, notify: notify.map(actionName), memo };
}
