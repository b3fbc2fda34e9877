import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { flag, openObject, optional } from '../document/fields.ts';
import { NodeError } from '../errors.ts';
import { allProbes, known, mapProbe, type Probe, probe } from '../remote/probe.ts';
import { quote, shellScript } from '../remote/quote.ts';
import {
  attributeChanges,
  type Fingerprint,
  fingerprintOf,
  haveSameContent,
  readAnyFile,
  readFile,
  verified,
} from './file-content.ts';
import type { FileResource } from './file-part.ts';
import { absolutePath, fingerprint, type ResourceKind, sensitivity } from './kind.ts';
import { type Sensitivity, showContents, strictest } from './masking.ts';
import {
  type Bulk,
  type Difference,
  type FileContent,
  type FileEdit,
  type Relations,
  relationsOf,
  STATE_FOLDER,
} from './resource.ts';

export interface FileOptions extends Relations {
  path: string;
  content: string | Buffer;
  /** In place of `content`; `localFile` makes either. */
  bulk?: Bulk;
  /** Default 0o644, or 0o600 with `keepsAttributes` and hidden content. */
  mode?: number;
  owner?: string;
  group?: string;
  /** A file that exists keeps the mode, owner and group that are not given. */
  keepsAttributes?: boolean;
  /** A file on the node whose ACL and extended attributes it takes, if it has to be created. */
  origin?: string;
  sensitive?: Sensitivity;
  /** Shown in place of content that tells people nothing, such as base64 or the near copy of another file. */
  summary?: string;
  /** Replacing what someone else wrote here needs `--adopt`. The default that this package ships is exempt. */
  configOf?: string;
  ownedBy?: string;
}

export type FileRecord = {
  path: string;
  sensitive: Sensitivity;
  summary?: string;
  /** There was a file before, and a copy of it is kept. */
  hadOriginal: boolean;
  /** Of that file. The first release recorded none. */
  original?: Fingerprint;
  /** It, or the original, may be too large to read. */
  isBulky?: boolean;
  isAbsent?: boolean;
};

export interface WholeFile extends FileResource {
  options: FileOptions;
}

export function file(options: FileOptions): WholeFile {
  const { path, bulk, configOf, keepsAttributes } = options;
  const content = Buffer.from(options.content);
  const wantedOver = (found: FileContent | undefined): FileContent => {
    const kept = keepsAttributes ? found : undefined;
    return {
      content,
      mode: options.mode ?? kept?.mode ?? (keepsAttributes && options.sensitive === true ? 0o600 : 0o644),
      owner: options.owner ?? kept?.owner ?? 'root',
      group: options.group ?? kept?.group ?? 'root',
      origin: options.origin,
      ...(bulk && { bulk }),
    };
  };
  return {
    kind: 'file',
    id: `file:${path}`,
    name: path,
    ownedBy: options.ownedBy,
    isSecret: options.sensitive === true,
    rendered: { path, content, mode: wantedOver(undefined).mode, ...(bulk && { bulk }) },
    ...relationsOf(options),
    options,
    compareWith: (found, record) => compare(options, wantedOver(found), found, record as FileRecord | undefined, true),
    look(record) {
      const isPackageDefault =
        configOf && !record
          ? probe(
              shellScript('lib/resources/shell/is-package-default.sh', path, configOf),
              (output) => output.trim() === 'yes',
            )
          : known(true);
      const read = bulk || (record as FileRecord | undefined)?.isBulky ? readAnyFile : readFile;
      return mapProbe(allProbes([read(path), isPackageDefault]), ([found, replaceable]) =>
        compare(options, wantedOver(found), found, record as FileRecord | undefined, replaceable),
      );
    },
  };
}

/** No regular file at this path. A link or a folder there is left to `absentPath`. */
export function absentFile(options: Pick<FileOptions, 'path' | 'sensitive'> & Relations): FileResource {
  const { path } = options;
  const isLink = probe(`[ ! -L ${quote(path)} ] || echo link`, (output) => output !== '');
  const compareWith: FileResource['compareWith'] = (found, stored) => {
    if (!found) return undefined;
    const record = stored as FileRecord | undefined;
    // Nobody said what is in a file that is only deleted, and it may be a key.
    const sensitive = record ? strictest(options.sensitive ?? false, record.sensitive) : true;
    return {
      action: 'remove',
      ...show(found, undefined, sensitive),
      operations: [...(record ? [] : [replace(originalPath(path), undefined, found)]), replace(path, found, undefined)],
      memo: {
        path,
        sensitive,
        hadOriginal: record?.hadOriginal ?? true,
        original: record ? record.original : fingerprintOf(found),
        isBulky: true,
        isAbsent: true,
      } satisfies FileRecord,
    };
  };
  return {
    kind: 'file',
    id: `file:${path}`,
    name: path,
    ...relationsOf(options),
    compareWith,
    look: (record) =>
      mapProbe(allProbes([readAnyFile(path), isLink]), ([found, linked]) =>
        linked ? undefined : compareWith(found, record),
      ),
  };
}

export const fileKind: ResourceKind<FileRecord> = {
  name: 'file',
  schema: openObject({
    path: absolutePath,
    sensitive: sensitivity,
    hadOriginal: flag(),
    original: optional(fingerprint),
  }),
  remove: removeFile,
  revive(record, { today, backupOf, wasMissing, relations }) {
    const { path, summary, isAbsent } = record;
    const sensitive = strictest(record.sensitive, today?.sensitive ?? false);
    const backup = backupOf(path);
    if (wasMissing(path) || (isAbsent && !backup && !isDeepStrictEqual(record, today)))
      return absentFile({ path, sensitive, ...relations });
    return backup && file({ path, sensitive, summary, ...backup, ...relations });
  },
};

function removeFile(record: FileRecord): Probe<Difference> {
  const { path, sensitive, summary, hadOriginal, isBulky } = record;
  const copy = originalPath(path);
  const read = isBulky ? readAnyFile : readFile;
  return mapProbe(allProbes([read(path), read(copy)]), ([found, kept]) => {
    const original = hadOriginal ? (record.original ? verified(kept, record.original) : kept) : undefined;
    const dropCopy = kept ? [replace(copy, kept, undefined)] : [];
    if (hadOriginal && !original) {
      const objection = new NodeError(`${copy}, the original of ${path}, is ${kept ? 'damaged' : 'missing'}`, {
        remedy: `Put it back from a backup of your own. With --force, ${path} stays as it is and is no longer managed.`,
      });
      return { action: 'keep', summary: 'its original is lost', operations: dropCopy, objection };
    }
    // Without a fingerprint, an empty copy may be a damaged one.
    const isDoubtful = original && !record.original && !original.bulk && original.content.length === 0;
    const restored = replacement(path, found, original, sensitive);
    return {
      ...restored,
      ...(summary && (found || original) && { summary, diff: undefined }),
      operations: [...restored.operations, ...dropCopy],
      objection: isDoubtful
        ? new NodeError(`${copy}, the original of ${path}, is empty`, {
            remedy: `If ${path} was empty before provision took it over, pass --force.`,
          })
        : undefined,
    };
  });
}

/** Puts an earlier version of a file back, or removes one that was not there. */
export function replacement(
  path: string,
  found: FileContent | undefined,
  earlier: FileContent | undefined,
  sensitive: Sensitivity,
): Difference {
  return {
    action: earlier ? 'restore' : 'remove',
    ...(found || earlier ? show(found, earlier, sensitive) : { summary: 'already gone' }),
    operations: [replace(path, found, earlier)],
  };
}

function compare(
  options: FileOptions,
  wanted: FileContent,
  found: FileContent | undefined,
  record: FileRecord | undefined,
  replaceable: boolean,
): Difference | undefined {
  const { path, summary } = options;
  const attributes = found ? attributeChanges(found, wanted) : [];
  const sameContent = found && haveSameContent(found, wanted);
  if (sameContent && attributes.length === 0) return undefined;

  const sensitive = strictest(options.sensitive ?? false, record?.sensitive ?? false);
  const shown = summary && !sameContent ? { summary } : show(found, wanted, sensitive);
  // The copy keeps the original's mode and owner; its folder is root's alone.
  const keepOriginal = found && !record && !options.ownedBy ? [replace(originalPath(path), undefined, found)] : [];
  return {
    action: found ? 'update' : 'create',
    diff: shown.diff,
    summary: [shown.summary, ...attributes].filter(Boolean).join(', ') || undefined,
    operations: [...keepOriginal, replace(path, found, wanted)],
    memo: {
      path,
      sensitive: options.sensitive ?? false,
      summary,
      hadOriginal: record?.hadOriginal ?? found !== undefined,
      original: record ? record.original : found && fingerprintOf(found),
      ...((wanted.bulk || record?.isBulky) && { isBulky: true }),
    } satisfies FileRecord,
    foreign:
      found?.content.length && !sameContent && !replaceable
        ? new NodeError(`${path} was written by someone else`, {
            remedy:
              'Review the diff with `provision plan`, then pass --adopt. The original is kept and comes back on removal.',
          })
        : undefined,
  };
}

function show(
  before: FileContent | undefined,
  after: FileContent | undefined,
  sensitive: Sensitivity,
): Pick<Difference, 'diff' | 'summary'> {
  if (!before?.bulk && !after?.bulk) return showContents(before?.content ?? EMPTY, after?.content ?? EMPTY, sensitive);
  if (before && after && haveSameContent(before, after)) return {};
  const sizeOf = (side: FileContent | undefined): number => side?.bulk?.size ?? side?.content.length ?? 0;
  return { summary: `too large to show, ${sizeOf(before)} to ${sizeOf(after)} bytes` };
}

function replace(path: string, observed: FileContent | undefined, wanted: FileContent | undefined): FileEdit {
  return { type: 'edit', path, observed, edit: () => wanted };
}

function originalPath(path: string): string {
  const digest = createHash('sha256').update(path).digest('hex').slice(0, 16);
  return `${STATE_FOLDER}/originals/${digest}-${path.slice(path.lastIndexOf('/') + 1).slice(0, 200)}`;
}

const EMPTY = Buffer.alloc(0);
