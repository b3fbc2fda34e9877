// Prints a plan in the form that the flags ask for.
import { TASKS } from '../../tasks/index.ts';
import { grouped, type Report } from '../engine/report.ts';
import type { RunRequest } from '../playbook/runner/request.ts';
import type { ChangeOptions } from './options.ts';
import { clip, print, printError, printFile, type Text } from './output.ts';
import { planMarkdown } from './views/plan/markdown.ts';
import { atMost, briefLines, SUMMARY_WIDTH } from './views/plan/summary.ts';
import type { PlanView } from './views/plan/view.ts';
import { planLines, planSummary } from './views/plan.ts';
import { failureLines, problemLines, remarkLines } from './views/problems.ts';

/** In a summary: of the errors, of the warnings and of the notes. */
const FEW_LINES = 5;

type Request = Pick<RunRequest, 'inventory'>;

export function showPlan(report: Report, request: Request, options: ChangeOptions): void {
  const { json, summary } = options;
  const write = json ? printError : print;
  const view = viewOf(request, options);
  const parts = [warningsOf(report, view), notesOf(report, view), failuresOf(report, view)];
  write(summary ? briefLines(report, view) : planLines(report, view));
  printError(parts.flatMap((lines) => (summary ? atMost(lines, FEW_LINES) : lines)));
  if (!report.stopped) write([clip(planSummary(report), summary ? SUMMARY_WIDTH : Infinity)]);
}

export function showMarkdown(report: Report, request: Request, options: ChangeOptions): void {
  const { cluster, warnings } = request.inventory;
  const view = viewOf(request, options);
  const remarks = [
    ...failuresOf(report, view),
    ...warnings.flatMap((warning) => problemLines('warning', warning)),
    ...warningsOf(report, view),
    ...notesOf(report, view),
  ];
  printFile(planMarkdown({ report, remarks, cluster: cluster.name }, view, options.summary));
  // For the log of the job, whose standard output goes to a file.
  printError(failuresOf(report));
}

export function failuresOf({ nodes, stopped }: Report, view: PlanView = {}): Text[] {
  return [
    ...failureLines(nodes, view.isFull),
    ...(stopped ? problemLines('error', { ...stopped, place: 'stopped' }) : []),
  ];
}

export function remarksOf(report: Report): Text[] {
  return [...warningsOf(report, {}), ...notesOf(report, {})];
}

function warningsOf({ warnings }: Report, { isFull }: PlanView): Text[] {
  return remarkLines('warning', warnings, isFull);
}

function notesOf({ nodes, notes }: Report, { isFull }: PlanView): Text[] {
  const unchecked = nodes.flatMap((node) =>
    node.unchecked.map((resource) => ({ node, message: `${resource} is unchecked: it needs a secret` })),
  );
  return remarkLines('note', [...notes, ...grouped(unchecked)], isFull);
}

function viewOf({ inventory }: Request, { full }: ChangeOptions): PlanView {
  return {
    isFull: full,
    nodes: new Map(inventory.allNodes.map((node) => [node.name, node])),
    builtIn: TASKS.map(({ name }) => name),
  };
}
