import type { NodeStatus, Report } from '../../engine/report.ts';
import { paint, type Style, type Text } from '../output.ts';
import { count, listNames, table } from './words.ts';

const STYLES: Record<NodeStatus, Style> = {
  changed: 'green',
  unchanged: 'dim',
  planned: 'yellow',
  'not-reached': 'yellow',
  'rolled-back': 'red',
  failed: 'red',
  unreachable: 'red',
};

/** Where each node stands after a run: one row for each outcome. */
export function summaryLines({ nodes, ok }: Report, seconds: number): Text[] {
  const rows = Object.entries(STYLES).flatMap(([status, style]) => {
    const same = nodes.filter((node) => node.status === status);
    if (same.length === 0) return [];
    const done = same.flatMap(({ changes }) => changes).length;
    const left = same.flatMap(({ notDone }) => notDone).length;
    const work = [done ? `${count(done, 'change')} made` : [], left ? `${left} left` : []].flat().join(', ');
    return [[paint(style, status), listNames(same.map(({ name }) => name)), paint('dim', work)]];
  });
  const time = `${seconds.toFixed(1)} s`;
  return [ok ? paint('bold', `Done in ${time}`) : paint('red', `Failed after ${time}`), ...table(rows)];
}
