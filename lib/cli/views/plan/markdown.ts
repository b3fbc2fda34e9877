// A plan as a comment on a merge request. All text of users and nodes stands in code blocks, where nothing is a
// mention, a link or markup.
import type { Report } from '../../../engine/report.ts';
import { clip, formatText, type Text } from '../../output.ts';
import { planLines, planSummary, totalsOf } from '../plan.ts';
import { briefLines, SUMMARY_WIDTH } from './summary.ts';
import type { PlanView } from './view.ts';

/** GitHub takes 65,536 characters in a comment, and GitLab a million. The rest is left for what a job adds. */
export const MOST_BYTES = 60_000;
const MOST_REMARK_BYTES = 15_000;
const CUT = '... cut here, to fit a comment. `provision plan --full` shows everything.';

export interface MarkdownPlan {
  report: Report;
  /** Its errors, warnings and notes. */
  remarks: Text[];
  /** A name from the inventory, which has only letters, digits and `._-`. */
  cluster?: string;
}

export function planMarkdown({ report, remarks, cluster }: MarkdownPlan, view: PlanView, isBrief = false): string {
  const outcome = report.ok ? totalsOf(report) : report.stopped ? 'failed' : `failed, with ${totalsOf(report)}`;
  const hasPlan = report.phases.length > 0;
  const head = [
    `### Plan${cluster ? ` for \`${cluster}\`` : ''}: ${outcome}\n`,
    ...(remarks.length > 0 ? [block('text', plain(remarks), view.isFull ? Infinity : MOST_REMARK_BYTES)] : []),
    ...(hasPlan ? [block('text', plain([...briefLines(report, view), clip(planSummary(report), SUMMARY_WIDTH)]))] : []),
  ].join('\n');
  if (!hasPlan || isBrief) return head;

  const withDetails = (title: string, isFull: boolean, limit?: number): string => {
    const details = block('diff', plain(planLines(report, { ...view, isFull })).map(withSignFirst), limit);
    return `${head}\n<details><summary>${title}</summary>\n\n${details}\n</details>\n`;
  };
  const whole = withDetails('The whole plan', true);
  if (view.isFull || Buffer.byteLength(whole) <= MOST_BYTES) return whole;
  return withDetails('The plan, with like changes folded', false, MOST_BYTES - Buffer.byteLength(head) - 200);
}

function plain(lines: Text[]): string[] {
  return lines.map((line) => formatText(line));
}

/** A diff gets its colours by the first column. A line of context is indented further than these. */
function withSignFirst(line: string): string {
  return line.replace(/^( {4}| {8})([+-])/, '$2$1').replace(/^ {4}(?=[~?t]| {4})/, '$& ');
}

function block(language: string, given: string[], limit = Infinity): string {
  // Indented by four, no line ends the block. Nor does GitLab take it for a quick action, such as /merge, or for a quote.
  const lines = given.map((line) => (/^ {0,3}[`/>]/.test(line) ? `    ${line}` : line));
  let room = limit - CUT.length;
  const end = lines.findIndex((line) => (room -= Buffer.byteLength(line) + 1) < 0);
  return ['```' + language, ...(end < 0 ? lines : [...lines.slice(0, end), CUT]), '```\n'].join('\n');
}
