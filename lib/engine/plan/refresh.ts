import { ask } from '../../remote/probe.ts';
import { editsOf, isFileResource } from '../../resources/file-part.ts';
import { actionName, type FileContent } from '../../resources/resource.ts';
import type { Session } from '../cluster/connections.ts';
import type { Change, Changeset, Comparison, NodePlan, PendingAction } from '../model.ts';
import { type NodeState, recordsOf } from '../state/state.ts';
import { compare, hideSecretDiffs } from './compare.ts';
import { refuseRivals } from './ownership.ts';

/**
 * Compares again those resources of a changeset that the node's `earlier` ones may have changed. Nothing is added that
 * was not planned, and an edit that someone else made meanwhile is still refused at the commit.
 */
export async function refreshChangeset(
  { shell, state }: Session,
  { desired, observation }: NodePlan,
  changeset: Changeset,
  earlier: Changeset[],
  adopt: boolean,
): Promise<Changeset> {
  const done = earlier.flatMap(({ changes }) => changes);
  const unpredictable = new Set(
    done.flatMap(({ planned, difference }) => (difference?.opaque ? planned.provides : [])),
  );
  const written = new Set(done.flatMap(({ difference }) => editsOf(difference).map(({ path }) => path)));
  const isStale = ({ planned, difference }: Change): boolean =>
    !difference ||
    difference.unmet !== undefined ||
    planned.isRepeat === true ||
    planned.needs.some((tag) => unpredictable.has(tag)) ||
    editsOf(difference).some(({ path }) => written.has(path)) ||
    done.some((change) => desired.dependsOn?.(planned, change));
  const stale = changeset.changes.filter(isStale).map(({ planned }) => planned);
  if (stale.length === 0) return changeset;

  const differences = await ask(shell, compare(stale, state));
  stackEdits(changeset, differences, state);
  hideSecretDiffs(differences, observation.resources, state);
  const foreign = refuseRivals(differences, observation.state, desired);
  if (foreign && !adopt) throw foreign;
  const changes = changeset.changes.flatMap(({ planned, difference: expected }) => {
    const found = stale.includes(planned) ? differences.get(planned) : expected;
    // A file that a package has just brought is still new, seen from the start of the run.
    const action = expected && expected.action !== 'unknown' && !planned.isRepeat ? expected.action : found?.action;
    return found && action ? [{ planned, difference: { ...found, action } }] : [];
  });
  for (const [index, { difference }] of changes.entries()) {
    if (difference.unmet && (index === 0 || difference.operations.length === 0)) throw difference.unmet;
  }
  // What turned out to be right already causes no restart.
  const caused = new Set([
    ...changes.flatMap(({ planned }) => planned.notify.map(actionName)),
    ...earlier.flatMap(({ postponed }) => postponed.map(({ action }) => actionName(action))),
    ...observation.state.pending.map(({ action }) => action),
  ]);
  const isCaused = ({ action }: PendingAction): boolean => caused.has(actionName(action));
  const [actions, postponed] = [changeset.actions.filter(isCaused), changeset.postponed.filter(isCaused)];
  return { ...changeset, changes, actions, postponed };
}

/** The edits of one file in a changeset are made one on top of the other, so each is compared with what the last leaves. */
function stackEdits({ changes }: Changeset, differences: Comparison['differences'], state: NodeState): void {
  const coming = new Map<string, FileContent | undefined>();
  for (const { planned, difference: expected } of changes) {
    const { id, name, resource, isRepeat } = planned;
    if (resource?.kind === 'edit' && isRepeat && coming.has(name) && isFileResource(resource)) {
      const found = resource.compareWith(coming.get(name), recordsOf(state).get(id)?.memo);
      if (found) differences.set(planned, found);
      else differences.delete(planned);
    }
    const [edit] = editsOf(differences.get(planned) ?? (isRepeat ? undefined : expected), name);
    if (edit) coming.set(name, edit.edit(edit.observed));
  }
}
