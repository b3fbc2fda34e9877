import { groupBy, unique } from '../collections.ts';
import type { NodeReport, Remark, Report, ReportedChange } from './report.ts';

/** One report for a run that was planned in parts. The last one has all nodes, and says how each ended. */
export function joinReports(parts: Report[], last: Report): Report {
  const all = [...parts, last];
  const starts = all.map((_, index) => all.slice(0, index).reduce((sum, { phases }) => sum + phases.length, 0));
  const byName = all.map(({ nodes }) => new Map(nodes.map((node) => [node.name, node])));
  const listOf = (name: string, key: 'changes' | 'notDone'): ReportedChange[] =>
    byName.flatMap((nodes, index) =>
      (nodes.get(name)?.[key] ?? []).map((change) => ({ ...change, phase: change.phase + (starts[index] ?? 0) })),
    );
  const nodes = last.nodes.map((node): NodeReport => {
    const [changes, notDone] = [listOf(node.name, 'changes'), listOf(node.name, 'notDone')];
    const outcome = changes.length > 0 ? 'changed' : last.stopped ? 'not-reached' : 'unchanged';
    return { ...node, changes, notDone, status: node.error ? node.status : outcome };
  });
  return {
    ...last,
    changed: nodes.some(({ changes }) => changes.length > 0),
    nodes,
    phases: all.flatMap(({ phases }) => phases),
    warnings: joinRemarks(all.flatMap(({ warnings }) => warnings)),
    notes: joinRemarks(all.flatMap(({ notes }) => notes)),
  };
}

export function joinRemarks(remarks: Remark[]): Remark[] {
  return [...groupBy(remarks, ({ message }) => message)].map(([message, same]) => ({
    message,
    nodes: unique(same.flatMap(({ nodes }) => nodes)),
  }));
}
