import { remember, unique } from '../collections.ts';
import type { Inventory, Node } from '../inventory/inventory.ts';
import { evaluateSelector } from '../inventory/select.ts';
import type { Shard } from '../inventory/shard.ts';
import type { Playbook } from '../playbook/playbook.ts';
import type { Shell } from '../remote/shell.ts';
import type { Prompter } from '../remote/transport.ts';
import type { Emit } from './events.ts';
import { widthOf } from './rollout/groups.ts';
import type { PlanDigest } from './plan/digest.ts';
import type { Task } from './task.ts';

/** What to do, and where. */
export interface RunRequest {
  inventory: Inventory;
  playbook: Playbook;
  /** Every task that the playbook may name. */
  tasks: Task[];
  /** Only these of the playbook's tasks. */
  only?: string[];
  /** The flags that chose the playbook, its steps and its variables, for a plan file. */
  choice?: { playbook?: string; tags?: string[]; skipTags?: string[]; vars?: Record<string, unknown>; only?: string[] };
  /** The nodes that may change. */
  hosts: Node[];
  /** Other runners may be at work on the other shards. `hosts` lies within this one. */
  shard?: Shard;
  /** Take over configurations that someone else wrote, and nodes of another cluster. */
  adopt?: boolean;
  /** Restart even the last healthy member of a group, and go on where something would be lost. */
  force?: boolean;
  /** Leave restarts pending. Hitless reloads still happen. */
  noRestart?: boolean;
  /** A number or a share; it replaces the width of the groups whose own is a share. */
  batch?: string;
  /** In place of the tasks: the state before this run, or before the last one. */
  rollback?: { run: string | undefined };
  /** A plan is sealed with the salt. With `seals`, nothing is applied unless the plan is still that one. */
  review?: { salt: string; seals?: Record<string, PlanDigest> };
  /** The run sets a switch, which a rollback keeps. */
  isSwitch?: boolean;
  /** Peers whose facts decide whether the change is safe. They are locked too, so that those stay true. */
  lockedPeers?: Node[];
  skipSecrets?: boolean;
  maxFailures?: number;
  concurrency?: number;
  /** For nodes whose inventory gives none. */
  sudoPassword?: string;
  /** For the nodes' record of the run. */
  command?: string;
  emit?: Emit;
  prompter?: Prompter;
  /** In place of SSH, and of this machine's clock. */
  openShell?: (node: Node) => Promise<Shell>;
  clock?: () => Date;
  /** Lets the changesets in flight finish, and starts no other. */
  signal?: AbortSignal;
}

/** A task that the inventory manages. */
export interface ActiveTask {
  task: Task;
  settings: unknown;
  /** The selected nodes on which it is evaluated. Empty when only its rollout groups count. */
  nodes: Set<Node>;
  /** Its place in the playbook's order. Changes of a lower rank, on any node, come first. */
  ranks: Map<Node, number>;
}

export function activeTasks({ inventory, playbook, tasks, only, hosts }: RunRequest): ActiveTask[] {
  const active = new Map<string, ActiveTask>();
  const activate = (task: Task): ActiveTask | undefined => {
    const settings = inventory.settings.get(task.name);
    if (settings === undefined) return undefined;
    return remember(active, task.name, () => ({ task, settings, nodes: new Set(), ranks: new Map() }));
  };
  const byName = new Map(tasks.map((task) => [task.name, task]));
  const withOwners = (names: string[]): string[] =>
    unique(names.flatMap((name) => [byName.get(name)?.contributesTo ?? name, name]));
  const chosen = only && withOwners(only);
  const selected = new Set(hosts);
  let rank = 0;
  let wasOrdered = false;
  for (const play of playbook.plays) {
    const members = evaluateSelector(play.hosts, inventory.allNodes).nodes.filter((node) => selected.has(node));
    for (const batch of batchesOf(members, play.serial)) {
      for (const task of withOwners(play.tasks).flatMap((name) => byName.get(name) ?? [])) {
        const isOrdered = task.keepsOrder === true || play.serial !== undefined;
        if (isOrdered || wasOrdered) rank += STAGES_PER_RANK;
        wasOrdered = isOrdered;
        const entry = activate(task);
        if (!entry || !(chosen?.includes(task.name) ?? true)) continue;
        for (const node of batch.filter((member) => !entry.nodes.has(member))) {
          entry.nodes.add(node);
          entry.ranks.set(node, rank);
        }
      }
    }
  }
  // A task's rollout groups hold for a playbook that does not name it, too.
  for (const task of tasks.filter((candidate) => candidate.rollout !== undefined)) activate(task);
  return [...active.values()].filter(({ task, nodes }) => nodes.size > 0 || task.rollout !== undefined);
}

function batchesOf(nodes: Node[], serial: (number | string)[] = [nodes.length]): Node[][] {
  const batches: Node[][] = [];
  for (let start = 0; start < nodes.length; ) {
    const size = widthOf(serial[batches.length] ?? serial.at(-1) ?? 1, nodes.length);
    batches.push(nodes.slice(start, (start += size)));
  }
  return batches.length > 0 ? batches : [[]];
}

const STAGES_PER_RANK = 2 ** 32;
