import { remember } from '../../collections.ts';
import type { Contexts } from '../../engine/cluster/context.ts';
import type { Fact } from '../../engine/task.ts';
import { InputError, type Problem } from '../../errors.ts';
import type { Node } from '../../inventory/inventory.ts';
import type { Secret } from '../../inventory/secrets.ts';
import type { Question } from '../modules/module.ts';
import type { Step } from '../read/model.ts';
import type { Failure, Host, Member, PlayState, Queued } from './model.ts';
import { NotYet, type Unknown, type Walking } from './waiting.ts';

/** How a walk reaches the nodes. The first two may throw NotYet or Unknown. */
export interface Access {
  fact<T>(node: Node, fact: Fact<T>): T;
  secret(secret: Secret): string;
  hide(values: string[]): void;
  /** These are missing where no node is asked. */
  ask?(node: Node, question: Question): Walking<unknown>;
  /** Connects to a node that a step is delegated to. */
  reach?(node: Node): Walking;
  /** Drops what is known of the nodes: a command on one may see, or alter, any other. */
  forget?(): void;
  hasFailed?(node: Node): boolean;
  mustStop?(): boolean;
  signal?: AbortSignal;
  /** The run is an apply, although this walk may only make its plan. */
  isForApply?: boolean;
  /** Secrets are placeholders. */
  skipsSecrets?: boolean;
  /** The run goes on after a host has failed. */
  allowsFailures?: boolean;
  /** Only mistakes are looked for, and this step can show no new one. */
  isTried?(step: Step, member: Member, play: PlayState, walk: Walk): boolean;
}

/** `precheck` has no facts, and `offline` has assumed ones. */
export type Mode = 'precheck' | 'offline' | 'plan' | 'apply';

export interface Remark {
  node: Node;
  message: string;
  /** The place and index of the step that says it. */
  position?: number[];
}

/** One pass through a playbook. */
export class Walk {
  readonly mode: Mode;
  readonly access: Access;
  readonly contexts: Contexts;
  readonly noRestart: boolean;
  readonly hosts = new Map<Node, Host>();
  /** By node, what is not committed yet, in order. */
  readonly queues = new Map<Node, Queued[]>();
  /** By node, the playbooks that it has taken part in. */
  readonly owners = new Map<Node, Set<string>>();
  /** By node, the first step whose change is still to come. */
  readonly changing = new Map<Node, string>();
  /** The nodes on which a plan has passed over a command that counts as no change, and may be one. */
  readonly unsure = new Map<Node, Unknown>();
  /** The text of each step that an apply runs, and that no node's plan lists. */
  readonly unlisted = new Set<string>();
  /** By node, the place and index of the step at which the rollout has left it. */
  readonly stoppedAt = new Map<Node, number[]>();
  /** The first step that may write files on the machine that runs provision. */
  localChange?: Unknown;
  /** The plays that `meta: end_play` has ended, for their later batches. */
  readonly ended = new Set<object>();
  readonly problems: Problem[] = [];
  readonly warnings: Remark[] = [];
  readonly notes: Remark[] = [];
  /** What only a plan has to say. */
  readonly planNotes: Remark[] = [];
  /** The plan says all that there is to do, so an apply need not walk again. */
  isComplete = true;

  constructor(mode: Mode, access: Access, contexts: Contexts, noRestart = false) {
    this.mode = mode;
    this.access = access;
    this.contexts = contexts;
    this.noRestart = noRestart;
  }

  get isApplying(): boolean {
    return this.mode === 'apply';
  }

  hostOf(node: Node): Host {
    return remember(this.hosts, node, () => ({
      node,
      variables: { play: new Map(), included: new Map(), set: new Map(), facts: new Map() },
      notified: new Map(),
      rolesTaken: new Set(),
      stepsTaken: 0,
    }));
  }

  queueOf(node: Node): Queued[] {
    return remember(this.queues, node, () => []);
  }

  isActive(host: Host): boolean {
    return !host.failure && !host.hasLeft && !this.access.hasFailed?.(host.node);
  }

  /** Reads a file of the machine that runs provision. In a plan, one that is missing may be still to come. */
  readLocally<T>(read: () => T): T {
    try {
      return read();
    } catch (error) {
      throw this.localChange && !this.isApplying && !(error instanceof NotYet) ? this.localChange : error;
    }
  }

  /** Before anything is changed, bad input stops no host, so that one pass finds all of it. */
  fail(host: Host, failure: Failure, isGuarded = false): void {
    if (isGuarded) host.failure = { ...failure, isGuarded };
    else if (failure.error instanceof InputError && !this.isApplying) this.problems.push(...failure.error.problems);
    else if (this.mode !== 'precheck' && (!host.failure || host.failure.isGuarded)) host.failure = failure;
  }
}
