import { groupBy } from '../../collections.ts';
import type { Remark } from '../../engine/report.ts';
import type { Problem } from '../../errors.ts';
import type { NodeResult } from '../../project/query.ts';
import { paint, printError, type Style, splitLines, type Text } from '../output.ts';
import { listNodes } from './words.ts';

const STYLES = { error: 'red', warning: 'yellow', note: 'cyan' } satisfies Record<string, Style>;

export function problemLines(level: keyof typeof STYLES, problem: Problem & { output?: string }): Text[] {
  const { place, message, output, remedy } = problem;
  return [
    [paint(STYLES[level], `${level}: `), place ? paint('bold', `${place}: `) : '', message],
    ...(output ? splitLines(output, '  | ').map((line) => paint('dim', line)) : []),
    ...(remedy ? splitLines(remedy, '  ') : []),
  ];
}

export function printProblems(level: keyof typeof STYLES, ...problems: Problem[]): void {
  printError(problems.flatMap((problem) => problemLines(level, problem)));
}

export function remarkLines(level: keyof typeof STYLES, remarks: Remark[], isFull = false): Text[] {
  return remarks.flatMap(({ message, nodes }) => problemLines(level, { place: placeOf(nodes, isFull), message }));
}

/** Each failure once, with all the nodes that share it. The output is that of the first. */
export function failureLines(nodes: NodeResult[], isFull = false): Text[] {
  const failed = nodes.flatMap(({ name, error }) => (error ? [{ name, error }] : []));
  return [...groupBy(failed, ({ error }) => `${error.message}\n${error.remedy}`).values()].flatMap((same) =>
    problemLines('error', {
      ...same[0].error,
      place: placeOf(
        same.map(({ name }) => name),
        isFull,
      ),
    }),
  );
}

function placeOf(nodes: string[], isFull: boolean): string {
  return listNodes(nodes, isFull ? Infinity : 12);
}
