// For what a program of the node keeps, such as an account or a firewall rule. The record lists each change with its
// undo, so a rollback takes back exactly what the runs did, whatever else others have set beside it.
import { createHash } from 'node:crypto';
import { flag, integer, list, openObject, optional, text } from '../document/fields.ts';
import { known, mapProbe, type Probe, probe } from '../remote/probe.ts';
import { anyText, type ResourceKind } from './kind.ts';
import { oneStep } from './one-step.ts';
import { type Difference, kept, type Resource, withDesiredKey } from './resource.ts';

export interface UndoableOptions {
  /** Accounts have a kind of their own, since files depend on them. */
  kind?: 'account' | 'setting';
  id: string;
  name: string;
  /** All that it wants. The node stores only its digest. */
  request: object;
  /** The files, folders and units that decide what it finds. */
  watches?: string[];
  /** Of an account: what a change of it may move. */
  moves?: { home?: string; uid?: number };
  /** `count` is how many changes the node remembers. Each `undo` must be repeatable. */
  look: (count: number) => Probe<UndoableDifference | undefined>;
}

export interface UndoableDifference extends Difference {
  /** Exits 0 while nobody has changed what the undo would overwrite. */
  isAsLeft?: string;
  undoIsDisruptive?: boolean;
}

type Change = { action: string; script: string; undo: string; isAsLeft?: string; disruptive?: boolean };

/** `changes` are the last ones of `count`. */
type UndoableRecord = { name: string; count: number; changes: Change[] };

// More than the runs that a node keeps for a rollback.
const KEPT_CHANGES = 40;

export function undoable({ kind = 'setting', id, name, request, watches, moves, look }: UndoableOptions): Resource {
  const digest = createHash('sha256').update(JSON.stringify(request)).digest('hex').slice(0, 16);
  return {
    kind,
    id: `${kind}:${id}`,
    name,
    shared: true,
    ...withDesiredKey(JSON.stringify({ digest, watches, ...moves })),
    look(stored) {
      const { count = 0, changes = [] } = (stored ?? {}) as Partial<UndoableRecord>;
      return mapProbe(look(count), (found) => {
        const change = found && changeOf(found);
        if (!change) return found;
        return { ...found, memo: { name, count: count + 1, changes: [...changes, change].slice(-KEPT_CHANGES) } };
      });
    },
  };
}

export const undoableKinds = ['account', 'setting'].map(
  (kind): ResourceKind<UndoableRecord> => ({
    name: kind,
    schema: openObject({
      name: text(),
      count: integer(0, Number.MAX_SAFE_INTEGER),
      changes: list(
        openObject({
          action: text(),
          script: anyText,
          undo: anyText,
          isAsLeft: optional(anyText),
          disruptive: optional(flag()),
        }),
      ),
    }),
    remove: ({ name, changes }) => known(replay(name, changes, true)),
    revive(record, { today, relations }) {
      const { name, count, changes } = record;
      const since = (today?.count ?? 0) - count;
      if (since === 0) return undefined;
      // The earlier record is the longer one when a rollback is itself taken back.
      const difference = replay(
        name,
        since > 0 ? (today?.changes.slice(-since) ?? []) : changes.slice(since),
        since > 0,
      );
      return { kind, id: '', name, ...relations, look: () => known({ ...difference, memo: record }) };
    },
    isAltered({ changes }) {
      const test = changes.at(-1)?.isAsLeft;
      return test ? probe(`(\n${test}\n) >/dev/null 2>&1 || echo altered`, Boolean) : known(false);
    },
  }),
);

/** Scripts that run one after the other, up to the first failure. */
export function inTurn(scripts: string[]): string {
  return scripts.length === 1 ? String(scripts[0]) : scripts.map((script) => `(\n${script}\n) || exit`).join('\n');
}

function changeOf({
  action,
  operations,
  isAsLeft,
  disruptive,
  undoIsDisruptive,
}: UndoableDifference): Change | undefined {
  const steps = operations.filter((operation) => operation.type === 'step');
  const undos = steps.flatMap(({ undo }) => undo ?? []).toReversed();
  if (undos.length === 0) return undefined;
  const script = inTurn(steps.map((step) => step.script));
  return { action, script, undo: inTurn(undos), isAsLeft, disruptive: undoIsDisruptive || disruptive };
}

function replay(name: string, changes: Change[], isUndoing: boolean): Difference {
  if (changes.length === 0) return kept('already as before');
  const forward = inTurn(changes.map(({ script }) => script));
  const back = inTurn(changes.map(({ undo }) => undo).toReversed());
  const scripts = isUndoing ? { script: back, undo: forward } : { script: forward, undo: back };
  const summary = changes.map(({ action }) => action).join(', ');
  return {
    ...oneStep(isUndoing ? 'undo' : 'redo', name, scripts, summary),
    disruptive: changes.some(({ disruptive }) => disruptive),
  };
}
