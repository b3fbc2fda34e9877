import type { Schema, Static } from '../document/fields.ts';
import type { Node, Topology } from '../inventory/inventory.ts';
import type { ReadContext, SectionReader } from '../inventory/load.ts';
import type { Secret } from '../inventory/secrets.ts';
import type { Probe } from '../remote/probe.ts';
import type { Resource } from '../resources/resource.ts';
import type { RolloutGroup } from './rollout/groups.ts';

/** Something that a task needs to know about a node. All of a node's facts are read in one exchange. */
export interface Fact<T = unknown> {
  /** Unique; the key in a `--facts` file. */
  name: string;
  /** Checks a value that comes from a `--facts` file. */
  schema: Schema;
  probe: Probe<T>;
  /** What `render` goes by, since it asks no node. */
  assume(node: Node): T;
}

export function defineFact<S extends Schema>(fact: Fact<Static<S>> & { schema: S }): Fact<Static<S>> {
  return fact;
}

/** A fact for a task that `render` never evaluates, so that it needs neither a schema nor an assumption. */
export function liveFact<T>(name: string, probe: Probe<T>): Fact<T> {
  const assume = (): never => {
    throw new Error(`the fact ${name} can only be read from a node`);
  };
  return { name, schema: {}, probe, assume };
}

export interface ClusterContext<Settings> extends Topology {
  settings: Settings;
  /** Undefined when that node could not be read. */
  factOf: <T>(node: Node, fact: Fact<T>) => T | undefined;
  /** Whether this run may change the node. For refusals only: it must never change what is rendered. */
  isSelected: (node: Node) => boolean;
}

export interface NodeContext<Settings> extends ClusterContext<Settings> {
  node: Node;
  fact: <T>(fact: Fact<T>) => T;
  secret: (secret: Secret) => string;
  /** For a user's task: the node's variables, as typed. */
  vars: Record<string, unknown>;
}

/** A check of staged files by the real program. It runs on all nodes before any of them changes. */
export interface Validation {
  /** Completes "... failed". */
  name: string;
  /** `staged PATH` prints where the coming version of a file is; `removed PATH` tells whether it is about to go. */
  script: string;
  remedy: string;
  /** It runs in a phase that changes one of these files. Default: any file of the task. */
  paths?: string[];
  /** On one node only. */
  once?: boolean;
}

/** One result of `provision check`. Equal findings of several nodes are shown once. */
export interface Finding {
  /** What was tried. */
  check: string;
  status: 'ok' | 'failed' | 'skipped';
  message: string;
  remedy?: string;
}

export interface Description {
  resources: Resource[];
  validations?: Validation[];
  warnings?: string[];
  /** State that the run keeps, and the operator should know of. */
  notes?: string[];
  /** Remarks that bear only on a run in which this task changes the node. */
  onChange?: { warnings?: string[]; notes?: string[] };
}

/** A task's say in a rollback. */
export interface Restoration {
  /** By path: what comes back in place of the earlier content. */
  contents?: Record<string, string>;
  /** Paths that stay as they are today. */
  kept?: string[];
  /** Steps around the resources that come back. */
  before?: Resource[];
  after?: Resource[];
  notes?: string[];
}

/** Tasks describe; only the engine acts. All of these functions but `read` and `refresh` are pure. */
export interface Task<Settings = unknown> extends SectionReader {
  summary: string;
  /** It waits for what the playbook lists before it, and what follows waits for it. Every user's task does. */
  keepsOrder?: boolean;
  /** The task that installs what this one describes. Selecting this one selects that too. */
  contributesTo?: string;
  /** @deprecated That playbook owns the task's resources, so nothing removes them. Write steps instead. */
  playbook?: string;
  read(context: ReadContext): Settings | undefined;
  /** Built-in tasks only: updates the settings from outside, before a plan or an apply on these nodes connects. */
  refresh?(settings: Settings, nodes: Node[]): Promise<void>;
  secrets?(settings: Settings): Secret[];
  facts?(node: Node, settings: Settings, topology: Topology): Fact[];
  /** The nodes whose facts matter to this one. They are read even outside `--hosts`. */
  peers?(node: Node, settings: Settings, topology: Topology): Node[];
  /** Other nodes whose configuration names this one. A run reads `fact` from them, to say when they need a run too. */
  dependents?: {
    of(node: Node, settings: Settings): Node[];
    fact(settings: Settings): Fact;
    warnings(context: NodeContext<Settings>): string[];
  };
  /** What the task owns on the node and leaves out here is removed. Throws a NodeError to refuse the node. */
  describe(context: NodeContext<Settings>): Description;
  /** In place of `describe` on a retired node, where all that the task owns is removed. It may throw to refuse that. */
  retire?(context: NodeContext<Settings>): void;
  /** `files` holds, by path, the earlier content of the task's files that a rollback would bring back. */
  restore?(context: NodeContext<Settings>, files: Map<string, string>): Restoration;
  /** Read-only trials of the real paths, for `provision check`. */
  checks?(context: NodeContext<Settings>): Probe<Finding[]>[];
  /** These groups hold for every run, whichever tasks it selects. */
  rollout?(context: ClusterContext<Settings>): RolloutGroup[];
}

type Schemas = Record<string, Schema>;
type Statics<S extends Schemas> = { [K in keyof S]: Static<S[K]> };

export interface TaskDefinition<Settings, Sections extends Schemas, NodeKeys extends Schemas>
  extends Omit<Task<Settings>, 'read' | 'keepsOrder' | 'playbook'> {
  sections?: Sections;
  nodeKeys?: NodeKeys;
  /** Without it, the task is always managed. */
  read?(context: ReadContext<Statics<Sections>, Statics<NodeKeys>>): Settings | undefined;
}

export function defineTask<Settings, Sections extends Schemas = Schemas, NodeKeys extends Schemas = Schemas>(
  definition: TaskDefinition<Settings, Sections, NodeKeys>,
): Task<Settings> {
  return { read: () => ({}), ...definition } as Task<Settings>;
}
