// What the folder of a transaction records, for `history` and `rollback`.
import { createHash } from 'node:crypto';
import { flag, formatVersion, integer, list, openObject, optional, type Static, text } from '../../document/fields.ts';
import type { Fingerprint } from '../../resources/file-content.ts';
import { anyText } from '../../resources/kind.ts';
import { STATE_FOLDER } from '../../resources/resource.ts';
import type { ListedGroup } from '../rollout/groups.ts';
import type { Validation } from '../task.ts';

export const RUNS_FOLDER = `${STATE_FOLDER}/runs`;

/** run.json. Its texts are masked, and it stays on a retired node. */
export const recordSchema = openObject({
  version: formatVersion(),
  run: text(),
  phase: integer(1, Number.MAX_SAFE_INTEGER),
  startedAt: text(),
  operator: anyText,
  command: optional(anyText),
  /** Such as 1/4. */
  shard: optional(text()),
  /** Maintenance or a drain: rollback keeps those. */
  isSwitch: optional(flag()),
  /** For a rollback: the run that it went back to before. */
  rollbackOf: optional(text()),
  changes: list(
    openObject({ task: anyText, resource: anyText, action: optional(anyText), irreversible: optional(flag()) }),
  ),
  /** The backup of the file at index N is `old.N`, and its new content `new.N`. */
  files: list(text()),
  /** The digest of manifest.json. The first release wrote none. */
  manifest: optional(text()),
});

export type RunRecord = Static<typeof recordSchema>;

/** manifest.json: all that a rollback of the transaction goes by. */
export interface Manifest {
  version: number;
  /** A side is left out where there was no file. `isUnknown`: what the transaction left cannot be told. */
  files: { path: string; before?: Fingerprint; after?: Fingerprint; isUnknown?: boolean }[];
  /** The digests of the node's state. */
  states?: { before: string; during: string; after: string };
  /** The resources that changed. The first release recorded no ids. */
  resources: { id?: string; owner: string; name: string }[];
  validations: (Validation & { owner: string })[];
  /** The rollout groups of the run's playbook. */
  groups: ListedGroup[];
}

export function digestOfText(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex');
}

/** An id tells people when the run began. Nothing goes by its order, since the clock may have been wrong. */
export function newRunId(startedAt: string): string {
  return startedAt.replaceAll(/[-:Z]/g, '').replaceAll(/[T.]/g, '-');
}
