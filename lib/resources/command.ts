import { openObject } from '../document/fields.ts';
import { known, mapProbe, probe } from '../remote/probe.ts';
import { boundedTest } from './condition.ts';
import { anyText, type ResourceKind } from './kind.ts';
import { type Difference, type Relations, type Resource, relationsOf } from './resource.ts';

export interface CommandOptions extends Relations {
  /** What it does, in the imperative: "rebuild the trust store". */
  name: string;
  script: string;
  /** Read-only; exits 0 when there is nothing to do. Without it the command always runs. */
  unless?: string;
  /** `unless` is someone's own script, and may hang. */
  boundsUnless?: boolean;
  /** Runs when the phase is rolled back. */
  undo?: string;
  /** Once the command has run, the node remembers `undo` and runs it when no task wants the command any more. */
  undoesOnRemoval?: boolean;
  /** Runs at that removal in place of `undo`, where the command may have run more than once. */
  removal?: string;
  /** That removal comes before the files change, since `undo` may need those that came with the command. */
  undoesFirst?: boolean;
  /** Runs before the phase's files change, and is undone after they are back. */
  early?: boolean;
  /** It takes a service down: the node waits for its wave, the guards of its groups apply, and `--no-restart` refuses. */
  disruptive?: boolean;
  timeoutSeconds?: number;
  remedy?: string;
}

export type CommandRecord = { name: string; script: string; undo: string; undoesFirst?: boolean; disruptive?: boolean };

/** A script for what no other resource covers. */
export function command(options: CommandOptions): Resource {
  const { name, script, unless, undo, undoesFirst, early, disruptive, timeoutSeconds, remedy } = options;
  const record: CommandRecord | undefined =
    options.undoesOnRemoval && undo ? { name, script, undo: options.removal ?? undo, undoesFirst } : undefined;
  const planned: Difference = {
    action: 'run',
    opaque: true,
    disruptive,
    operations: [{ type: 'step', label: name, script, undo, early, timeoutSeconds, remedy }],
    memo: record,
  };
  const difference = { ...planned, memo: record && { ...record, disruptive } };
  return {
    kind: 'command',
    id: `command:${name}`,
    name,
    ...relationsOf(options),
    interrupts: disruptive,
    intent: JSON.stringify([unless, planned]),
    look() {
      if (unless === undefined) return known(difference);
      const isDone = options.boundsUnless
        ? boundedTest(unless, `"${name}"`)
        : probe(`if (\n${unless}\n) >/dev/null 2>&1; then echo done; fi`, (output) => output.trim() === 'done');
      return mapProbe(isDone, (done) => (done ? undefined : difference));
    },
  };
}

export const commandKind: ResourceKind<CommandRecord> = {
  name: 'command',
  schema: openObject({ name: anyText, script: anyText, undo: anyText }),
  remove: ({ name, script, undo, undoesFirst, disruptive }) =>
    known({
      action: 'undo',
      disruptive,
      operations: [{ type: 'step', label: `undo: ${name}`, script: undo, undo: script, early: undoesFirst }],
    }),
  revive: (record, { exists, relations }) =>
    exists ? undefined : command({ ...record, undoesOnRemoval: true, ...relations }),
};
