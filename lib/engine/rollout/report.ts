// What a report says of the hooks and waits of rollout groups.
import type { Hook } from '../../resources/resource.ts';
import type { OwnedHook } from './groups.ts';
import type { Wait } from './pacing.ts';
import { describeWindow } from './window.ts';

export interface ReportedHook {
  group: string;
  /** `localhost`, or nodes, of which the first that can be reached runs it. */
  on: string[];
  before?: string;
  after?: string;
}

export interface ReportedWait {
  group: string;
  type: Wait['type'];
  /** The seconds, the hours or the command. */
  summary?: string;
  on?: string[];
}

export function reportHook({ group, hook }: OwnedHook): ReportedHook {
  return { group, on: placeOf(hook), before: textOf(hook.before), after: textOf(hook.after) };
}

export function reportWait(wait: Wait): ReportedWait {
  const { group, type } = wait;
  if (wait.type === 'gate') return { group, type, summary: textOf(wait.hook.before), on: placeOf(wait.hook) };
  if (wait.type === 'window') return { group, type, summary: describeWindow(wait.window) };
  return wait.type === 'pause' ? { group, type, summary: `${wait.seconds} s` } : { group, type };
}

function placeOf({ on }: Hook): string[] {
  return on === 'controller' ? ['localhost'] : on;
}

function textOf(part: Hook['before']): string | undefined {
  return part?.text ?? part?.label;
}
