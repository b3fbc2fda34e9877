import type { Inventory, Node } from '../inventory/inventory.ts';
import { evaluateSelector } from '../inventory/select.ts';
import type { Playbook } from '../playbook/playbook.ts';
import type { Prompter } from '../remote/transport.ts';
import type { Emit } from './events.ts';
import type { Seal } from './seal.ts';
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
  /** Restart even the last healthy member of a group. */
  force?: boolean;
  /** Leave restarts pending. Hitless reloads still happen. */
  noRestart?: boolean;
  /** A number or a share; it replaces the width of the groups whose own is a share. */
  batch?: string;
  /** In place of the tasks: the state before this run, or before the last one. */
  rollback?: { run: string | undefined };
  /** A plan is sealed with the salt. With `seals`, nothing is applied unless the plan is still that one. */
  review?: { salt: string; seals?: Record<string, Seal> };
  /** The run sets a switch, which a rollback keeps. */
  isSwitch?: boolean;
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
