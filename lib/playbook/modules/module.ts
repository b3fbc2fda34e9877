import type { RolloutGroup } from '../../engine/rollout/groups.ts';
import type { Inventory, Node } from '../../inventory/inventory.ts';
import type { Difference, Hook, Resource } from '../../resources/resource.ts';
import type { SystemFacts } from '../template/facts.ts';
import type { Scope } from '../template/scope.ts';
import type { Params, Values } from './params.ts';

/** What a step can do. Like a task, a module only describes resources. */
export interface Module<P extends Params = Params> {
  name: string;
  /** Ansible's modules that mean the same. */
  aliases?: string[];
  params: P;
  /** The key that `MODULE: VALUE` sets. */
  shorthand?: keyof NoInfer<P> & string;
  build(values: Values<P>, context: ModuleContext): Built;
  /** Other nodes that the step needs a connection to. The values are as typed, templates and all. */
  peers?(typed: Record<string, unknown>, site: Site): Node[];
  rollout?(site: Site): RolloutGroup;
}

export function defineModule<P extends Params>(module: Module<P>): Module {
  return module as unknown as Module;
}

export interface Site {
  inventory: Inventory;
  /** Takes a node out of the balancers' traffic for a while. `peers` are the nodes on which those hooks run. */
  drain: {
    hooks(node: Node, inventory: Inventory, drainSeconds: number, leaseSeconds: number): Hook[];
    peers(inventory: Inventory): Node[];
  };
}

/** What a module may go by, for one step, or one iteration of its loop, on one node. */
export interface ModuleContext extends Site {
  node: Node;
  /** Undefined while the playbook is checked without asking the nodes. */
  facts: SystemFacts | undefined;
  scope: Scope;
  /** The playbook's name and folder. */
  playbook: { name: string; folder: string };
  /** The step's `name`, rendered. */
  name: string | undefined;
  /** The step says so, or has read a secret. */
  isSensitive: () => boolean;
  /** What it writes differs with the value of a secret. */
  writesSecret?: boolean;
  placeOf: (key?: string) => string;
  /** Throws an error that names the key's place in the playbook. */
  refuse: (key: string | undefined, message: string, remedy?: string) => never;
  /** A file beside the playbook, or in this subfolder. Each is read once a run. */
  source: <T>(key: string, typed: string, subfolder: string, read: (file: string) => T) => T;
}

export interface Built {
  resources: StepResource[];
  placement: Placement;
  /** The file that `validate` checks. */
  validates?: string;
  /** The unit that it leaves running or stopped. `reversing` is the step after one that does the opposite. */
  unit?: { name: string; running: boolean; reversing?: { resource: Resource; isBlind: boolean } };
}

export interface StepResource extends Resource {
  /** A script decides whether it runs, so any earlier change may alter that. `creates` only looks for a path. */
  guard?: 'script' | 'creates';
}

export interface StepDifference extends Difference {
  /** Only a change that may affect this very resource lifts `unmet`. */
  isFirm?: boolean;
}

/**
 * A transaction changes attributes, then files, then installs packages, then runs scripts. Steps share a segment, and
 * so are undone together, as long as that order is the playbook's and none needs a look at what another has done.
 */
export const SLOT = { attributes: 0, files: 1, installs: 2, scripts: 3 };

export interface Placement {
  slot: number;
  /** It must see the effect of all earlier steps. */
  opens?: boolean;
  /** Later steps must see its effect, unless they close with the same word or are blind. */
  closes?: string;
  /** What it does depends on nothing that an earlier step changes. */
  isBlind?: boolean;
  /** Nothing can follow it in the same phase. */
  isLast?: boolean;
}
