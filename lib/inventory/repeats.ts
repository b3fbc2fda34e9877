import { groupBy } from '../collections.ts';
import type { Findings } from '../document/document.ts';
import type { Path } from '../document/shape.ts';

export function reportRepeats<T>(
  source: Findings,
  items: T[],
  valueOf: (item: T) => string,
  pathOf: (item: T) => Path,
): void {
  for (const [value, [first, ...repeats]] of groupBy(items, valueOf)) {
    for (const repeat of repeats) {
      source.error(
        pathOf(repeat),
        `"${value}" is used twice`,
        `Each must be unique; the first is at ${source.placeOf(pathOf(first))}.`,
      );
    }
  }
}
