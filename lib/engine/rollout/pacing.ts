// What a wave waits for: a pause, the operator's word, a window and a gate.
import { setTimeout as pause } from 'node:timers/promises';
import { remember, uniqueBy } from '../../collections.ts';
import { NodeError } from '../../errors.ts';
import type { Node } from '../../inventory/inventory.ts';
import type { Hook } from '../../resources/resource.ts';
import type { Connections } from '../cluster/connections.ts';
import type { RunSettings } from '../request.ts';
import type { RolloutGroup } from './groups.ts';
import { connectFor, runHook } from './hooks.ts';
import { describeWindow, isOpen, localTime, type Window } from './window.ts';

export type Wait = { group: string } & (
  | { type: 'pause'; seconds: number }
  | { type: 'confirm' }
  | { type: 'window'; window: Window }
  | { type: 'gate'; hook: Hook; node: Node }
);

/** Follows the waves of a run, as they are planned or as they go. */
export class Waves {
  /** By group: the members of its first wave, and whether another member has followed them. */
  readonly #started = new Map<string, { canaries: Node[]; isConfirmed: boolean }>();

  /** What the next wave waits for, in that order. */
  next(wave: Node[], groups: RolloutGroup[]): Wait[] {
    const between = withMembersIn(wave, groups).map(({ group: { name, pauseSeconds, confirm }, nodes }): Wait[] => {
      const isFirst = !this.#started.has(name);
      const state = remember(this.#started, name, () => ({ canaries: nodes, isConfirmed: !confirm }));
      const asks = !state.isConfirmed && nodes.some((node) => !state.canaries.includes(node));
      state.isConfirmed ||= asks;
      return [
        ...(pauseSeconds && !isFirst ? [{ group: name, type: 'pause', seconds: pauseSeconds } as const] : []),
        ...(asks ? [{ group: name, type: 'confirm' } as const] : []),
      ];
    });
    const pauses = between.flat().filter((wait) => wait.type === 'pause');
    const longest = pauses.toSorted((a, b) => b.seconds - a.seconds).slice(0, 1);
    return [...longest, ...between.flat().filter(({ type }) => type === 'confirm'), ...conditionsOf(wave, groups)];
  }
}

/** The windows and gates of these nodes. A gate that is the same for several of them is asked once. */
export function conditionsOf(wave: Node[], groups: RolloutGroup[]): Wait[] {
  const concerned = withMembersIn(wave, groups);
  const gates = concerned.flatMap(({ group, nodes }) =>
    nodes.flatMap((node) => {
      const hook = group.gateOf?.(node);
      return hook ? [{ group: group.name, type: 'gate', hook, node } as const] : [];
    }),
  );
  return [
    ...concerned.flatMap(({ group: { name, window } }) =>
      window ? [{ group: name, type: 'window', window } as const] : [],
    ),
    ...uniqueBy(gates, ({ hook }) => JSON.stringify([hook.on, hook.before])),
  ];
}

function withMembersIn(wave: Node[], groups: RolloutGroup[]): { group: RolloutGroup; nodes: Node[] }[] {
  return groups
    .filter(({ pauseSeconds, confirm, window, gateOf }) => pauseSeconds || confirm || window || gateOf)
    .map((group) => ({ group, nodes: wave.filter((node) => group.members.includes(node)) }))
    .filter(({ nodes }) => nodes.length > 0);
}

export function closedWindow(wait: Wait, { clock, ignoreWindow }: RunSettings): NodeError | undefined {
  const now = clock?.() ?? new Date();
  if (wait.type !== 'window' || ignoreWindow || isOpen(wait.window, now)) return undefined;
  const when = `it is ${localTime(now, wait.window.timezone)}, and not ${describeWindow(wait.window)}`;
  return new NodeError(`the window of "${wait.group}" is closed: ${when}`, {
    remedy: 'Run the command again within the window, or add --ignore-window.',
  });
}

/** Returns why the wave may not begin. */
export async function awaitWave(
  waits: Wait[],
  wave: Node[],
  settings: RunSettings,
  connections: Connections,
): Promise<NodeError | undefined> {
  const shown = async (title: string, work: () => Promise<NodeError | undefined>): Promise<NodeError | undefined> => {
    connections.emit({ type: 'activity-started', title, nodes: [], changesNodes: false });
    const obstacle = await work();
    connections.emit({ type: 'activity-finished', ok: !obstacle });
    return obstacle;
  };
  const names = wave.map(({ name }) => name);
  const obstacleOf = async (wait: Wait): Promise<NodeError | undefined> => {
    switch (wait.type) {
      case 'pause':
        return shown(`Pause for ${wait.seconds} s`, () =>
          pause(wait.seconds * 1000, undefined, { signal: settings.signal }).catch(() => undefined),
        );
      case 'confirm':
        if (await settings.confirm?.(`The first wave of "${wait.group}" is done. Go on with the others?`))
          return undefined;
        return new NodeError(`the first wave of "${wait.group}" is done, and going on was not confirmed`, {
          remedy: 'Run the command again to carry on. With --yes it does not ask.',
        });
      case 'window':
        return closedWindow(wait, settings);
      default: {
        await connectFor([wait.hook], connections);
        const variables = { PROVISION_WAVE: names.join(' ') };
        const error = await shown(`Ask the gate of "${wait.group}"`, () =>
          runHook(wait.hook, 'before', wait.node, connections, variables),
        );
        const remedy = 'Run the command again once the gate succeeds.';
        return (
          error &&
          new NodeError(`the gate of "${wait.group}" is closed: ${error.message}`, { output: error.output, remedy })
        );
      }
    }
  };
  for (const wait of waits) {
    const obstacle = settings.signal?.aborted ? undefined : await obstacleOf(wait);
    if (obstacle) return obstacle;
  }
  return undefined;
}
