import { probe } from '../remote/probe.ts';
import { type Relations, type Resource, relationsOf } from './resource.ts';

export interface CommandOptions extends Relations {
  /** What it does, in the imperative: "rebuild the trust store". */
  name: string;
  script: string;
  /** Read-only; exits 0 when there is nothing to do. */
  unless: string;
  /** Runs when the phase is rolled back. */
  undo?: string;
  disruptive?: boolean;
  timeoutSeconds?: number;
}

/** A script for what no other resource covers. Nothing is remembered of it, so nothing is removed later. */
export function command(options: CommandOptions): Resource {
  const { name, script, unless, undo, disruptive, timeoutSeconds } = options;
  return {
    kind: 'command',
    id: `command:${name}`,
    name,
    ...relationsOf(options),
    look: () =>
      probe(`if (\n${unless}\n) >/dev/null 2>&1; then echo done; fi`, (output) =>
        output.trim() === 'done'
          ? undefined
          : {
              action: 'run',
              opaque: true,
              disruptive,
              operations: [{ type: 'step', label: name, script, undo, timeoutSeconds }],
            },
      ),
  };
}
