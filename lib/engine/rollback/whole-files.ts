import { groupBy } from '../../collections.ts';
import { replacement } from '../../resources/file.ts';
import { editsOf } from '../../resources/file-part.ts';
import { kept } from '../../resources/resource.ts';
import type { Comparison } from '../model.ts';
import type { ResourceRecord } from '../state/state.ts';
import type { Earlier } from './earlier.ts';

/**
 * Where the runs changed a file both as a whole and in parts, each record knows only what it found itself, which may
 * be the work of another. Such a file gets its oldest backup.
 */
export function restoreAsWhole(
  { differences }: Comparison,
  touched: Set<ResourceRecord>,
  { backups, current }: Earlier,
): void {
  for (const [path, records] of groupBy(touched, ({ name }) => name)) {
    const kinds = new Set(records.map(({ kind }) => kind));
    if (!kinds.has('file') || !(kinds.has('line') || kinds.has('block')) || !backups.has(path)) continue;
    const sensitive = records.some(({ memo }) => Object(memo).sensitive === true);
    for (const [planned, difference] of differences) {
      if (planned.name !== path || editsOf(difference, path).length === 0) continue;
      const isWhole = planned.id.startsWith('file:');
      const others = editsOf(difference).filter((edit) => edit.path !== path);
      const own = isWhole ? replacement(path, current.get(path), backups.get(path), sensitive) : kept('with its file');
      differences.set(planned, {
        ...difference,
        diff: undefined,
        summary: undefined,
        ...own,
        operations: [...own.operations, ...others],
      });
    }
  }
}
