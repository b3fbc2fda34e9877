import { groupBy, unique, uniqueBy } from '../../collections.ts';
import { actionName, type Json } from '../../resources/resource.ts';
import type { Changeset, Observation, PlannedResource } from '../model.ts';
import { isObsolete } from '../plan/changesets.ts';
import { type NodeState, type ResourceRecord, recordsOf } from './state.ts';

export interface StateChange {
  before: NodeState;
  /** Written before any file: it owns the old and the new, and has every action pending. A run cut short resumes from it. */
  during: NodeState;
  after: NodeState;
}

export function nextState(
  observation: Observation,
  changeset: Changeset,
  cluster: string | undefined,
  holdsSecret: (text: string) => boolean = () => false,
): StateChange {
  const { state, owners } = observation;
  const changed = new Map(
    changeset.changes.flatMap(({ planned, difference }) => (difference ? [[planned, difference] as const] : [])),
  );
  const records = new Map(recordsOf(state));
  const actions = { ...state.actions };
  const owned = observation.resources.filter(({ resource }) => resource && !resource.ownedBy);
  for (const [id, claims] of groupBy(owned, (planned) => planned.id)) {
    const last = claims.findLast((planned) => changed.get(planned)?.memo !== undefined) ?? claims.at(-1) ?? claims[0];
    const memo = changed.get(last)?.memo ?? (last.isBorrowed ? undefined : records.get(id)?.memo);
    if (memo === undefined) continue;
    const caused = claims.flatMap(({ notify, onRollback = [], awaits = [] }) => [...notify, ...onRollback, ...awaits]);
    const isNameSecret = holdsSecret(last.name) || undefined;
    records.set(id, { ...recordOf(last, unique(caused.map(actionName)), memo), isNameSecret });
    for (const action of caused) actions[actionName(action)] = action;
  }

  const awaited = [...changed.keys()].flatMap(({ owner, awaits = [] }) => awaits.map((action) => ({ owner, action })));
  const due = [...changeset.actions, ...changeset.postponed, ...awaited];
  const resolved = [...changed.keys()].flatMap(({ resolves = [] }) => resolves);
  for (const action of [...due.map((one) => one.action), ...resolved]) actions[actionName(action)] = action;
  const pending = uniqueBy(
    [...state.pending, ...due.map(({ owner, action }) => ({ owner, action: actionName(action) }))],
    ({ owner, action }) => `${owner} ${action}`,
  );
  const during = { ...state, cluster: cluster ?? state.cluster, resources: [...records.values()], pending, actions };

  const removed = new Set(
    [...changed].flatMap(([{ id, resource }, { forgets = [] }]) => (resource ? forgets : [id, ...forgets])),
  );
  const done = new Set([...changeset.actions.map(({ action }) => action), ...resolved].map(actionName));
  const isStillPending = ({ owner, action }: NodeState['pending'][number]): boolean =>
    !done.has(action) && !(owners.includes(owner) && isObsolete(actions[action]?.unit, observation));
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

function recordOf({ id, name, owner, resource }: PlannedResource, notify: string[], memo: Json): ResourceRecord {
  const { kind = '', desiredKey: wish, needs, provides, releases } = resource ?? {};
  return { id, kind, name, owner, wish, needs, provides, releases, notify, memo };
}
