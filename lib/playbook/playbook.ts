// A playbook as the runner walks it.
import type { GroupCommands, ListedGroup } from '../engine/rollout/groups.ts';
import type { Problem } from '../errors.ts';
import type { Node } from '../inventory/inventory.ts';
import type { Secret } from '../inventory/secrets.ts';
import type { Site } from './modules/module.ts';
import type { AnsibleFiles } from './read/ansible/files.ts';
import type { Item, Role, Statement, Step } from './read/model.ts';
import { type AnyPlay, readPlaybook } from './read/playbook.ts';
import type { TagChoice } from './read/tags.ts';
import type { Variables } from './read/variables.ts';
import type { SystemFacts } from './template/facts.ts';

export { SITE_PLAYBOOK } from './read/shipped.ts';

export interface Playbook {
  rollout: ListedGroup[];
  /** By name, for those of the groups that have hooks or a gate. */
  commands?: Map<string, CommandsOf>;
  plays: Play[];
  /** About its roles and Ansible's files. */
  warnings?: Problem[];
  /** All in those that cannot work, even if no node gets to it. */
  unsupported?: () => Problem[];
}

/** Without `facts`, a template that needs them throws a NodeError. */
export type CommandsOf = (node: Node, facts: SystemFacts | undefined) => GroupCommands;

export interface Play {
  name: string;
  hosts: string;
  /** Where `hosts` is no selector, but one of Ansible's patterns. */
  members?: Node[];
  /** The names of tasks, and the steps between them. */
  tasks: (string | StepGroup)[];
  /** The sizes of the batches in which its nodes go through the whole play. The last one repeats. */
  serial?: (number | string)[];
}

/** What all steps of a run share. */
export interface StepEnvironment extends Site {
  secrets: Map<string, Secret>;
  /** The precheck finds these. Any other secret is resolved when a template reads it. */
  secretsUsed: Set<Secret>;
  /** From the inventory. The second adds group_vars and host_vars. */
  variablesOf: (node: Node) => Variables;
  ansibleVariablesOf: (node: Node, playbookFolder: string) => Variables;
  /** `--var` */
  overrides: Variables;
  tags: TagChoice;
  files: AnsibleFiles;
  /** The files that steps have read, by what they were read for. */
  sources: Map<string, unknown>;
}

/** Steps that follow one another in a play. */
export interface StepGroup extends StepEnvironment {
  /** Part of its commands' ids, which saved plans vouch for. */
  name: string;
  play: AnyPlay;
  /** The play's own. */
  keywords: Statement;
  /** The play's nodes, selected or not. */
  members: Node[];
  steps: Item[];
  /** Those whose defaults, variables and handlers the play has from its start. */
  roles: Role[];
  /** provision's own, by name, and those of one of Ansible's plays. */
  handlers: Map<string, Step | undefined>;
  playHandlers: Item[];
  /** Somewhere in the run, a step may depend on how another has gone. */
  passesResults: boolean;
  /** The precheck finds these. */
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
