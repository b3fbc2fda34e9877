import type { RolloutGroup } from '../../engine/rollout/groups.ts';
import type { Inventory, Node } from '../../inventory/inventory.ts';
import type { Probe } from '../../remote/probe.ts';
import type { Action, Difference, Hook, Resource } from '../../resources/resource.ts';
import type { Variables } from '../read/variables.ts';
import type { SystemFacts } from '../template/facts.ts';
import type { Scope } from '../template/scope.ts';
import type { Params, Values } from './params.ts';

/** What a step can do. Like a task, a module only describes: it says what to ask the node, and which resources follow. */
export interface Module<P extends Params = Params> {
  name: string;
  /** Ansible's modules that mean the same. */
  aliases?: string[];
  /** For the reference page: the collection that has it, if not ansible.builtin; what it does; and how it differs. */
  collection?: string;
  summary?: string;
  differences?: string[];
  params: P;
  /** The key that `MODULE: VALUE` sets. */
  shorthand?: keyof NoInfer<P> & string;
  /** Its shorthand is a command, in which only these keys count as `key=value`. */
  inlineKeys?: string[];
  /** It takes any other key too, as `set_fact` does. */
  isOpen?: boolean;
  /** The key that names the only path it changes. A step whose other values are unknown then puts only that in doubt. */
  target?: keyof NoInfer<P> & string;
  /** It never changes a node. */
  isReadOnly?: boolean;
  /** It needs no node, so `delegate_to` only says who gets its facts. */
  isOnController?: boolean;
  /** It sets variables. If it is unknown, so are those that its keys name, or else any that is not defined. */
  setsVariables?: 'keys' | 'any';
  /** The facts that it sets, so that a plan knows what it does not know. Values that are unknown are left out. */
  factsSet?(values: Partial<Values<P>>): string[];
  build(values: Values<P>, context: ModuleContext): Work;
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
  facts: () => SystemFacts | undefined;
  /** The same under Ansible's names. */
  ansibleFacts: () => Record<string, unknown>;
  scope: Scope;
  /** `become_user`. New files are that user's, and commands run as that user. */
  user: string;
  environment: Record<string, string>;
  /** The step is a handler. */
  isHandler: boolean;
  /** The step's result is registered or judged. */
  needsResult: boolean;
  /** The playbook deals with the step's failure, which is then a result and undoes nothing. */
  mayFail: boolean;
  /** What `changed_when` and `check_mode` say of it: that it only reads, that it is no change, or that its result tells. */
  promise: 'read-only' | 'unchanged' | 'judged' | undefined;
  /** Tells the step from all others of the run, and each of its attempts. */
  id: string;
  /** The keyword `timeout`. */
  timeoutSeconds: number | undefined;
  /** The step runs on the machine that runs provision, where it can only ask. */
  isLocal: boolean;
  /** Where the SSH user's shell starts, and the home of `user`. */
  homes: () => { login: string; own: string };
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
  /** A file of the role or beside the playbook, or in this subfolder of either. Each is read once a run. */
  source: <T>(key: string, typed: string, subfolder: string, read: (file: string) => T) => T;
  /** Where `source` would find the file, if it exists. */
  find: (typed: string, subfolder: string) => string | undefined;
  /** Renders the template that the key names. It may include the others of its role. */
  template: (key: string, typed: string, header?: string) => string;
}

export type Work = Built | Question | Answer;

/** What `register` keeps, beside `changed` and `failed`. */
export type Result = Record<string, unknown>;

/** The step is done, and has changed nothing on the node. */
export interface Answer {
  result: Result;
  /** They join `ansible_facts`. */
  facts?: Record<string, unknown>;
  /** `set` outranks `included`, which outranks a role's own. `play` is as low as a play's `vars`. */
  variables?: { layer: 'play' | 'included' | 'set'; values: Variables };
  /** For the operator. */
  message?: string;
  /** What the runner is to do next. */
  control?: Control;
}

export type Control =
  | { include: 'tasks'; file: string; apply?: unknown }
  | { include: 'role'; name: string; options: RoleOptions; apply?: unknown }
  | { meta: 'flush_handlers' | 'end_host' | 'end_play' | 'end_batch' | 'end_role' };

export interface RoleOptions {
  tasks_from?: string;
  vars_from?: string;
  defaults_from?: string;
  handlers_from?: string;
  allow_duplicates?: boolean;
  public?: boolean;
  rolespec_validate?: boolean;
}

/** The step has to know something of the node first. A NodeError from `probe` or `next` is the step's failure. */
export interface Question<T = unknown> {
  probe: Probe<T>;
  /**
   * The paths whose state alone decides the answer. Such a question shares its exchange with many other steps, and can
   * lead only to resources, an answer or another such question. Without `about`, any earlier change may alter the
   * answer, so it is asked by itself, once those are made.
   */
  about?: string[];
  /** While earlier changes are still to come, a plan goes on with today's answer. Otherwise the step is unknown. */
  isGuess?: boolean;
  /** It does something that counts as no change, such as "update the package lists". A plan only notes that. */
  effect?: string;
  /** With `effect` and `isGuess`: an apply does it before it makes its plan, which is then more exact. */
  isPreparation?: boolean;
  /** With `effect`: what the plan goes on with. Without it, the step's result is unknown. */
  meanwhile?(): Work;
  /** What `meanwhile` gives lists the effect as a change, so the plan needs no note. */
  isListed?: boolean;
  /** Its effect is a file on the machine that runs provision. */
  writesLocally?: boolean;
  timeoutSeconds?: number;
  /** It runs someone's command, and a plan says that it did. */
  ran?: string;
  /** What `validate` and `render`, which ask no node, go on with. */
  assume?: T;
  /** `coming` lists the resources of earlier steps whose changes are still to come. */
  next(answer: T, coming: Resource[]): Work;
}

export function question<T>(probe: Probe<T>, options: Omit<Question<T>, 'probe'>): Question {
  return { probe, ...options };
}

export function isQuestion(work: Work): work is Question {
  return 'probe' in work;
}

export function isBuilt(work: Work): work is Built {
  return 'resources' in work;
}

export function failure(msg: string, more: Result = {}): Answer {
  return { result: { ...more, failed: true, msg } };
}

/** The step has changed something if one of its resources has. */
export interface Built {
  resources: StepResource[];
  placement: Placement;
  /** The file that `validate` checks. */
  validates?: string;
  /** The unit that it leaves running or stopped. `reversing` is the step after one that does the opposite. */
  unit?: { name: string; running: boolean; reversing?: { resource: Resource; isBlind: boolean } };
  /** It may claim what its segment claims already, since a transaction takes the two in the right order. */
  mayShare?: boolean;
  /** As a handler: what to repeat when the change that called for it is taken back, or was left without it. */
  action?: Action;
  warnings?: string[];
  result?(isChanged: boolean): Result;
  /** More of the result, which is read once the change is made, and only if the step needs its result. */
  afterwards?: Probe<Result>;
  /** What the step makes true. They join `ansible_facts`. */
  facts?: Record<string, unknown>;
}

export interface StepResource extends Resource {
  /** A script decides whether it runs, so any earlier change may alter that. `creates` only looks for a path. */
  guard?: 'script' | 'creates';
  /** Its change is none of the step's, as a reload of systemd is none. */
  isQuiet?: boolean;
}

export interface StepDifference extends Difference {
  /** Only a change that may affect this very resource lifts `unmet`. */
  isFirm?: boolean;
  /** It stands for a step that a plan cannot work out. */
  isOpen?: boolean;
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

export function isFailure(work: Work): boolean {
  return !isBuilt(work) && !isQuestion(work) && work.result.failed === true;
}
