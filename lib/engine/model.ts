// The data that flows through the engine: what is desired, what was observed, and what will be done.
import type { NodeError } from '../errors.ts';
import type { Node } from '../inventory/inventory.ts';
import type { Action, Difference, Resource } from '../resources/resource.ts';
import type { ListedGroup, OwnedHook, RolloutGroup } from './rollout/groups.ts';
import type { NodeState } from './state/state.ts';
import type { Description, Validation } from './task.ts';

/** A place in the order of a run, compared number by number. What is left out counts as 0. */
export type Position = readonly number[];

/** Resources without an order among them but that of their tags. Segments at a lower position, on any node, come first. */
export interface Segment {
  position: Position;
  claims: Claim[];
}

export interface Claim {
  owner: string;
  /** What reports call its owner, where that says more: the role, for one. */
  heading?: string;
  resource: Resource;
  /** An earlier claim changes the same thing, so this one is compared again when its phase comes. */
  isRepeat?: boolean;
  /** Claims with the same value reach a node in one wave and are undone together, whatever their segments. */
  together?: object;
  /** What a rollback of this change must do, although the change itself does not. */
  onRollback?: Action[];
  /** Its change leaves these pending, for a later claim that `resolves` them. A rollback of the change runs them. */
  awaits?: Action[];
  /** Its change does their work, or finds that there is none. */
  resolves?: Action[];
  /** Its author counts it as no change, so only a plan lists it. */
  isQuiet?: boolean;
}

/** All that a run wants of one node. The playbook runner makes it, or a rollback. */
export interface DesiredState {
  segments: Segment[];
  /** All who take part. Their pending actions are due. */
  owners: string[];
  /** The owners whose resources are removed when they no longer claim them, and where in the order that happens. */
  pruning: Map<string, Position>;
  /** With `onlyFor`, a validation runs only for a change of those resources. */
  validations: (Validation & { owner: string; onlyFor?: Resource[] })[];
  warnings: string[];
  notes: string[];
  /** By owner: remarks that are made only if that owner changes the node. */
  onChange?: Map<string, Description['onChange']>;
  /** Amends the comparison before it is planned, with what only the maker of these segments knows. */
  review?: (comparison: Comparison) => void;
  /** Whether a resource must be compared again once this change is made. */
  dependsOn?: (planned: PlannedResource, change: Change) => boolean;
  /** In a rollback: the run that it goes back to before, and the rollout groups that those runs obeyed. */
  rollback?: { run: string; groups: ListedGroup[] };
}

/** One resource on one node: claimed, or to be removed because its owner no longer claims it. */
export interface PlannedResource extends Omit<Claim, 'resource'> {
  id: string;
  name: string;
  /** Undefined for a removal. */
  resource: Resource | undefined;
  position: Position;
  needs: string[];
  provides: string[];
  /** On a retired node: it waits until all other nodes have let go. */
  goesLast: boolean;
  /** The node's record of it is someone else's, and stays so unless this run changes it. */
  isBorrowed?: boolean;
  notify: Action[];
  look: (state: NodeState) => ReturnType<Resource['look']>;
}

export interface Comparison {
  /** In the order in which they take effect. */
  resources: PlannedResource[];
  differences: Map<PlannedResource, Difference>;
  /** These look right now, but may not once the earlier changes are made. */
  unknown: Set<PlannedResource>;
}

export interface Observation extends Comparison, Pick<DesiredState, 'owners'> {
  /** Of the units that an action would touch. */
  running: Set<string>;
  state: NodeState;
}

export interface Change {
  planned: PlannedResource;
  /** Undefined while it is unknown. */
  difference: Difference | undefined;
}

export interface PendingAction {
  owner: string;
  action: Action;
  /** An earlier run left it undone. */
  wasPending?: boolean;
}

/** What one transaction does on one node: completely, or not at all. */
export interface Changeset {
  /** Orders a node's changesets. */
  index: number;
  /** Equal to `index`, unless it goes together with an earlier one. */
  phase: number;
  changes: Change[];
  actions: PendingAction[];
  /** Caused here, but merged into a later changeset, or left pending by `--no-restart`. */
  postponed: PendingAction[];
  disruptive: boolean;
}

export interface NodePlan {
  node: Node;
  desired: DesiredState;
  observation: Observation;
  /** Not compared, because their secrets were skipped. */
  unchecked: PlannedResource[];
  changesets: Changeset[];
}

export interface Phase {
  /** A node has one, unless several go together. */
  changesets: Map<Node, Changeset[]>;
  /** Nodes on which nothing running is disturbed. They change first, all at once. */
  quiet: Node[];
  waves: Node[][];
}

export interface Plan {
  nodes: Map<Node, NodePlan>;
  phases: Phase[];
  groups: RolloutGroup[];
  /** Those of the groups that playbooks list, for the nodes' record of the run. */
  listedGroups: ListedGroup[];
  /** The `after` hooks that earlier runs have left, and that this one finishes. */
  pendingHooks?: Map<Node, OwnedHook[]>;
  /** The text of the steps that an apply runs outside any changeset. */
  unlisted?: string[];
  /** One of those counts as a change of the machine that runs provision. */
  changesController?: boolean;
  /** A later part of the run follows, and may do what is pending. */
  hasSequel?: boolean;
  /** Why no node could be planned. */
  refusal?: NodeError;
}

/** Stands for one node's plan in a plan file: for what was found there, and for what would be done. */
export interface PlanDigest {
  found: string;
  wanted: string;
}
