import type { Inventory, Node } from '../inventory/inventory.ts';
import { evaluateSelector } from '../inventory/select.ts';
import type { Playbook } from '../playbook/playbook.ts';
import type { Prompter } from '../remote/transport.ts';
import type { Emit } from './events.ts';
import type { Task } from './task.ts';

/** What to do, and where. */
export interface RunRequest {
  inventory: Inventory;
  playbook: Playbook;
  /** Every task that the playbook may name. */
  tasks: Task[];
  /** Only these of the playbook's tasks. */
  only?: string[];
  /** The nodes that may change. */
  hosts: Node[];
  /** Take over configurations that someone else wrote, and nodes of another cluster. */
  adopt?: boolean;
  skipSecrets?: boolean;
  maxFailures?: number;
  concurrency?: number;
  /** For nodes whose inventory gives none. */
  sudoPassword?: string;
  /** For the nodes' record of the run. */
  command?: string;
  emit?: Emit;
  prompter?: Prompter;
  /** Lets the turns in flight finish, and starts no other. */
  signal?: AbortSignal;
}

/** A task that the inventory manages. */
export interface ActiveTask {
  task: Task;
  settings: unknown;
  /** The selected nodes on which it is evaluated. Empty when only its rollout groups count. */
  nodes: Set<Node>;
}

export function activeTasks({ inventory, playbook, tasks, only, hosts }: RunRequest): ActiveTask[] {
  const active = new Map<string, ActiveTask>();
  const selected = new Set(hosts);
  for (const play of playbook.plays) {
    const nodes = evaluateSelector(play.hosts, inventory.allNodes).nodes.filter((node) => selected.has(node));
    for (const task of play.tasks.flatMap((name) => tasks.filter((candidate) => candidate.name === name))) {
      const settings = inventory.settings.get(task.name);
      if (settings === undefined) continue;
      const isEvaluated = only?.includes(task.name) ?? true;
      const earlier = active.get(task.name)?.nodes ?? [];
      active.set(task.name, { task, settings, nodes: new Set([...earlier, ...(isEvaluated ? nodes : [])]) });
    }
  }
  return [...active.values()].filter(({ task, nodes }) => nodes.size > 0 || task.rollout !== undefined);
}
