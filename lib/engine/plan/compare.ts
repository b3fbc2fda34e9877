// Compares resources with the node, and draws the conclusions that hold whoever claims them.
import { unique } from '../../collections.ts';
import { allProbes, mapProbe, type Probe } from '../../remote/probe.ts';
import { runningUnits } from '../../resources/service.ts';
import type { Comparison, PlannedResource } from '../model.ts';
import type { NodeState } from '../state/state.ts';
import { precedes } from './phases.ts';

type Differences = Comparison['differences'];

/** One exchange, however many resources there are. */
export function compare(resources: PlannedResource[], state: NodeState): Probe<Differences> {
  return mapProbe(
    allProbes(resources.map(({ look }) => look(state))),
    (found) => new Map(resources.flatMap((planned, index) => (found[index] ? [[planned, found[index]] as const] : []))),
  );
}

/** What needs the result of an opaque change is unknown until that is made. */
export function markUnknownByTags({ resources, differences, unknown }: Comparison): void {
  const unpredictable = new Set([...differences].flatMap(([{ provides }, { opaque }]) => (opaque ? provides : [])));
  for (const planned of resources) {
    if (differences.has(planned) || planned.resource?.shared) continue;
    if (planned.needs.some((tag) => unpredictable.has(tag))) unknown.add(planned);
  }
}

/** Throws when the node lacks something, and no earlier change could bring it. */
export function refuseUnmet({ resources, differences }: Comparison): void {
  const changing = resources.filter((planned) => differences.has(planned));
  for (const [index, planned] of changing.entries()) {
    const { unmet, operations = [] } = differences.get(planned) ?? {};
    // Without operations it must be worked out again, which takes a later phase.
    const isHelped = index > 0 && (operations.length > 0 || precedes(changing[0] as PlannedResource, planned));
    if (unmet && !isHelped) throw unmet;
  }
}

/** The lines around a change could show what another resource hides in the same file. */
export function hideSecretDiffs(differences: Differences, resources: PlannedResource[], state: NodeState): void {
  if (differences.size === 0) return;
  const secretFiles = secretFilesOf(resources, state);
  for (const [planned, difference] of differences) {
    if (!difference.diff || !secretFiles.has(planned.name)) continue;
    const summary = ['content hidden', difference.summary ?? []].flat().join(', ');
    differences.set(planned, { ...difference, diff: undefined, summary });
  }
}

export function secretFilesOf(resources: PlannedResource[], state: NodeState): Set<string> {
  const recorded = state.resources.filter(({ memo }) => Object(memo).sensitive === true);
  return new Set([...recorded, ...resources.filter(({ resource }) => resource?.isSecret)].map(({ name }) => name));
}

/** Which of the units that these changes or pending actions would touch are running. With none, it asks nothing. */
export function unitsAtStake(changing: PlannedResource[], state: NodeState): Probe<Set<string>> {
  const actions = [
    ...changing.flatMap(({ notify }) => notify),
    ...state.pending.flatMap(({ action }) => state.actions[action] ?? []),
  ];
  return runningUnits(unique(actions.flatMap(({ unit }) => unit ?? [])));
}
