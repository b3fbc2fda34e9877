// Several resources may have changed one path. Each record knows only what it found itself, which may be another's work.
import { groupBy } from '../../collections.ts';
import { replacement } from '../../resources/file.ts';
import { editsOf } from '../../resources/file-part.ts';
import { kept } from '../../resources/resource.ts';
import { sparing } from '../../resources/tree.ts';
import type { Comparison } from '../model.ts';
import type { ResourceRecord } from '../state/state.ts';
import type { Earlier } from './earlier.ts';

/** A file that the runs edited freely, or changed both as a whole and in parts, gets its oldest backup. */
export function restoreAsWhole(
  { differences }: Comparison,
  touched: Set<ResourceRecord>,
  { backups, current }: Earlier,
): void {
  for (const [path, records] of groupBy(touched, ({ name }) => name)) {
    const kinds = new Set(records.map(({ kind }) => kind));
    const isMixed = kinds.has('file') && (kinds.has('line') || kinds.has('block'));
    if (!(isMixed || kinds.has('edit')) || !backups.has(path)) continue;
    const sensitive = records.some(({ memo }) => Object(memo).sensitive === true);
    const changes = [...differences].filter(
      ([{ id, name }, difference]) => name === path && (id.startsWith('edit:') || editsOf(difference, path).length > 0),
    );
    const [whole] = changes.find(([{ id }]) => /^(file|edit):/.test(id)) ?? [];
    for (const [planned, difference] of changes) {
      const own =
        planned === whole ? replacement(path, current.get(path), backups.get(path), sensitive) : kept('with its file');
      const operations = [...own.operations, ...editsOf(difference).filter((edit) => edit.path !== path)];
      differences.set(planned, { ...difference, diff: undefined, summary: undefined, ...own, operations });
    }
  }
}

/** Where a link or a folder has replaced a file, or the other way round, the old one comes back once the new one is gone. */
export function clearTheWay({ resources, differences, unknown }: Comparison, today: ResourceRecord[]): void {
  for (const [path, records] of groupBy(today, ({ name }) => name)) {
    const [file, other] = ['file', 'path'].map((kind) => records.find((record) => record.kind === kind)?.memo);
    const { type } = Object(Object(other).wanted);
    // Neither holds for a file that was written through a link.
    const isFileGone = Object(file).isAbsent === true;
    if (!file || !type || isFileGone === (type === 'absent')) continue;
    const replaced = resources.find(({ id }) => id === `${isFileGone ? 'file' : 'path'}:${path}`);
    if (!replaced) continue;
    replaced.position = [1];
    differences.delete(replaced);
    unknown.add(replaced);
  }
}

/** A file that was written before a script changed it gets its own backup, which is older than the script's. */
export function spareEarlierFiles({ differences }: Comparison, { transactions }: Earlier): void {
  for (const [planned, difference] of differences) {
    if (!planned.id.startsWith('tree:')) continue;
    const first = transactions.findIndex(({ manifest }) => manifest.resources.some(({ id }) => id === planned.id));
    const paths = transactions.slice(0, first + 1).flatMap(({ manifest }) => manifest.files.map(({ path }) => path));
    differences.set(
      planned,
      sparing(
        difference,
        paths.filter((path) => path.startsWith(planned.name)),
      ),
    );
  }
}
