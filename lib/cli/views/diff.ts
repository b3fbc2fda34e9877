import { structuredPatch } from 'diff';
import { paint, type Style, type Text } from '../output.ts';

export type Diff = { before: string; after: string };

// Comparing two large, unrelated files takes quadratic time.
export const MAX_EDITS = 4000;

/** The lines of a unified diff, without the names of the files. Undefined where too many lines differ. */
export function hunksOf({ before, after }: Diff): string[] | undefined {
  if (before === '' || after === '') return replacementOf({ before, after });
  const patch = structuredPatch('', '', before, after, '', '', { context: 3, maxEditLength: MAX_EDITS });
  const range = (start: number, length: number): string => `${length === 0 ? start - 1 : start},${length}`;
  return patch?.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`,
    ...lines,
  ]);
}

/** A diff in which all lines go and come, which takes no comparing. */
export function replacementOf({ before, after }: Diff): string[] {
  const [old, added] = [linesOf(before), linesOf(after)];
  const range = ({ length }: string[]): string => `${Math.min(1, length)},${length}`;
  const side = (sign: string, lines: string[], text: string): string[] => [
    ...lines.map((line) => sign + line),
    ...(/[^\n]$/.test(text.slice(-1)) ? ['\\ No newline at end of file'] : []),
  ];
  return [`@@ -${range(old)} +${range(added)} @@`, ...side('-', old, before), ...side('+', added, after)];
}

export function linesOf(text: string): string[] {
  return text === '' ? [] : text.replace(/\n$/, '').split('\n');
}

export function paintHunkLine(line: string): Text {
  const style = ({ '+': 'green', '-': 'red', '@': 'cyan' } as Record<string, Style>)[line.charAt(0)];
  return style ? paint(style, line) : line;
}
