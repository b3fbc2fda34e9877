import { structuredPatch } from 'diff';
import { paint, type Text } from '../output.ts';

// Comparing two large, unrelated files takes quadratic time.
const MAX_EDITS = 4000;

/** The hunks of a unified diff. */
export function diffLines({ before, after }: { before: string; after: string }): Text[] {
  const patch = structuredPatch('', '', before, after, '', '', { context: 3, maxEditLength: MAX_EDITS });
  if (!patch) return [paint('dim', `more than ${MAX_EDITS} lines differ`)];
  const range = (start: number, length: number): string => `${length === 0 ? start - 1 : start},${length}`;
  return patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    paint('cyan', `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`),
    ...lines.map((line) =>
      line.startsWith('+') ? paint('green', line) : line.startsWith('-') ? paint('red', line) : line,
    ),
  ]);
}
