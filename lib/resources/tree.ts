import { createHash } from 'node:crypto';
import { integer, openObject, text } from '../document/fields.ts';
import { known, mapProbe, type Probe, probe } from '../remote/probe.ts';
import { commandLine, shellScript } from '../remote/quote.ts';
import { absolutePath, type ResourceKind } from './kind.ts';
import { type Difference, kept, type Relations, type Resource, relationsOf } from './resource.ts';

export interface TreeOptions extends Relations {
  path: string;
  /** What it does there, in the imperative: "unpack tool.tar into". */
  verb: string;
  /** It calls the functions of shell/keep-paths.sh for all that it is about to change. */
  script: string;
  timeoutSeconds?: number;
  remedy?: string;
  /** Undefined when there is nothing to do. A difference without `unmet` gets the script as its operation. */
  compare: Probe<Omit<Difference, 'operations'> | undefined>;
}

/** `count` numbers its changes, each of which has left its backups with its run. */
type TreeRecord = { path: string; key: string; count: number };

/** A change at or below a path that a script makes, such as an archive that is unpacked. */
export function tree(options: TreeOptions): Resource {
  const { path, verb, script, timeoutSeconds, remedy } = options;
  const id = `tree:${verb}:${path}`;
  const key = createHash('sha256').update(id).digest('hex').slice(0, 16);
  return {
    kind: 'tree',
    id,
    name: path,
    intent: script,
    ...relationsOf(options),
    look: (record) =>
      mapProbe(options.compare, (found) => {
        if (!found || found.unmet) return found && { ...found, operations: [] };
        const memo: TreeRecord = { path, key, count: ((record as TreeRecord | undefined)?.count ?? 0) + 1 };
        const folders = foldersOf(memo, memo.count - 1);
        const whole = `${shellScript('lib/resources/shell/keep-paths.sh', ...folders)}\n${script}`;
        const step = { label: `${verb} ${path}`, script: whole, undo: putBack(folders), timeoutSeconds, remedy };
        return { paths: [path], ...found, operations: [{ type: 'step', ...step }], memo };
      }),
  };
}

export const treeKind: ResourceKind<TreeRecord> = {
  name: 'tree',
  schema: openObject({ path: absolutePath, key: text({ pattern: '^[0-9a-f]+$' }), count: integer(1, 2 ** 31) }),
  remove: (record) => known(takeBack(record, 0)),
  revive(record, { today, relations }) {
    if (today?.count === record.count) return undefined;
    const difference =
      today && today.count > record.count ? takeBack(today, record.count) : kept('the next apply makes it again');
    return {
      kind: 'tree',
      id: '',
      name: record.path,
      ...relations,
      look: () => known({ ...difference, memo: record }),
    };
  },
  isAltered: (record) =>
    probe(shellScript('lib/resources/shell/written-since.sh', ...foldersOf(record, record.count - 1)), Boolean),
};

/** Has a rollback's difference leave these paths alone. */
export function sparing(difference: Difference, paths: string[]): Difference {
  const setting = commandLine('export', `spared=\n${paths.join('\n')}\n`);
  const operations = difference.operations.map((one) =>
    one.type === 'step' ? { ...one, script: `${setting}\n${one.script}` } : one,
  );
  return { ...difference, operations };
}

// No node keeps the backups of more runs.
const MOST_FOLDERS = 200;

function takeBack(record: TreeRecord, count: number): Difference {
  const script = putBack(foldersOf(record, count));
  // It has no undo: the backups stay, so a rollback that fails later can be repeated.
  return {
    action: 'restore',
    summary: 'as it was before',
    operations: [{ type: 'step', label: `restore ${record.path}`, script, timeoutSeconds: 1800 }],
  };
}

function putBack(folders: string[]): string {
  return shellScript('lib/resources/shell/put-back.sh', ...folders);
}

/** Of the changes after the one with this number, the newest first. */
function foldersOf({ key, count }: TreeRecord, after: number): string[] {
  return Array.from({ length: Math.min(count - after, MOST_FOLDERS) }, (_, index) => `kept.${key}.${count - index}`);
}
