// A playbook as the runner walks it.
import type { ListedGroup } from '../engine/rollout/groups.ts';
import type { Node } from '../inventory/inventory.ts';
import type { Secret } from '../inventory/secrets.ts';
import type { Site } from './modules/module.ts';
import { readPlaybook, type SourcePlay } from './read/playbook.ts';
import type { Step } from './read/step.ts';
import type { Variables } from './read/variables.ts';

export { SITE_PLAYBOOK } from './read/shipped.ts';

export interface Playbook {
  rollout: ListedGroup[];
  plays: Play[];
}

export interface Play {
  name: string;
  hosts: string;
  /** The names of tasks, and the steps between them. */
  tasks: (string | StepGroup)[];
  /** The sizes of the batches in which its nodes go through the whole play. The last one repeats. */
  serial?: (number | string)[];
}

/** What all steps of a run share. */
export interface StepEnvironment extends Site {
  secrets: Map<string, Secret>;
  variablesIn: (node: Node, play: SourcePlay, step: Step) => Variables;
  /** The files that steps have read, by what they were read for. */
  sources: Map<string, unknown>;
}

/** Steps that follow one another in a play. */
export interface StepGroup extends StepEnvironment {
  /** Part of its commands' ids, which saved plans vouch for. */
  name: string;
  play: SourcePlay;
  steps: Step[];
  handlers: Map<string, Step | undefined>;
  /** The precheck finds these: the secrets that its templates may read, and the packages that it removes. */
  secretsUsed: Set<Secret>;
  removedPackages: Set<string>;
}

/** The tasks that a playbook names. Its steps are left out. */
export function loadPlaybook(file: string, taskNames: string[]): Playbook {
  const { rollout, plays, finish } = readPlaybook(file, taskNames);
  finish();
  return {
    rollout,
    plays: plays.map(({ name, hosts, entries }) => ({ name, hosts, tasks: entries.flatMap(({ task }) => task ?? []) })),
  };
}
