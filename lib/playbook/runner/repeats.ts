// A resource that is touched twice is compared with the node only when its phase comes. Until then, the plan shows what
// follows from the steps before.
import { groupBy } from '../../collections.ts';
import type { Comparison, PlannedResource } from '../../engine/model.ts';
import { fingerprintOf, matches } from '../../resources/file-content.ts';
import { editsOf, isFileResource } from '../../resources/file-part.ts';
import type { Difference, FileContent } from '../../resources/resource.ts';
import type { PlannedStep } from './model.ts';

export function forecastRepeats(comparison: Comparison): void {
  const { resources, differences } = comparison;
  const repeated = new Set(resources.flatMap(({ isRepeat, name }) => (isRepeat ? name : [])));
  const onFiles = resources.filter(({ name, resource }) => repeated.has(name) && isFileResource(resource));
  for (const edits of groupBy(onFiles, ({ name }) => name).values()) forecastFile(edits, comparison);

  // What the node shows now says nothing about these. They become unknown.
  const changed = new Set<string>();
  for (const planned of resources as PlannedStep[]) {
    const { id, resource, isAssumed } = planned;
    const isMisleading = changed.has(id) && !isAssumed && resource?.kind !== 'command' && !isFileResource(resource);
    if (isMisleading) differences.delete(planned);
    if (differences.has(planned)) changed.add(id);
  }
}

function forecastFile(steps: PlannedResource[], comparison: Comparison): void {
  const { differences } = comparison;
  const records = new Map<string, Difference['memo']>();
  const changing: PlannedResource[] = [];
  let [original, coming]: (FileContent | undefined)[] = [];
  for (const planned of steps) {
    const { id, name, resource, isRepeat } = planned;
    if (isRepeat && changing.length > 0 && isFileResource(resource)) {
      // A large file's content is not at hand.
      const found =
        coming?.bulk && resource.kind !== 'file' ? undefined : resource.compareWith(coming, records.get(id));
      if (found?.unmet && !coming && !isSeenBetween([...changing.slice(-1), planned], comparison)) throw found.unmet;
      if (found) differences.set(planned, found);
      else differences.delete(planned);
    }
    const [edit] = editsOf(differences.get(planned), name);
    if (!edit) continue;
    if (changing.push(planned) === 1) original = coming = edit.observed;
    coming = edit.edit(coming);
    records.set(id, differences.get(planned)?.memo);
  }
  const endsAsItBegan = changing.length > 1 && matches(original, coming && fingerprintOf(coming));
  // A step that only reads the file, or asks whether it has changed, has no resource to show for that.
  const mayBeRead = (changing as PlannedStep[]).some(({ source }) => source?.group.passesResults);
  if (endsAsItBegan && !mayBeRead && !isSeenBetween(changing, comparison))
    for (const planned of changing) differences.delete(planned);
}

/** Whether a step between the first and the last of these edits could see the file, or act on it. */
function isSeenBetween(edits: PlannedResource[], { resources, differences }: Comparison): boolean {
  const [first = 0, last = 0] = [edits[0], edits.at(-1)].map((edit) => resources.indexOf(edit as PlannedResource));
  const onlyEdits = ({ operations }: Difference): boolean =>
    operations.length > 0 && operations.every(({ type }) => type === 'edit');
  // A path that `creates` has found is still there after these.
  const keepsPaths = (planned: PlannedResource): boolean => {
    const found = differences.get(planned);
    if (!found || found.onlyAfterChanges) return true;
    return onlyEdits(found) && found.action !== 'remove' && (edits.includes(planned) || planned.notify.length === 0);
  };
  return (resources as PlannedStep[]).slice(first + 1, last).some((planned, offset) => {
    const found = differences.get(planned);
    if (found) return !onlyEdits(found);
    const guard = planned.resource?.guard;
    return guard === 'creates' ? !resources.slice(0, first + 1 + offset).every(keepsPaths) : guard !== undefined;
  });
}
