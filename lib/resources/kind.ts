import { integer, openObject, type Schema, text } from '../document/fields.ts';
import type { Probe } from '../remote/probe.ts';
import type { Difference, FileContent, Relations, Resource } from './resource.ts';

/** What the engine can do with a kind of resource from the node's record alone, without the task that wanted it. */
export interface ResourceKind<R = never> {
  name: string;
  /** A record that does not fit it counts as damaged. */
  schema: Schema;
  /** Takes back a resource that nothing wants any more. */
  remove(record: R): Probe<Difference>;
  /** The resource as it once was, for a rollback. Undefined when there is nothing to bring back. */
  revive(record: R, past: Past<R>): Resource | undefined;
  /** Whether someone has changed it since. A file needs none, since a rollback compares it with its copies. */
  isAltered?(record: R): Probe<boolean>;
}

/** What a rollback knows beside the earlier record. */
export interface Past<R> {
  relations: Relations;
  /** Whether the node has this resource today, too. */
  exists: boolean;
  today?: R;
  /** The earlier version of a file, if one of the runs that are taken back changed it. */
  backupOf: (path: string) => FileContent | undefined;
  /** Whether one of those runs created the file. */
  wasMissing: (path: string) => boolean;
}

export const anyText = text({ minLength: 0 });
export const absolutePath = text({ pattern: '^/' });
export const sensitivity = { type: ['boolean', 'array'], items: anyText } as Schema;
export const fingerprint = openObject({
  digest: text({ pattern: '^[0-9a-f]{64}$' }),
  mode: integer(0, 0o7777),
  owner: text(),
  group: text(),
});
