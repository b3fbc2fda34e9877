// The rules of a file in /etc/pam.d.
import { linesOf, textOf } from './lines.ts';

export interface Rule {
  type: string;
  control: string;
  path: string;
  args: string[];
}

export interface RuleEdit {
  state: 'updated' | 'before' | 'after' | 'args_present' | 'args_absent' | 'absent';
  match: Omit<Rule, 'args'>;
  wanted: Partial<Rule>;
}

type Line = Rule | string;

const RULE = /^\s*(-?(?:auth|account|session|password))\s+(\[[^\]]*\]|\S+)\s+(\S+)\s*(.*)$/;
const MARK = '# Updated by Ansible';

/** A change lays out all rules as Ansible does, and puts its mark into the second line. */
export function editRules(text: string, edit: RuleEdit): string {
  const lines = linesOf(text).map(parseLine);
  const edited = lines.flatMap<Line>((line, index) =>
    isLike(line, edit.match) ? editRule(line, index, lines, edit) : line,
  );
  const [before, after] = [lines.map(formatLine), edited.map(formatLine)];
  if (textOf(before) === textOf(after)) return text;
  if (after.length <= 1) return textOf(['', MARK, ...after]);
  return textOf(after[1]?.startsWith(MARK) ? after : after.toSpliced(1, 0, MARK));
}

export function splitArguments(text: string): string[] {
  return text.match(/\[.*\]|\S+/g) ?? [];
}

export function tidyControl(control: string): string {
  return control.replaceAll(' = ', '=');
}

function editRule(rule: Rule, index: number, lines: Line[], { state, wanted }: RuleEdit): Rule[] {
  const { type = rule.type, control = rule.control, path = rule.path, args } = wanted;
  if (state === 'absent') return [];
  if (state === 'updated') return [{ type, control, path, args: args ?? rule.args }];
  if (state === 'args_absent') return [{ ...rule, args: rule.args.filter((arg) => !args?.includes(arg)) }];
  if (state === 'args_present') return [{ ...rule, args: (args ?? []).reduce(withArgument, rule.args) }];
  const added = { type, control, path, args: args ?? [] };
  const beside = state === 'before' ? lines.slice(0, index).toReversed() : lines.slice(index + 1);
  const neighbour = beside.find((line) => typeof line !== 'string' || !/^\s*(#|$)/.test(line));
  if (isLike(neighbour, added)) return [rule];
  return state === 'before' ? [added, rule] : [rule, added];
}

function withArgument(args: string[], added: string): string[] {
  const key = /^[^=]*=/.exec(added)?.[0];
  const at = args.findLastIndex((arg) => (key ? arg.startsWith(key) : arg === added));
  return at === -1 ? [...args, added] : args.with(at, added);
}

function isLike(line: Line | undefined, { type, control, path }: RuleEdit['match']): line is Rule {
  return typeof line === 'object' && line.type === type && line.control === control && line.path === path;
}

function parseLine(line: string): Line {
  const [, type, control = '', path = '', args = ''] = RULE.exec(line) ?? [];
  return type ? { type, control: tidyControl(control), path, args: splitArguments(args) } : line;
}

function formatLine(line: Line): string {
  return typeof line === 'string'
    ? line
    : [`${line.type.padEnd(11)}${line.control}`, line.path, ...line.args].join(' ');
}
