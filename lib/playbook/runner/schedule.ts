// Unrolls the plays: which tasks and steps each node takes, and in what order.
import { remember, unique } from '../../collections.ts';
import type { ActiveTask } from '../../engine/cluster/context.ts';
import { widthOf } from '../../engine/rollout/groups.ts';
import type { Task } from '../../engine/task.ts';
import type { Node } from '../../inventory/inventory.ts';
import { evaluateSelector } from '../../inventory/select.ts';
import type { StepGroup } from '../playbook.ts';
import { isController } from './controller.ts';
import type { RunRequest } from './request.ts';

/** By selected node, the place in the playbook's order. What has a lower one, on any node, comes first. */
type Places = Map<Node, number>;

export interface Schedule {
  /** One without nodes is here for its rollout groups. */
  tasks: (ActiveTask & { nodes: Places })[];
  steps: { group: StepGroup; nodes: Places }[];
}

export function scheduleOf({ inventory, playbook, tasks, only, hosts }: RunRequest): Schedule {
  const active = new Map<Task, Schedule['tasks'][number]>();
  const steps = new Map<StepGroup, Places>();
  const activate = (task: Task): Places | undefined => {
    const settings = inventory.settings.get(task.name);
    return settings === undefined
      ? undefined
      : remember(active, task, () => ({ task, settings, nodes: new Map() })).nodes;
  };
  const byName = new Map(tasks.map((task) => [task.name, task]));
  const withOwner = (name: string): Task[] =>
    [byName.get(name)?.contributesTo ?? [], name].flat().flatMap((one) => byName.get(one) ?? []);
  const chosen = only?.flatMap(withOwner);
  const selected = new Set(hosts);
  let place = 0;
  let wasOrdered = false;
  for (const play of playbook.plays) {
    const named = play.members ?? evaluateSelector(play.hosts, inventory.allNodes).nodes;
    const members = named.filter((node) => selected.has(node) || isController(node));
    const entries = unique(
      play.tasks.flatMap<Task | StepGroup>((entry) => (typeof entry === 'string' ? withOwner(entry) : entry)),
    );
    for (const batch of batchesOf(members, play.serial)) {
      for (const entry of entries) {
        const isTask = 'describe' in entry;
        // Built-in tasks share a place, and go by their tags alone.
        const isOrdered = !isTask || entry.keepsOrder === true || play.serial !== undefined;
        if (isOrdered || wasOrdered) place += 1;
        wasOrdered = isOrdered;
        const places = isTask ? activate(entry) : remember(steps, entry, () => new Map());
        if (!places || (isTask && chosen && !chosen.includes(entry))) continue;
        for (const node of batch) remember(places, node, () => place);
      }
    }
  }
  // A task's rollout groups hold for a playbook that does not name it, too.
  for (const task of tasks) if (task.rollout) activate(task);
  return {
    tasks: [...active.values()].filter(({ task, nodes }) => nodes.size > 0 || task.rollout !== undefined),
    steps: [...steps].filter(([, nodes]) => nodes.size > 0).map(([group, nodes]) => ({ group, nodes })),
  };
}

function batchesOf(nodes: Node[], serial: (number | string)[] = [nodes.length]): Node[][] {
  const batches: Node[][] = [];
  for (let start = 0; start < nodes.length; ) {
    const size = widthOf(serial[batches.length] ?? serial.at(-1) ?? 1, nodes.length);
    batches.push(nodes.slice(start, (start += size)));
  }
  return batches.length > 0 ? batches : [[]];
}
