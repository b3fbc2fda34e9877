import type { NodeError } from '../errors.ts';
import type { Probe } from '../remote/probe.ts';

export type Json = string | number | boolean | null | undefined | Json[] | { [key: string]: Json };

/** What must happen after a resource changed. Plain data, because the node remembers it for removal and recovery. */
export interface Action {
  /** With `subject` it is the action's identity: equal actions are merged. */
  verb: string;
  subject: string;
  /** Does the work and exits 0 only when it has taken effect. It also runs after a rollback, so it must be repeatable. */
  script: string;
  /** The action is dropped unless this unit is running. */
  unit?: string;
  /** Touches something that is serving, so the node waits for its wave. Other actions prepare, and run first. */
  disruptive?: boolean;
  /** Disruptive only if it goes wrong, as a reload is: it is allowed even on the last healthy node of a group. */
  hitless?: boolean;
  /** The change itself sets it off, so it can be neither merged with a later one nor left pending. */
  inevitable?: boolean;
  /** It waits for the last change of the transaction that asks for it, not just for the first. */
  followsLastCause?: boolean;
  /** In place of `script`, `unit` is stopped before the files change and started after. */
  stopsFirst?: boolean;
}

export function actionName({ verb, subject }: Action): string {
  return `${verb} ${subject}`;
}

/** How a resource relates to others. A tag is any word that two resources agree on. */
export interface Relations {
  /** Tags whose pending changes must be live first, which puts this resource in a later phase. */
  needs?: string[];
  provides?: string[];
  /** Tags that its removal provides. On a retired node it goes first, while all else waits for the last phase. */
  releases?: string[];
  notify?: Action[];
}

/** Something that a task wants on a node. The functions beside this file make them. */
export interface Resource extends Relations {
  kind: string;
  /** Unique on a node. */
  id: string;
  /** What the operator calls it: a path, a unit, a package. */
  name: string;
  /** Several tasks may want it, and none owns it. */
  shared?: boolean;
  /** Stands for all that it wants. Two shared claims are merged only when this is equal. */
  desiredKey?: string;
  /** @deprecated Use `desiredKey`. */
  wish?: string;
  /** @deprecated It waits for the task's resources of lower stages. Use `needs` and `provides`, or steps. */
  stage?: number;
  /** @deprecated With `stage`: it is compared again after any earlier change. Use a `command` step with `unless`. */
  volatile?: boolean;
  /** Its change will be `disruptive` and not `hitless`. That counts even while the change is unknown. */
  interrupts?: boolean;
  /** It puts a secret into a file, so no diff of that file is shown. */
  isSecret?: boolean;
  /** What it would do, for the digest of a plan that cannot know its operations yet. It is never stored. */
  intent?: string;
  /** No rollback takes a change of it back. */
  irreversible?: boolean;
  /** It sets a switch in a file that this other task owns, so ownership stays as it is. */
  ownedBy?: string;
  /** Each plan generates its content anew, so a plan file does not vouch for that. */
  isGenerated?: boolean;
  /** What it would write, for `render` and for finding placeholders. */
  rendered?: { path: string; content: Buffer; mode: number; bulk?: Bulk };
  /** Observes the node and compares. `record` is the `memo` of its last change. */
  look(record: Json): Probe<Difference | undefined>;
}

/** How a node differs from a resource, and how to close the gap. */
export interface Difference {
  action: string;
  summary?: string;
  /** Both sides, with secrets already hidden. */
  diff?: { before: string; after: string };
  operations: Operation[];
  /** The resource's record. The node keeps it, so that the resource can be removed without its task. */
  memo?: Json;
  /** Someone else wrote what would be replaced. `--adopt` allows it. */
  foreign?: NodeError;
  /** Going on may lose something. `--force` allows it. */
  objection?: NodeError;
  /** The paths that its steps change, following links. Those of edits need no listing. */
  paths?: string[];
  /** Nobody can tell beforehand what else it changes. */
  opaque?: boolean;
  /** As for an action: the node waits for its wave, and the guards of its groups apply unless it is `hitless`. */
  disruptive?: boolean;
  hitless?: boolean;
  /** They run before and after the transaction that makes it. */
  around?: Hook[];
  /** The unit that it leaves stopped. */
  stops?: string;
  /** The unit that it stops or restarts, however briefly. */
  takesDown?: string;
  /** The packages that it upgrades, downgrades or removes. */
  replaces?: string[];
  /** The unit that it starts or stops. */
  unit?: { name: string; running: boolean };
  irreversible?: boolean;
  /** The node lacks something that it needs. That is an error, unless an earlier step is about to change the node. */
  unmet?: NodeError;
  /** @deprecated There is nothing to do, unless an earlier step changes the node. Use an `assert` step. */
  onlyAfterChanges?: boolean;
  /** Once it is committed, the node deletes all its backups. */
  deletesBackups?: boolean;
  /** The ids of records that the node drops with this change. */
  forgets?: string[];
  /** Whether it would undo what the node remembers of another resource. */
  overrules?: (other: { kind: string; name: string; memo: Json }) => boolean;
}

/** A change that takes no work. */
export function kept(summary: string): Difference {
  return { action: 'keep', summary, operations: [] };
}

/** For a step that cannot be worked out while the node lacks something. */
export function unknownUntil(unmet: NodeError): Difference {
  return { action: 'unknown', summary: KNOWN_AFTER_APPLY, operations: [], unmet };
}

export const KNOWN_AFTER_APPLY = 'known after apply';

/** Content too large for memory. It is compared by its digest, and copied from where it lies. */
export interface Bulk {
  on: 'controller' | 'node';
  path: string;
  size: number;
  /** SHA-256, in hex. */
  digest: string;
}

export interface FileContent {
  content: Buffer;
  mode: number;
  owner: string;
  group: string;
  /** Of a file that was read from a node. */
  ids?: { owner: string; group: string };
  /** Where on the node it was read. A new file takes its ACL and extended attributes from there. */
  origin?: string;
  /** With it, `content` is empty. */
  bulk?: Bulk;
}

export type Operation = FileEdit | Install | Step | Reboot;

/** Edits of one path are applied one on top of the other. Undefined stands for "no file". */
export interface FileEdit {
  type: 'edit';
  path: string;
  observed: FileContent | undefined;
  edit(current: FileContent | undefined): FileContent | undefined;
}

/** All of a phase's installs become one call of the package manager. */
export interface Install {
  type: 'install';
  name: string;
  unit: string | undefined;
}

export interface Step {
  type: 'step';
  label: string;
  script: string;
  undo?: string;
  /** Runs before the files change, as stopping a service must. */
  early?: boolean;
  /** It runs again once the old files are back, since it goes by them. */
  repeatsOnUndo?: boolean;
  timeoutSeconds?: number;
  /** What the operator can do when it fails. */
  remedy?: string;
}

/** The controller does it, since no transaction outlives it. It follows all else in the node's phase. */
export interface Reboot {
  type: 'reboot';
  timeoutSeconds: number;
  /** Each `before` in order; each `after` in reverse once the node is back, or when a `before` has failed. */
  around: Hook[];
}

/** The label of the playbook's own `after` among a reboot's hooks. Only that one is left for a later run to finish. */
export const AFTER_HOOK = 'the after hook';

/** Work for one node's sake that may run elsewhere. */
export interface Hook {
  /** Names of nodes, or the machine that runs provision. */
  on: string[] | 'controller';
  /** On the first of those nodes that can be reached, not on all. */
  once?: boolean;
  /** A plan shows `text`, which is what the operator wrote, or else the label. */
  before?: { label: string; script: string; text?: string };
  after?: { label: string; script: string; text?: string };
  /** Softens what follows, for some seconds. It runs first, on nodes of its own, and its failure stops nothing. */
  prelude?: { on: string[]; script: string };
  timeoutSeconds: number;
  remedy?: string;
  /** It comes after the playbook's own hook, once nothing can call the reboot off. */
  isLast?: boolean;
}

export const STATE_FOLDER = '/var/lib/provision';

/** Whether provision keeps the file for itself, as it does an original. */
export function isInternal(path: string): boolean {
  return path.startsWith(`${STATE_FOLDER}/`);
}

/** Both names of the field, since programs read the released one. */
export function withDesiredKey(desiredKey: string | undefined): Pick<Resource, 'desiredKey' | 'wish'> {
  return { desiredKey, wish: desiredKey };
}

export function relationsOf({ needs, provides, releases, notify }: Relations): Relations {
  return { needs, provides, releases, notify };
}
