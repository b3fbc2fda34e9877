// The interpreter. All hosts of a play go through its steps side by side, as under Ansible's linear strategy.
import { groupBy, remember, uniqueBy } from '../../collections.ts';
import { PLAYBOOK_OWNER } from '../../engine/state/state.ts';
import { InputError } from '../../errors.ts';
import type { Node } from '../../inventory/inventory.ts';
import type { StepGroup } from '../playbook.ts';
import { type Block, type Item, isBlock } from '../read/model.ts';
import { inside, TOP } from './frame.ts';
import { dropHandlers, flushHandlers } from './handlers.ts';
import { enterRole, includesOf, leaveRole } from './includes.ts';
import type { Taken } from './iteration.ts';
import type { Member, PlayState } from './model.ts';
import { handlersOf } from './notify.ts';
import { walkGuarded } from './rescue.ts';
import type { Schedule } from './schedule.ts';
import type { Walk } from './state.ts';
import { takeStep } from './step.ts';
import type { Walking } from './waiting.ts';

const MAX_DEPTH = 100;

/** Fills the walk's queues. With `only`, for that node alone. */
export function* walkPlays({ tasks, steps }: Schedule, walk: Walk, only?: Node): Walking {
  const entries = [...tasks, ...steps].flatMap((entry) => {
    const places = only
      ? entry.nodes.has(only)
        ? [[only, entry.nodes.get(only) as number] as const]
        : []
      : [...entry.nodes];
    return [...groupBy(places, ([, place]) => place)].map(([place, same]) => ({
      entry,
      place,
      nodes: same.map(([node]) => node),
    }));
  });
  for (const { entry, place, nodes } of entries.toSorted((a, b) => a.place - b.place)) {
    if ('group' in entry) yield* walkGroup(entry.group, place, nodes, walk);
    else
      for (const node of nodes)
        walk.queueOf(node).push({ task: entry.task, settings: entry.settings, place, index: 0 });
  }
}

function* walkGroup(group: StepGroup, place: number, nodes: Node[], walk: Walk): Walking {
  for (const node of nodes)
    remember(walk.owners, node, () => new Set()).add(`${PLAYBOOK_OWNER}${group.play.playbook.name}`);
  const hosts = nodes.filter(({ retired }) => !retired).map((node) => walk.hostOf(node));
  const top = inside(TOP, group.keywords);
  const handlers = [
    ...uniqueBy(group.roles, ({ folder }) => folder).flatMap((role) =>
      handlersOf(role.handlers, { ...top, roles: [role] }),
    ),
    ...handlersOf(group.playHandlers, top),
  ];
  const play: PlayState = { group, place, hosts, top, roles: [...group.roles], handlers, due: new Map(), index: 0 };
  for (const host of hosts.filter((one) => one.play !== group.play)) {
    Object.assign(host, {
      play: group.play,
      hasLeft: walk.ended.has(group.play) ? group.play : undefined,
      mayHaveLeft: undefined,
    });
    for (const memory of [host.variables.play, host.rolesTaken, host.notified]) memory.clear();
  }
  const members = hosts.map((host) => ({ host, frame: top }));
  yield* walkItems(group.steps, members, play, walk);
  yield* flushHandlers(members, play, walk, walkItems);
  // Ansible's plays have a flush of their own after `tasks`, so this one is their second.
  if (group.keywords.origin.dialect !== 'ansible') yield* flushHandlers(members, play, walk, walkItems);
  yield* dropHandlers(members, play, walk);
}

function* walkItems(items: Item[], members: Member[], play: PlayState, walk: Walk): Walking {
  for (const item of items) {
    const active = members.filter(({ host }) => walk.isActive(host));
    if (active.length === 0 || walk.access.mustStop?.()) return;
    if (isBlock(item)) {
      yield* walkBlock(item, active, play, walk);
      continue;
    }
    const isChosen = ({ frame }: Member): boolean =>
      item.isImplicit ||
      frame.handler !== undefined ||
      play.group.tags.admits([...frame.tags, ...(item.data.tags ?? [])]);
    const chosen = active.filter((member) => isChosen(member) && !walk.access.isTried?.(item, member, play, walk));
    if (chosen.length > 0) yield* obey(yield* takeStep(item, chosen, play, walk), play, walk);
  }
}

function* walkBlock(block: Block, outer: Member[], play: PlayState, walk: Walk): Walking {
  const { steps, rescue = [], always = [], role } = block;
  const entered = outer.map(({ host, frame }) => ({ host, frame: inside(frame, block) }));
  const members = role ? enterRole(role, entered, play) : entered;
  const before = members.map(({ host }) => host.stepsTaken);
  if (rescue.length + always.length === 0) yield* walkItems(steps, members, play, walk);
  else yield* walkGuarded(block, members, play, walk, walkItems);
  if (role) leaveRole(role, members, before);
}

function* obey(taken: Taken[], play: PlayState, walk: Walk): Walking {
  const flushing: Member[] = [];
  for (const { iteration, control } of taken) {
    if (!control || !('meta' in control)) continue;
    const { host, frame, doubt } = iteration;
    if (control.meta === 'flush_handlers') flushing.push({ host, frame });
    else if (doubt) host.mayHaveLeft = doubt;
    else if (control.meta === 'end_role') host.hasLeft = frame.roleUse;
    else for (const one of control.meta === 'end_host' ? [host] : play.hosts) one.hasLeft = play;
    if (control.meta === 'end_play' && !doubt) walk.ended.add(play.group.play);
  }
  if (flushing.length > 0) yield* flushHandlers(flushing, play, walk, walkItems);
  for (const { items, members, step } of includesOf(taken, walk)) {
    if (members.some(({ frame }) => frame.around.length > 3 * MAX_DEPTH)) {
      const place = step.origin.placeOf(step.path);
      throw new InputError({
        place,
        message: 'includes are nested too deeply',
        remedy: 'Look for one that includes itself.',
      });
    }
    yield* walkItems(items, members, play, walk);
  }
}
