// What a plan shows in place of a step that it cannot work out.
import { attempt } from '../../errors.ts';
import { known } from '../../remote/probe.ts';
import { SLOT, type StepResource } from '../modules/module.ts';
import type { Step } from '../read/model.ts';
import type { Iteration } from './iteration.ts';
import type { QueuedStep } from './model.ts';

export function standInFor(iteration: Iteration): QueuedStep['standIn'] {
  const { module, args, origin } = iteration.step;
  const target = args.get(module.target ?? '');
  const typed =
    target && attempt(() => iteration.render({ value: target.value, place: () => origin.placeOf(target.path) }));
  const path = typeof typed === 'string' && /^\/.*[^/]$/.test(typed) ? typed : undefined;
  const { label, frame } = iteration;
  return (cause) => {
    const summary = `may ${path ? 'change' : 'run'}, after "${cause.step}"`;
    const difference = { action: 'unknown', summary, operations: [], isOpen: true, disruptive: Boolean(frame.handler) };
    const resource: StepResource = {
      ...(path
        ? { kind: 'edit', id: `edit:unknown:${path}`, name: path }
        : { kind: 'command', id: `command:${label}`, name: label }),
      guard: path ? undefined : 'script',
      intent: textOf(iteration.step),
      look: () => known(difference),
    };
    const placement = { slot: path ? SLOT.files : SLOT.scripts, isBlind: true };
    return { resources: module.isReadOnly ? [] : [resource], placement, mayShare: true };
  };
}

/** For a step that an apply runs although no node's plan has a line for it. */
export function noteUnlisted({ walk, host, step }: Iteration, message: string): void {
  walk.planNotes.push({ node: host.node, message });
  walk.unlisted.add(textOf(step));
}

function textOf({ args }: Step): string {
  return JSON.stringify([...args].map(([key, { value }]) => [key, value]));
}
