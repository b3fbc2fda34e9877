import { groupBy, unique } from '../../collections.ts';
import type { Report } from '../../engine/report.ts';
import { paint, type Text } from '../output.ts';
import { changeLines } from './plan/changes.ts';
import { disruptionLines } from './plan/disruptions.ts';
import { likeChanges } from './plan/like-changes.ts';
import { shownPhases, titleOf } from './plan/phases.ts';
import type { PlanView } from './plan/view.ts';
import { count, listNames } from './words.ts';

/** First what is disturbed and in which order, then the changes of each phase. */
export function planLines(report: Report, view: PlanView = {}): Text[] {
  if (report.phases.length === 0) return [];
  const phases = shownPhases(report, view);
  const changing = phases
    .map((phase) => ({ phase, changes: likeChanges(phase.changes, view) }))
    .filter(({ changes }) => changes.length > 0);
  const omitsDiffs = changing.some(({ changes }) => changes.some(({ omitted }) => omitted));
  return [
    ...disruptionLines(report, phases, view),
    '',
    ...changing.flatMap(({ phase, changes }) => [
      paint('bold', titleOf('Changes', phase, report)),
      ...changeLines(changes, view),
      ...(phase.validations.length > 0 ? [paint('dim', `  validated first by ${phase.validations.join(', ')}`)] : []),
      '',
    ]),
    ...(omitsDiffs ? [paint('dim', 'Some content is left out. --full shows everything.')] : []),
  ];
}

/** The closing line. It repeats what is disturbed, since the top of a long plan has left the screen by then. */
export function planSummary(report: Report): Text {
  if (report.nodes.every(({ status }) => status === 'unchanged'))
    return paint('green', `No changes on ${count(report.nodes.length, 'node')}.`);
  const turns = report.phases.flatMap(({ waves }) => waves.flat());
  const disturbed = count(unique(turns.map(({ node }) => node)).length, 'node');
  const kinds = [
    ...groupBy(
      turns.flatMap(({ disruptions }) => disruptions),
      (name) => name,
    ).values(),
  ];
  const common = kinds.toSorted((a, b) => b.length - a.length).map(([name]) => name);
  return [
    paint('bold', `Plan: ${totalsOf(report)}.`),
    turns.length > 0
      ? paint('yellow', ` It disturbs ${disturbed}${common[0] ? `: ${listNames(common, 2)}` : ''}.`)
      : '',
  ];
}

export function totalsOf({ nodes }: Report): string {
  const planned = nodes.filter(({ changes }) => changes.length > 0);
  const changes = planned.reduce((sum, node) => sum + node.changes.length, 0);
  const unchanged = nodes.filter(({ status }) => status === 'unchanged').length;
  const failed = nodes.filter(({ error }) => error).length;
  if (unchanged === nodes.length) return `no changes on ${count(unchanged, 'node')}`;
  return [
    `${count(changes, 'change')} on ${count(planned.length, 'node')}`,
    ...(unchanged > 0 ? [`${unchanged} unchanged`] : []),
    ...(failed > 0 ? [`${failed} failed`] : []),
  ].join(', ');
}
