// `plan --summary`: one screen, however many nodes there are.
import { groupBy, unique } from '../../../collections.ts';
import type { Report } from '../../../engine/report.ts';
import { clip, paint, type Text } from '../../output.ts';
import { count, listNodes, table } from '../words.ts';
import { disruptionLines } from './disruptions.ts';
import { type NodeChange, shownPhases } from './phases.ts';
import type { PlanView } from './view.ts';

/** With the title, two blank lines and the closing line, that makes a screen of 24. */
const ROWS = 20;
const FEW_ROWS = 8;
export const SUMMARY_WIDTH = 100;

export function briefLines(report: Report, given: PlanView): Text[] {
  if (report.phases.length === 0) return [];
  const view = { ...given, isFull: false, namesWidth: 40 };
  const phases = shownPhases(report, view);
  const disruptions = disruptionLines(report, phases, view);
  const changes = phases.flatMap((phase) => phase.changes).filter(({ isEffect }) => !isEffect);
  const room = Math.max(FEW_ROWS, ROWS - disruptions.length);
  const byTask = [...groupBy(changes, ({ task }) => task).values()];
  const exact = byTask.flatMap(byLikeNodes);
  const rows = atMost(
    table((exact.length > room ? byTask : exact).map((row) => rowOf(row, report.nodes.length))),
    room,
  );
  const lines = [
    ...atMost(disruptions, ROWS - rows.length),
    '',
    ...(rows.length > 0 ? [paint('bold', 'Changes'), ...rows, ''] : []),
  ];
  return lines.map((line) => clip(line, SUMMARY_WIDTH));
}

export function atMost(lines: Text[], limit: number): Text[] {
  if (lines.length <= limit) return lines;
  const rest = count(lines.length - limit + 1, 'more line');
  return [...lines.slice(0, limit - 1), paint('dim', `  ... and ${rest}; leave out --summary to see them`)];
}

/** The changes of the nodes that have as many of each kind. */
function byLikeNodes(changes: NodeChange[]): NodeChange[][] {
  const byNode = [...groupBy(changes, ({ node }) => node).values()];
  return [...groupBy(byNode, (own) => countsOf(own).join()).values()].map((like) => like.flat());
}

function rowOf(changes: NodeChange[], total: number): Text[] {
  const nodes = unique(changes.map(({ node }) => node));
  const isUniform = byLikeNodes(changes).length === 1;
  const counts = countsOf(isUniform ? changes.filter(({ node }) => node === nodes[0]) : changes);
  return [
    paint('bold', clip(changes[0]?.task ?? '', 24)),
    nodes.length === total && total > 4 ? `all ${total} nodes` : listNodes(nodes, 4, 32),
    [
      changes.some(({ irreversible }) => irreversible) ? paint('red', '[cannot be rolled back] ') : '',
      nodes.length === 1 ? '' : isUniform ? 'each: ' : 'in all: ',
      counts.join(', '),
    ],
  ];
}

function countsOf(changes: NodeChange[]): string[] {
  return [...groupBy(changes, ({ action }) => action)].map(([action, { length }]) => `${action} ${length}`);
}
