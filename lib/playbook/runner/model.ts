import type { ActiveTask } from '../../engine/cluster/context.ts';
import type { Claim, PlannedResource } from '../../engine/model.ts';
import type { Validation } from '../../engine/task.ts';
import type { InputError, NodeError } from '../../errors.ts';
import type { Node } from '../../inventory/inventory.ts';
import type { Action } from '../../resources/resource.ts';
import type { Built, Result, StepResource, Work } from '../modules/module.ts';
import type { StepGroup } from '../playbook.ts';
import type { Role, Statement, Step } from '../read/model.ts';
import type { Variables } from '../read/variables.ts';
import type { LazyRecord } from '../template/values/lazy.ts';
import type { Unknown } from './waiting.ts';

/** What a walk knows of one node. */
export interface Host {
  node: Node;
  /** The play that it is in. */
  play?: object;
  /** What steps have set. `play` holds for one play. */
  variables: Record<'play' | 'included' | 'set' | 'facts', Variables>;
  /** By handler name, the outcomes of the steps that notify it. */
  notified: Map<string, Outcome[]>;
  rolesTaken: Set<string>;
  /** How many steps it has not skipped. */
  stepsTaken: number;
  /** It takes no further step, unless a `rescue` or an `always` is to come. */
  failure?: Failure;
  /** It has a step in the queue of another node. */
  isDelegating?: boolean;
  /** It has left the play, or this use of a role. */
  hasLeft?: object;
  /** Any variable that is not defined may yet be. */
  mayGetVariables?: Unknown;
  /** It may have left the play. */
  mayHaveLeft?: Unknown;
  /** A step that a plan has seen may fail, and a `rescue` would then run. */
  mayFail?: Unknown;
}

export interface Failure {
  error: InputError | NodeError;
  step?: Step;
  result?: Result;
  isSecret?: boolean;
  /** A `rescue` or an `always` is still to come. */
  isGuarded?: boolean;
}

/** What a step inherits from the blocks, includes and roles around it. */
export interface Frame {
  /** The outermost first. */
  around: Statement[];
  /** Those of them whose `when` each step has to meet. */
  conditions: Statement[];
  tags: string[];
  variables: Variables[];
  /** Of roles and includes: they outrank all but --var. */
  parameters: Variables[];
  /** The innermost last. */
  roles: Role[];
  roleUse?: object;
  /** A `rescue` or an `always` waits for a failure. */
  isGuarded: boolean;
  hasRescue?: boolean;
  /** Within a handler: what it takes off the node's pending actions, and the steps that it goes together with. */
  handler?: { action?: Action; together?: object; isQueued?: boolean };
  /** Whether the steps run at all is not known. */
  doubt?: Unknown;
}

/** A host at a place in the playbook. */
export interface Member {
  host: Host;
  frame: Frame;
}

/** One play, for one `serial` batch. */
export interface PlayState {
  group: StepGroup;
  place: number;
  hosts: Host[];
  top: Frame;
  /** Those whose defaults and variables hold for all steps. */
  roles: Role[];
  handlers: Handler[];
  /** By host and handler, the outcomes of the steps that have notified it since it last ran. */
  due: Map<Host, Map<Handler, Outcome[]>>;
  /** Counts the steps as they come up. It is the same for all hosts. */
  index: number;
}

export interface Handler {
  step: Step;
  frame: Frame;
}

/** How a step, or one iteration of its loop, has gone. Reading it may throw NotYet or Unknown. */
export interface Outcome {
  read(): Result | LazyRecord;
  isChanged(): boolean;
  failure?: Failure;
  isSecret?: boolean;
}

export interface QueuedTask extends ActiveTask {
  place: number;
  index: number;
  isCompared?: boolean;
}

/** One step, or one iteration of its loop, that waits to be compared with its node or to be committed. */
export interface QueuedStep extends Pick<Claim, 'heading' | 'together' | 'awaits' | 'resolves' | 'isQuiet'> {
  host: Host;
  group: StepGroup;
  place: number;
  index: number;
  label: string;
  /** What its module made of it, before any answer. */
  first: Work;
  /** What the answers have led to. */
  work: Work;
  evaluate(built: Built): EvaluatedStep;
  /** What a plan lists if it cannot tell what the step will do. */
  standIn(cause: Unknown): Built;
  /** Takes its result, as soon as that is certain. */
  settle(result: Result, error?: NodeError): void;
  needsResult: boolean;
  /** Its failure is a result, and stops nothing by itself. */
  mayFail: boolean;
  /** Its host may even go on afterwards. */
  mayRecover?: boolean;
  /** A failure that a plan finds may not come to pass. */
  mayBeSpared?: Unknown;
  /** It must keep its place among the steps of other nodes. */
  isDelegated: boolean;
  /** It is only compared, as `check_mode: true` asks. */
  isTrial: boolean;
  evaluated?: EvaluatedStep;
  /** Undefined until it is compared. */
  verdict?: 'unchanged' | 'changed' | Unknown;
  /** An earlier change may alter an answer that it has got. */
  isStale?: boolean;
  /** Its change is known, and needs nothing to have happened on another node. */
  isPlain?: boolean;
  isSettled?: boolean;
}

export type Queued = QueuedTask | QueuedStep;

export interface EvaluatedStep extends Built, Pick<StepClaim, 'together' | 'onRollback' | 'isAssumed' | 'source'> {
  /** Of the step in its play. */
  index: number;
  validations: Validation[];
  isSensitive: boolean;
  /** Of a secret that it has read, and that was not resolved. */
  placeholder?: string;
  /** Set when it writes a secret and gives no mode. */
  exposedAt?: () => string;
  /** It is not merged with other steps on its file, since someone asks whether it has changed anything. */
  standsAlone?: boolean;
  /** Its scripts run only once all nodes have taken the steps before it. */
  waitsForOthers?: boolean;
}

export interface StepClaim extends Claim {
  resource: StepResource;
  source?: QueuedStep;
  /** A step of a playbook, which may touch what an earlier step of that playbook has. */
  isStep?: boolean;
  /** Earlier changes may make it unknown. The resources of tasks go by their tags instead. */
  isOrdered?: boolean;
  /** Its comparison allows for what the earlier claim of its resource leaves. */
  isAssumed?: boolean;
}

/** The engine passes on the fields of a claim. */
export type PlannedStep = PlannedResource & Omit<StepClaim, 'resource'> & { resource: StepResource | undefined };

export function isTask(queued: Queued): queued is QueuedTask {
  return 'task' in queued;
}
