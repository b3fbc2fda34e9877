// What a plan disturbs, where, and in which order.
import { groupBy, runsOf, unique } from '../../../collections.ts';
import type { Report } from '../../../engine/report.ts';
import type { ReportedWait } from '../../../engine/rollout/report.ts';
import { paint, type Text } from '../../output.ts';
import { count } from '../words.ts';
import { type ShownPhase, titleOf, type Wave } from './phases.ts';
import { FOLD_FROM, nodesIn, type PlanView, withoutOwnName } from './view.ts';

const LABEL_WIDTH = 9;
/** Up to this many waves in a phase, each has lines of its own. */
const FEW_WAVES = 4;

export function disruptionLines(report: Report, phases: ShownPhase[], view: PlanView): Text[] {
  const lines = phases
    .filter(({ waves }) => waves.length > 0)
    .flatMap((phase) => [paint('bold', titleOf('Disruptions', phase, report)), ...waveLines(phase, view)]);
  const unknown = phases.flatMap(({ changes }) => changes).filter(({ action }) => action === 'unknown').length;
  return [
    ...(lines.length > 0 ? lines : [[paint('bold', 'Disruptions'), ': none planned']]),
    ...(unknown > 0
      ? [paint('dim', `  Not counted: what ${count(unknown, 'change')} marked "unknown" may bring.`)]
      : []),
  ];
}

function waveLines({ waves }: ShownPhase, view: PlanView): Text[] {
  const workOf = ({ node, work }: Wave['turns'][number]): string => withoutOwnName(view, node, work.join(', '));
  const shapeOf = ({ turns, waits }: Wave): string =>
    JSON.stringify([
      unique(turns.map((turn) => `${workOf(turn)} ${turn.hooks?.map(({ group }) => group).join()}`)).toSorted(),
      unique(waits.map(({ type, group }) => `${type} ${group}`)),
    ]);
  const runs = runsOf(waves, (wave) => (view.isFull || waves.length <= FEW_WAVES ? wave : shapeOf(wave)));
  let done = 0;
  return runs.flatMap((run) => {
    const [first, last] = [done + 1, (done += run.length)];
    const label = (first === last ? `wave ${first}` : `waves ${first}-${last}`).padEnd(LABEL_WIDTH - 2);
    const width = run.reduce((most, wave) => Math.max(most, wave.turns.length), 0);
    const pace = run.length === 1 ? '' : width === 1 ? ' (one at a time)' : ` (up to ${width} at a time)`;
    const turns = run.flatMap((wave) => wave.turns);
    const rows = byWork(turns, (turn) => (view.isFull ? turn.work.join(', ') : workOf(turn)));
    return [
      ...waitLines(run, view),
      ...rows.map(([work, nodes], index) => [
        `  ${index === 0 ? label : ' '.repeat(label.length)}  ${nodesIn(view, nodes)}${index === 0 ? pace : ''}: `,
        paint('yellow', work || 'known after apply'),
      ]),
      ...hookLines(turns, view),
    ];
  });
}

/** Work that is equal as it stands is shown so. The rest may differ in nothing but the nodes' own names. */
function byWork(turns: Wave['turns'], likeWork: (turn: Wave['turns'][number]) => string): [string, string[]][] {
  const exact = [...groupBy(turns, ({ work }) => work.join(', '))];
  const rows = exact.length < FOLD_FROM ? exact : [...groupBy(turns, likeWork)];
  return (rows.length < exact.length ? rows : exact).map(([work, same]) => [work, same.map(({ node }) => node)]);
}

function waitLines(run: Wave[], { isFull }: PlanView): Text[] {
  const likenessOf = (wait: ReportedWait): unknown => (isFull ? wait : `${wait.type} ${wait.group}`);
  const waits = run.flatMap((wave) => wave.waits);
  return [...groupBy(waits, likenessOf).values()].flatMap((like) => {
    const [{ type, group, summary, on }] = like;
    const others = unique(like.map((wait) => wait.summary)).length - 1;
    const remarks = [
      ...(run.length > 1 ? ['before each wave'] : []),
      ...(on ? [`on ${on.join(' or ')}`] : []),
      ...(others > 0 ? [`${others} more like it`] : []),
    ];
    return commandLines(`  ${type.padEnd(LABEL_WIDTH)}`, summary ?? `whether to go on with ${group}`, remarks);
  });
}

/** A group's commands differ from node to node in little but the name, so those of the first stand for all. */
function hookLines(turns: Wave['turns'], { isFull }: PlanView): Text[] {
  const hooks = turns.flatMap(({ node, hooks: own = [] }) => own.map((hook) => ({ ...hook, node })));
  const byGroup = [...groupBy(hooks, (hook) => (isFull ? hook : hook.group)).values()];
  const linesOf = (part: 'before' | 'after', like: typeof hooks): Text[] => {
    const [first, ...others] = like.filter((hook) => hook[part] !== undefined);
    if (!first) return [];
    const remarks = [
      ...(isFull && turns.length > 1 ? [`for ${first.node}`] : []),
      `on ${first.on.join(' or ')}`,
      ...(others.length > 0 ? [`${others.length} more like it`] : []),
    ];
    return commandLines(`${' '.repeat(LABEL_WIDTH + 4)}${part}: `, first[part] ?? '', remarks);
  };
  return [
    ...byGroup.flatMap((like) => linesOf('before', like)),
    ...byGroup.toReversed().flatMap((like) => linesOf('after', like)),
  ];
}

function commandLines(label: string, command: string, remarks: string[]): Text[] {
  const [first = '', ...rest] = command.split('\n');
  return [
    [label, first, remarks.length > 0 ? paint('dim', ` (${remarks.join('; ')})`) : ''],
    ...rest.map((line) => ' '.repeat(label.length) + line),
  ];
}
