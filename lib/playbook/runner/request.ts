import type { RunSettings } from '../../engine/request.ts';
import type { Node } from '../../inventory/inventory.ts';
import type { Playbook } from '../playbook.ts';

/** What to do, and where. */
export interface RunRequest extends RunSettings {
  playbook: Playbook;
  /** The flags that chose the playbook, its steps and its variables, for a plan file. */
  choice?: {
    playbook?: string;
    ansible?: string;
    tags?: string[];
    skipTags?: string[];
    vars?: Record<string, unknown>;
    /** `--var @FILE`. `vars` win over a file, but for those that it `follows` on the command line. */
    varFiles?: { file: string; follows: string[] }[];
    only?: string[];
  };
  /** In place of the playbook's plays: the state before this run, or before the last one. */
  rollback?: { run: string | undefined };
  /** Peers whose facts decide whether the change is safe. They are locked too, so that those stay true. */
  lockedPeers?: Node[];
}
