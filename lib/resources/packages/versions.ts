// What the node remembers of replaced versions, and how a rollback brings them back.
import { uniqueBy } from '../../collections.ts';
import { known, mapProbe, type Probe } from '../../remote/probe.ts';
import type { ResourceKind } from '../kind.ts';
import { packageKind } from '../package.ts';
import { type Difference, type Json, kept } from '../resource.ts';
import type { PackageChange } from './forecast.ts';
import { changeScript, forecast, type Manager, type PackageRequest } from './request.ts';

export const PACKAGE_SECONDS = 3600;
/** As many as the runs that a node can take back. */
const KEPT_TURNS = 20;
const SHOWN_CHANGES = 30;

/** Each change that replaced versions is a turn, counted from 1. The records of plain `package` steps have none. */
type PackageRecord = { name: string; manager?: Manager; turns?: Turn[] };
type Turn = { number: number; replaced: PackageChange[] };

export const versionedPackageKind: ResourceKind<PackageRecord> = {
  ...packageKind,
  remove: (record) => (record.turns ? restore(record, turnsAfter(record, undefined)) : packageKind.remove(record)),
  revive(record, { today, relations }) {
    // The rollback of a rollback goes forward again.
    const redone = turnsAfter(record, today)
      .toReversed()
      .map(({ name, from, to }) => ({ name, from: to, to: from }));
    const changes = [...turnsAfter(today, record), ...redone];
    if (changes.length === 0) return undefined;
    const look = (): Probe<Difference> =>
      mapProbe(restore({ ...today, ...record }, changes), (found) => ({ ...found, memo: record }));
    return { kind: 'package', id: '', name: record.name, shared: true, ...relations, look };
  },
};

export function withReplacements(record: Json, name: string, manager: Manager, changes: PackageChange[]): Json {
  const { turns = [] } = (record ?? {}) as Partial<PackageRecord>;
  const replaced = replacedIn(changes);
  if (replaced.length === 0) return record ?? { name };
  return { name, manager, turns: [...turns, { number: (turns.at(-1)?.number ?? 0) + 1, replaced }].slice(-KEPT_TURNS) };
}

export function replacedIn(changes: PackageChange[]): PackageChange[] {
  return changes.filter(({ from, to }) => from && to && from !== to);
}

/** Goes back to the first version that each package had. */
export function restoring(manager: Manager, replaced: PackageChange[]): PackageRequest {
  const names = uniqueBy(replaced, ({ name }) => name).map(({ name, from }) => `${name}=${from}`);
  const options = manager === 'apt' ? ['-o', 'Dpkg::Options::=--force-confold', '-o', 'DPkg::Lock::Timeout=300'] : [];
  return { manager, state: 'restored', names, options, allowDowngrade: true };
}

export function describeChanges(changes: PackageChange[]): string {
  const words = changes.map(describeChange);
  const more = words.length - SHOWN_CHANGES;
  return words.slice(0, SHOWN_CHANGES).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

/** Lists all changes, if `describeChanges` leaves some out. */
export function diffOf(changes: PackageChange[]): Difference['diff'] {
  if (changes.length <= SHOWN_CHANGES) return undefined;
  return { before: '', after: changes.map((change) => `${describeChange(change)}\n`).join('') };
}

function describeChange({ name, from, to }: PackageChange): string {
  if (to === undefined) return `removes ${name} ${from}`;
  return from === undefined ? `${name} ${to}` : `${name} ${from} to ${to}`;
}

function turnsAfter(record: PackageRecord | undefined, earlier: PackageRecord | undefined): PackageChange[] {
  const last = earlier?.turns?.at(-1)?.number ?? 0;
  return record?.turns?.flatMap(({ number, replaced }) => (number > last ? replaced : [])) ?? [];
}

function restore({ name, manager }: PackageRecord, replaced: PackageChange[]): Probe<Difference> {
  if (!manager) return known(kept('packages are not rolled back'));
  const request = restoring(manager, replaced);
  return mapProbe(forecast(request), ({ changes, lost, trouble }) => {
    const losses = lost.length > 0 ? [`no repository has ${lost.join(', ')} any more`] : [];
    if (trouble) return kept([...losses, 'the old versions do not fit the other packages'].join('; '));
    if (changes.length === 0) return kept(losses[0] ?? 'already as before');
    const [script, undo] = [request, restoring(manager, replacedIn(changes))].map(changeScript) as [string, string];
    return {
      action: 'restore',
      summary: [describeChanges(changes), ...losses].join('; '),
      diff: diffOf(changes),
      operations: [{ type: 'step', label: `restore ${name}`, script, undo, timeoutSeconds: PACKAGE_SECONDS }],
      opaque: true,
      replaces: changes.map((change) => change.name),
      disruptive: true,
    };
  });
}
