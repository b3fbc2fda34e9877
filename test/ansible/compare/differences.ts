import { structuredPatch } from 'diff';
import { type Entry, isSame } from './files.ts';
import { isLeftOut, isSettingLeftOut } from './left-out.ts';
import type { State } from './observe.ts';
import type { Run } from './tools.ts';

const LONGEST_DIFF = 40;

/** `subject` is a path, a setting or a task. In `lines`, "-" is the first side and "+" the second. */
export interface Difference {
  node?: string;
  subject: string;
  lines: string[];
}

export function stateDifferences(first: State, second: State): Difference[] {
  return Object.keys(first).flatMap((node) => {
    const [a, b] = [first[node], second[node]];
    const settings = keysOf(a.settings, b.settings)
      .filter((name) => !isSettingLeftOut(name) && a.settings[name] !== b.settings[name])
      .map((name) => ({
        node,
        subject: name,
        lines: diffOf(...[a, b].map((side) => `${side.settings[name] ?? 'absent'}\n`)),
      }));
    const files = keysOf(a.files, b.files).flatMap((path) => {
      const { before } = a.files[path] ?? b.files[path];
      const [one, other] = [a, b].map((side) => side.files[path]?.after ?? before);
      return isLeftOut(path) || isSame(one, other) ? [] : [{ node, subject: path, lines: entryLines(one, other) }];
    });
    return [...settings, ...files];
  });
}

/** provision's report names a message once, so order and repeats are not compared. */
export function messageDifferences(first: Run, second: Run): Difference[] {
  const groups = new Map<string, Difference>();
  for (const [sign, own, other] of [
    ['-', first, second],
    ['+', second, first],
  ] as const) {
    const known = new Set(other.messages.map(({ node, message }) => `${node} ${comparable(message)}`));
    for (const { node, message } of own.messages) {
      const key = `${node} ${comparable(message)}`;
      if (known.has(key)) continue;
      known.add(key);
      const [task, text] = partsOf(message);
      const subject = `debug "${task}"`;
      if (!groups.has(node + subject)) groups.set(node + subject, { node, subject, lines: [] });
      groups.get(node + subject).lines.push(`${sign}${text.replaceAll('\n', '\\n')}`);
    }
  }
  return [...groups.values()];
}

// The order of a mapping's keys is no part of a value.
function comparable(message: string) {
  const sorted = (_key, value) =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  for (const { index } of message.matchAll(/: [[{]/g)) {
    try {
      return `${message.slice(0, index)}: ${JSON.stringify(JSON.parse(message.slice(index + 2)), sorted)}`;
    } catch {
      // This colon is in the task's name, or in plain text.
    }
  }
  return message;
}

function partsOf(message: string) {
  const [task, ...rest] = message.split(': ');
  return [task, rest.join(': ')];
}

function entryLines(a: Entry, b: Entry) {
  const kinds = a.kind === b.kind ? [] : [`-${a.kind}`, `+${b.kind}`];
  if (a.hash === b.hash || !a.hash || !b.hash) return kinds;
  if (a.text === undefined || b.text === undefined) return [...kinds, `-sha1 ${a.hash}`, `+sha1 ${b.hash}`];
  return [...kinds, ...diffOf(a.text, b.text)];
}

function diffOf(a?: string, b?: string) {
  const lines = structuredPatch('', '', a, b, '', '', { context: 1 }).hunks.flatMap((hunk) => hunk.lines);
  const more = lines.length - LONGEST_DIFF;
  return more > 0 ? [...lines.slice(0, LONGEST_DIFF), `and ${more} more lines`] : lines;
}

function keysOf(a: object, b: object) {
  return Object.keys({ ...a, ...b }).sort();
}
