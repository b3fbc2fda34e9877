import { groupBy } from '../../collections.ts';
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
  const byStatus = groupBy(nodes, ({ status }) => status);
  const rows = (Object.keys(STYLES) as NodeStatus[]).flatMap((status) => {
    const same = byStatus.get(status) ?? [];
    const [done, left] = (['changes', 'notDone'] as const).map((key) =>
      same.reduce((sum, node) => sum + node[key].length, 0),
    );
    const work = [done ? `${count(done, 'change')} made` : [], left ? `${left} left` : []].flat().join(', ');
    return same.length > 0
      ? [[paint(STYLES[status], status), listNames(same.map(({ name }) => name)), paint('dim', work)]]
      : [];
  });
  const time = `${seconds.toFixed(1)} s`;
  return [ok ? paint('bold', `Done in ${time}`) : paint('red', `Failed after ${time}`), ...table(rows)];
}
