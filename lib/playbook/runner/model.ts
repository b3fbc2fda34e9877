import type { Claim, PlannedResource } from '../../engine/model.ts';
import type { Validation } from '../../engine/task.ts';
import type { Node } from '../../inventory/inventory.ts';
import type { Secret } from '../../inventory/secrets.ts';
import type { Built, StepResource } from '../modules/module.ts';
import type { SystemFacts } from '../template/facts.ts';

/** The node for which a step is evaluated. */
export interface Host {
  node: Node;
  /** Undefined in the precheck. */
  facts: SystemFacts | undefined;
  secret: (secret: Secret) => string;
}

/** One step, or one iteration of its loop, on one node. */
export interface EvaluatedStep extends Built, Pick<StepClaim, 'together' | 'onRollback' | 'isAssumed'> {
  /** Of the step in its group. */
  index: number;
  validations: Validation[];
  isSensitive: boolean;
  /** Of a secret that it has read, and that was not resolved. */
  placeholder?: string;
  /** Set when it writes a secret and gives no mode. */
  exposedAt?: () => string;
}

export interface StepClaim extends Claim {
  resource: StepResource;
  /** A step of a playbook, which may touch what an earlier step of that playbook has. */
  isStep?: boolean;
  /** Earlier changes may make it unknown. The resources of tasks go by their tags instead. */
  isOrdered?: boolean;
  /** Its comparison allows for what the earlier claim of its resource leaves. */
  isAssumed?: boolean;
}

/** The engine passes on the fields of a claim. */
export type PlannedStep = PlannedResource & Omit<StepClaim, 'resource'> & { resource: StepResource | undefined };
