// A play with `serial` repeats its phases for each batch of nodes. Those are shown once.
import { groupBy, remember, unique } from '../../../collections.ts';
import type { PhaseReport, Report, ReportedChange } from '../../../engine/report.ts';
import { listNames } from '../words.ts';
import { FOLD_FROM, type PlanView, withoutOwnName } from './view.ts';

export type NodeChange = ReportedChange & { node: string };

type Turn = PhaseReport['waves'][number][number];

export interface Wave {
  /** `work` words what disturbs the node. */
  turns: (Turn & { work: string[] })[];
  waits: NonNullable<PhaseReport['waits']>[number];
}

/** One phase, or several that do the same on other nodes. */
export interface ShownPhase {
  numbers: number[];
  /** Without the restarts and reloads that the waves name. */
  changes: NodeChange[];
  validations: string[];
  waves: Wave[];
}

export function shownPhases({ nodes, phases }: Report, view: PlanView): ShownPhase[] {
  const byPhase = groupBy(
    nodes.flatMap(({ name, changes }) => changes.map((change) => ({ ...change, node: name }))),
    ({ phase }) => phase,
  );
  const singles = phases.map((phase, index) => showPhase(phase, index + 1, byPhase.get(index + 1) ?? []));
  if (view.isFull) return singles;
  const seen = new Map<string, Map<string, number>>();
  const likenessOf = ({ changes }: ShownPhase): string => {
    const work = changes.map(({ node, task, action, resource }) =>
      withoutOwnName(view, node, `${task} ${action} ${resource}`),
    );
    const key = JSON.stringify(unique(work).toSorted());
    // A node that does the same twice does it in two places of the plan.
    const turns = remember(seen, key, () => new Map<string, number>());
    const own = unique(changes.map(({ node }) => node));
    const turn = own.reduce((most, node) => Math.max(most, turns.get(node) ?? 0), 0) + 1;
    for (const node of own) turns.set(node, turn);
    return `${turn} ${key}`;
  };
  return [...groupBy(singles, (phase) => (phase.changes.length > 0 ? likenessOf(phase) : phase)).values()]
    .flatMap((like) => (like.length < FOLD_FROM ? like : joinPhases(like)))
    .toSorted((a, b) => (a.numbers[0] ?? 0) - (b.numbers[0] ?? 0));
}

/** Such as "Changes in phase 2 of 3". */
export function titleOf(subject: string, { numbers }: ShownPhase, { phases }: Report): string {
  if (phases.length === 1) return subject;
  return numbers.length === 1
    ? `${subject} in phase ${numbers[0]} of ${phases.length}`
    : `${subject} in ${numbers.length} like phases of ${phases.length} (${listNames(numbers.map(String), 3)})`;
}

function showPhase({ validations, waves, waits }: PhaseReport, number: number, changes: NodeChange[]): ShownPhase {
  const disruptions = new Map(waves.flat().map((turn) => [turn.node, turn.disruptions]));
  const nameOf = ({ action, resource }: NodeChange): string => `${action} ${resource}`;
  const isInWave = (change: NodeChange): boolean =>
    change.isEffect === true && (disruptions.get(change.node) ?? []).includes(nameOf(change));
  const effects = groupBy(changes.filter(isInWave), ({ node }) => node);
  const workOf = ({ node, disruptions: names }: Turn): string[] =>
    unique(names).map((name) => {
      const summary = effects.get(node)?.find((effect) => nameOf(effect) === name)?.summary;
      return summary ? `${name} (${summary})` : name;
    });
  return {
    numbers: [number],
    changes: changes.filter((change) => !isInWave(change)),
    validations,
    waves: waves.map((wave, index) => ({
      turns: wave.map((turn) => ({ ...turn, work: workOf(turn) })),
      waits: waits?.[index] ?? [],
    })),
  };
}

function joinPhases(like: ShownPhase[]): ShownPhase {
  return {
    numbers: like.flatMap(({ numbers }) => numbers),
    changes: like.flatMap(({ changes }) => changes),
    validations: unique(like.flatMap(({ validations }) => validations)),
    waves: like.flatMap(({ waves }) => waves),
  };
}
