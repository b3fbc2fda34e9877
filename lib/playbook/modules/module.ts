import type { NodeContext, Resource } from '../../task-api.ts';
import type { Params, Values } from './params.ts';
import type { Scope } from '../template/scope.ts';
import type { Placement } from '../runner/segments.ts';

/** What a kind of step may go by, for one step, or one round of its loop, on one node. */
export interface StepContext {
  task: NodeContext<unknown>;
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
  resources: Resource[];
  placement: Placement;
  /** The file that `validate` checks. */
  validates?: string;
}

export interface Module<P extends Params = Params> {
  name: string;
  /** Ansible's modules that mean the same. */
  aliases?: string[];
  params: P;
  /** The key that `KIND: VALUE` sets. */
  shorthand?: keyof NoInfer<P> & string;
  build(values: Values<P>, context: StepContext): Built;
}

export function defineModule<P extends Params>(kind: Module<P>): Module {
  return kind as unknown as Module;
}
