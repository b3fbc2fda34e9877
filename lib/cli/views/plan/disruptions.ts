// What a plan disturbs, where, and in which order.
import { groupBy, runsOf, unique } from '../../../collections.ts';
import type { Report } from '../../../engine/report.ts';
import type { ReportedWait } from '../../../engine/rollout/report.ts';
import { KNOWN_AFTER_APPLY } from '../../../resources/resource.ts';
import { paint, type Text } from '../../output.ts';
import { count } from '../words.ts';
import { type ShownPhase, titleOf, type Wave } from './phases.ts';
import { FOLD_FROM, nodesIn, type PlanView, withoutOwnName } from './view.ts';

const LABEL_WIDTH = 9;
/** Up to this many waves in a phase, each has lines of its own. */
const FEW_WAVES = 6;

type Turn = Wave['turns'][number];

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
  // Control planes go at another pace than the workers beside them, so a role is never folded into another.
  const rolesOf = ({ node }: Turn): string => view.nodes?.get(node)?.roles.join() ?? '';
  const likenessOf = (turn: Turn): string =>
    JSON.stringify([rolesOf(turn), likeWork(turn, view), turn.hooks?.map(({ group }) => group)]);
  const shapeOf = ({ turns, waits }: Wave): string =>
    JSON.stringify([turns.map(likenessOf).toSorted(), unique(waits.map(({ type, group }) => `${type} ${group}`))]);
  const runs = runsOf(waves, (wave) => (view.isFull || waves.length <= FEW_WAVES ? wave : shapeOf(wave)));
  let done = 0;
  return runs.flatMap((run) => {
    const [first, last] = [done + 1, (done += run.length)];
    const label = (first === last ? `wave ${first}` : `waves ${first}-${last}`).padEnd(LABEL_WIDTH - 2);
    const turns = run.flatMap((wave) => wave.turns);
    const rows = run.length === 1 ? byWork(turns, view) : [...groupBy(turns, likenessOf).values()];
    return [
      ...waitLines(run, view),
      ...rows.map((like, index) => [
        `  ${index === 0 ? label : ' '.repeat(label.length)}  `,
        rowOf(like, run.length, view),
      ]),
      ...hookLines(turns, view),
    ];
  });
}

function rowOf(like: [Turn, ...Turn[]], waves: number, view: PlanView): Text {
  const names = nodesIn(
    view,
    like.map(({ node }) => node),
  );
  const width = like.length / waves;
  const pace = waves === 1 ? '' : ` (${width === 1 ? 'one' : width} at a time)`;
  const [work, ...others] = unique(like.map((turn) => turn.work.join(', ')));
  return [
    `${names}${pace}: `,
    paint('yellow', (others.length > 0 ? likeWork(like[0], view) : work) || KNOWN_AFTER_APPLY),
  ];
}

/** Work that is equal as it stands is shown so. The rest may differ in nothing but the nodes' own names. */
function byWork(turns: Turn[], view: PlanView): [Turn, ...Turn[]][] {
  const exact = [...groupBy(turns, ({ work }) => work.join(', ')).values()];
  if (view.isFull || exact.length < FOLD_FROM) return exact;
  const like = [...groupBy(turns, (turn) => likeWork(turn, view)).values()];
  return like.length < exact.length ? like : exact;
}

function likeWork({ node, work }: Turn, view: PlanView): string {
  return withoutOwnName(view, node, work.join(', '));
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
function hookLines(turns: Turn[], { isFull }: PlanView): Text[] {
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
