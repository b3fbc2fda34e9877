// Finds what someone has changed since a run, and what a rollback of that run would therefore lose.
import { posix } from 'node:path';
import { unique } from '../../collections.ts';
import { NodeError } from '../../errors.ts';
import { digestOf, type Fingerprint, fingerprintOf, matches } from '../../resources/file-content.ts';
import { type Difference, type FileContent, type FileEdit, isInternal } from '../../resources/resource.ts';
import type { PlannedResource } from '../model.ts';
import type { Earlier, UndoneTransaction } from './earlier.ts';
import { gapsIn, type Left, ranCommands, type Write, writesTo } from './left.ts';

/** `unknown`: a command of those runs may have made the change. */
type Verdict = 'lost' | 'unknown' | undefined;

export interface Evidence {
  earlier: Earlier;
  left: Left;
  /** Whether a file differs from this content, which a run gave it, only by today's switches. */
  isSwitched: (path: string, written: FileContent, found: FileContent | undefined) => boolean;
}

export function hasChanged(
  { manifest }: UndoneTransaction,
  resource: Pick<PlannedResource, 'id' | 'owner' | 'name'>,
): boolean {
  return manifest.resources.some(({ id, owner, name }) =>
    id === undefined ? owner === resource.owner && name === resource.name : id === resource.id,
  );
}

/** Adds to a change of the rollback what it would lose. `warnings` gets the files for which that cannot be told. */
export function withLosses(
  planned: PlannedResource,
  difference: Difference,
  evidence: Evidence,
  warnings: string[],
): Difference {
  const { lost, unknown } = lossesBy(planned, difference, evidence);
  for (const path of unknown)
    warnings.push(`${path} is not as provision wrote it. A command of that run may have changed it, or a person`);
  if (lost.length === 0) return difference;
  const message = `${lost.join(', ')} was changed by hand after that run, and the rollback would lose that`;
  return {
    ...difference,
    summary: [difference.summary, 'changed by hand since'].filter(Boolean).join('; '),
    objection: new NodeError(message, {
      remedy: '`provision rollback --dry-run` shows the difference. Save what you want to keep, then pass --force.',
    }),
  };
}

/** The names of what this change of the rollback would take from someone, and of files for which that cannot be told. */
function lossesBy(
  planned: PlannedResource,
  { operations }: Difference,
  evidence: Evidence,
): Record<'lost' | 'unknown', string[]> {
  const edits = operations.filter((operation) => operation.type === 'edit').filter(({ path }) => !isInternal(path));
  const verdicts = edits.map((edit) => ({ path: edit.path, verdict: verdictOn(edit, planned, evidence) }));
  const pathsWith = (wanted: Verdict): string[] =>
    unique(verdicts.filter(({ verdict }) => verdict === wanted).map(({ path }) => path));
  const isChangedSetting = evidence.left.changedSettings.has(planned.id) && operations.length > 0;
  return { lost: [...pathsWith('lost'), ...(isChangedSetting ? [planned.name] : [])], unknown: pathsWith('unknown') };
}

function verdictOn(edit: FileEdit, planned: PlannedResource, evidence: Evidence): Verdict {
  const { path, observed } = edit;
  const { earlier, left } = evidence;
  const result = edit.edit(observed);
  const writes = writesTo(path, earlier.transactions);
  if (writes.length === 0 || matches(observed, result && fingerprintOf(result))) return undefined;
  // Removing it would take the file that the link leads to.
  if (!result && left.linked.has(path)) return 'lost';
  const isPart = /^(block|line):/.test(planned.id);
  // Later runs may have changed other parts of the file since.
  const run = isPart
    ? writes.findLast(({ transaction }) => hasChanged(transaction, planned))?.transaction.run
    : undefined;
  const last = (writes.findLast(({ transaction }) => transaction.run === run) ?? writes.at(-1)) as Write;
  const dropped = without(linesOf(observed), result);
  const written = left.contents.get(last.copy);
  const isKept = isAsLeft(edit, last, evidence) || (isPart && written && without(dropped, written).length === 0);
  if (!isKept) return last.isUnknown || left.changedByCommand.has(path) ? 'unknown' : 'lost';

  // A run that changes a part of a file keeps what someone has added before it.
  const gap = gapsIn(writes).find(([first, next]) => {
    const [before, found, after] = [first.copy, next.backup, next.copy].map((copy) => left.contents.get(copy));
    const added = within(within(without(dropped, before), found), after);
    return added.length > 0 && !(before && evidence.isSwitched(path, before, found));
  });
  if (!gap) return undefined;
  const between = earlier.transactions.slice(
    earlier.transactions.indexOf(gap[0].transaction),
    earlier.transactions.indexOf(gap[1].transaction),
  );
  return between.some(ranCommands) ? 'unknown' : 'lost';
}

function isAsLeft({ path, observed }: FileEdit, last: Write, { earlier, left, isSwitched }: Evidence): boolean {
  const versions = [
    ...(last.isUnknown ? [] : [last.after]),
    ...(last.transaction.outcome === 'committed' ? [] : [last.before]),
  ];
  // A step that sets only the mode or owner has a record of its own, which is checked by itself.
  const hasOwnAttributes = earlier.transactions.some(({ manifest }) =>
    manifest.resources.some(
      ({ id, name }) =>
        id === `path:${path}` || (id?.startsWith('tree:') && `${path}/`.startsWith(posix.join(name, '/'))),
    ),
  );
  const fits = (version: Fingerprint | undefined): boolean =>
    matches(observed, version) ||
    (hasOwnAttributes && observed !== undefined && digestOf(observed) === version?.digest);
  const written = left.contents.get(last.copy);
  return versions.some(fits) || (written !== undefined && isSwitched(path, written, observed));
}

function linesOf(file: FileContent | undefined): string[] {
  return (file?.content.toString('latin1').split('\n') ?? []).filter((line) => line.trim() !== '');
}

function without(lines: string[], file: FileContent | undefined): string[] {
  const others = new Set(linesOf(file));
  return lines.filter((line) => !others.has(line));
}

function within(lines: string[], file: FileContent | undefined): string[] {
  const others = new Set(linesOf(file));
  return lines.filter((line) => others.has(line));
}
