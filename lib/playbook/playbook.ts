import { readPlaybook } from './read/playbook.ts';
import type { PlaybookGroup } from './read/schema.ts';
import { SITE_PLAYBOOK } from './read/shipped.ts';

export type { PlaybookGroup };
export { SITE_PLAYBOOK };

export interface Play {
  name: string;
  hosts: string;
  tasks: string[];
  /** The sizes of the batches in which its nodes go through the whole play. The last one repeats. */
  serial?: (number | string)[];
}

/** What the engine runs. A playbook's steps have become tasks by then. */
export interface Playbook {
  rollout: PlaybookGroup[];
  plays: Play[];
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
