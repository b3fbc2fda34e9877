import type { Inventory, Node } from '../inventory/inventory.ts';
import type { Secret } from '../inventory/secrets.ts';
import type { Shard } from '../inventory/shard.ts';
import type { Shell } from '../remote/shell.ts';
import type { Prompter } from '../remote/transport.ts';
import type { Emit } from './events.ts';
import type { PlanDigest } from './model.ts';
import type { Task } from './task.ts';

/** Where and how a run works, whatever it does there. */
export interface RunSettings {
  inventory: Inventory;
  /** All that are known. Their secrets are masked, and so are `secretVars`, whether or not the run uses them. */
  tasks: Task[];
  secretVars?: Secret[];
  /** The run is limited to these tasks. */
  only?: string[];
  /** The nodes that may change. */
  hosts: Node[];
  /** Other runners may be at work on the other shards. `hosts` lies within this one. */
  shard?: Shard;
  /** Take over configurations that someone else wrote, and nodes of another cluster. */
  adopt?: boolean;
  /** Restart even the last healthy member of a group, and go on where something would be lost. */
  force?: boolean;
  /** Disturb nodes outside the windows of their rollout groups. */
  ignoreWindow?: boolean;
  /** Asks whether to go on after a group's first wave. Without it, the rollout stops there. */
  confirm?: (question: string) => Promise<boolean>;
  /** Leave restarts pending. Hitless reloads still happen. */
  noRestart?: boolean;
  /** A number or a share; it replaces the width of the groups whose own is a share. */
  batch?: string;
  /** A plan gets digests with this salt. With `seals`, nothing is applied unless its digests are still those. */
  review?: { salt: string; seals?: Record<string, PlanDigest> };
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
  /** In place of SSH, and of this machine's clock. */
  openShell?: (node: Node) => Promise<Shell>;
  clock?: () => Date;
  /** Lets the nodes in flight finish their phase, and starts no other. */
  signal?: AbortSignal;
}
