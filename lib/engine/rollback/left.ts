// Reads what is needed to tell a person's changes from those of the runs that a rollback takes back.
import { unique } from '../../collections.ts';
import { allProbes, known, mapProbe, type Probe, probe } from '../../remote/probe.ts';
import { commandLine, quote } from '../../remote/quote.ts';
import { type Fingerprint, matches, readAnyFile, verified } from '../../resources/file-content.ts';
import { kindCalled } from '../../resources/kinds.ts';
import { type FileContent, isInternal } from '../../resources/resource.ts';
import type { ResourceRecord } from '../state/state.ts';
import type { Earlier, UndoneTransaction } from './earlier.ts';

/** What the runs left on a node. */
export interface Left {
  /** By the path of an `old.N` or a `new.N`. Only those that are needed and intact. */
  contents: Map<string, FileContent>;
  /** The ids of folders, links and users that are no longer as their records say. */
  changedSettings: Set<string>;
  /** The files that were last changed while a transaction ran its commands. */
  changedByCommand: Set<string>;
  /** The files that the runs created, and that are links today. */
  linked: Set<string>;
}

/** One transaction's change of a file. */
export interface Write {
  transaction: UndoneTransaction;
  before: Fingerprint | undefined;
  after: Fingerprint | undefined;
  isUnknown: boolean;
  backup: string;
  copy: string;
}

export function readLeft({ transactions, current, backups }: Earlier, records: ResourceRecord[]): Probe<Left> {
  const paths = [...current.keys()].filter((path) => !isInternal(path));
  const differs = (path: string): boolean => !matches(current.get(path), writesTo(path, transactions).at(-1)?.after);
  // A file that is as each transaction left it needs no closer look.
  const copies = paths.flatMap((path) => {
    const writes = writesTo(path, transactions);
    const results = writes.filter(({ after }) => !matches(current.get(path), after));
    const gaps = gapsIn(writes);
    return [
      ...unique([...results, ...gaps.flat()]).map(({ copy, after }) => ({ copy, print: after })),
      ...gaps.map(([, { backup, before }]) => ({ copy: backup, print: before })),
    ].flatMap(({ copy, print }) =>
      print ? mapProbe(readAnyFile(copy), (found) => [copy, verified(found, print)] as const) : [],
    );
  });
  const parts = allProbes([
    allProbes(copies),
    allProbes(records.map(ifAltered)),
    allProbes(paths.filter(differs).map((path) => changedDuring(path, transactions.filter(ranCommands)))),
    allProbes(paths.filter((path) => !backups.get(path)).map(ifLink)),
  ]);
  return mapProbe(parts, ([found, settings, byCommand, linked]) => ({
    contents: new Map(found.flatMap(([copy, file]) => (file ? [[copy, file] as const] : []))),
    changedSettings: new Set(settings.flat()),
    changedByCommand: new Set(byCommand.flat()),
    linked: new Set(linked.flat()),
  }));
}

export function writesTo(path: string, transactions: UndoneTransaction[]): Write[] {
  return transactions.flatMap((transaction) => {
    const index = transaction.manifest.files.findIndex((file) => file.path === path);
    const { before, after, isUnknown = false } = transaction.manifest.files[index] ?? {};
    const [backup, copy] = [`${transaction.folder}/old.${index}`, `${transaction.folder}/new.${index}`];
    return index === -1 ? [] : [{ transaction, before, after, isUnknown, backup, copy }];
  });
}

/** The pairs of writes between which something else changed the content. */
export function gapsIn(writes: Write[]): [Write, Write][] {
  return writes.flatMap((write, index): [Write, Write][] => {
    const earlier = writes[index - 1];
    return earlier && earlier.after?.digest !== write.before?.digest ? [[earlier, write]] : [];
  });
}

export function ranCommands({ record, manifest }: UndoneTransaction): boolean {
  if (manifest.resources.some(({ id }) => id?.startsWith('tree:'))) return true;
  return record.changes.some(({ action }) => action === 'run' || action === 'install');
}

function ifAltered({ id, kind, memo }: ResourceRecord): Probe<string[]> {
  return mapProbe(kindCalled(kind).isAltered?.(memo) ?? known(false), (isAltered) => (isAltered ? [id] : []));
}

function changedDuring(path: string, transactions: UndoneTransaction[]): Probe<string[]> {
  const timeOf = (format: string, file: string): Probe<number> =>
    probe(`${commandLine('stat', '-L', '-c', format, '--', file)} 2>/dev/null || echo unknown`, Number);
  const spans = transactions.map(({ folder }) =>
    allProbes([timeOf('%.6Y', `${folder}/new.state.begun`), timeOf('%.6Y', `${folder}/outcome`)]),
  );
  if (spans.length === 0) return known([]);
  return mapProbe(allProbes([timeOf('%.6Z', path), allProbes(spans)]), ([time, found]) =>
    found.some(([start, end]) => start <= time && time <= end) ? [path] : [],
  );
}

function ifLink(path: string): Probe<string[]> {
  return probe(`[ ! -L ${quote(path)} ] || echo link`, (output) => (output === '' ? [] : [path]));
}
