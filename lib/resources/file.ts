import { createHash } from 'node:crypto';
import { NodeError } from '../errors.ts';
import { allProbes, mapProbe, type Probe, probe } from '../remote/probe.ts';
import { shellScript } from '../remote/quote.ts';
import { attributeChanges, readFile } from './file-content.ts';
import { type Sensitivity, showContents } from './masking.ts';
import {
  type Difference,
  type FileContent,
  type FileEdit,
  type Relations,
  type Resource,
  relationsOf,
  STATE_FOLDER,
} from './resource.ts';

export interface FileOptions extends Relations {
  path: string;
  content: string | Buffer;
  /** Default 0o644. */
  mode?: number;
  owner?: string;
  group?: string;
  sensitive?: Sensitivity;
  /** Shown in place of content that tells people nothing, such as base64 or the near copy of another file. */
  summary?: string;
  /** Replacing what someone else wrote here needs `--adopt`. The default that this package ships is exempt. */
  configOf?: string;
  ownedBy?: string;
}

export type FileMemo = {
  path: string;
  sensitive: Sensitivity;
  summary?: string;
  /** There was a file before, and a copy of it is kept. */
  hadOriginal: boolean;
};

export function file(options: FileOptions): Resource {
  const { path, mode = 0o644, owner = 'root', group = 'root', configOf } = options;
  const wanted: FileContent = { content: Buffer.from(options.content), mode, owner, group };
  return {
    kind: 'file',
    id: `file:${path}`,
    name: path,
    ownedBy: options.ownedBy,
    rendered: { path, content: wanted.content, mode },
    ...relationsOf(options),
    look(memo) {
      const isPackageDefault: Probe<boolean> =
        configOf && !memo
          ? probe(
              shellScript('lib/resources/shell/is-package-default.sh', path, configOf),
              (output) => output.trim() === 'yes',
            )
          : { scripts: [], parse: () => true };
      return mapProbe(allProbes([readFile(path), isPackageDefault]), ([found, replaceable]) =>
        compare(options, wanted, found, memo as FileMemo | undefined, replaceable),
      );
    },
  };
}

export function removeFile({ path, sensitive, summary, hadOriginal }: FileMemo): Probe<Difference> {
  const copy = originalPath(path);
  return mapProbe(allProbes([readFile(path), readFile(copy)]), ([found, kept]) => {
    const original = hadOriginal ? kept : undefined;
    const shown = summary ? { summary } : showContents(found?.content ?? EMPTY, original?.content ?? EMPTY, sensitive);
    return {
      action: original ? 'restore' : 'remove',
      ...(found || original ? shown : { summary: 'already gone' }),
      operations: [replace(path, found, original), ...(kept ? [replace(copy, kept, undefined)] : [])],
    };
  });
}

function compare(
  options: FileOptions,
  wanted: FileContent,
  found: FileContent | undefined,
  memo: FileMemo | undefined,
  replaceable: boolean,
): Difference | undefined {
  const { path, summary } = options;
  const attributes = found ? attributeChanges(found, wanted) : [];
  const sameContent = found?.content.equals(wanted.content);
  if (sameContent && attributes.length === 0) return undefined;

  const sensitive = strictest(options.sensitive ?? false, memo?.sensitive ?? false);
  const shown =
    summary && !sameContent ? { summary } : showContents(found?.content ?? EMPTY, wanted.content, sensitive);
  // The copy keeps the original's mode and owner; its folder is root's alone.
  const keepOriginal = found && !memo && !options.ownedBy ? [replace(originalPath(path), undefined, found)] : [];
  return {
    action: found ? 'update' : 'create',
    diff: shown.diff,
    summary: [shown.summary, ...attributes].filter(Boolean).join(', ') || undefined,
    operations: [...keepOriginal, replace(path, found, wanted)],
    memo: {
      path,
      sensitive: options.sensitive ?? false,
      summary,
      hadOriginal: memo?.hadOriginal ?? found !== undefined,
    } satisfies FileMemo,
    foreign:
      found?.content.length && !sameContent && !replaceable
        ? new NodeError(`${path} was written by someone else`, {
            remedy:
              'Review the diff with `provision plan`, then pass --adopt. The original is kept and comes back on removal.',
          })
        : undefined,
  };
}

function strictest(a: Sensitivity, b: Sensitivity): Sensitivity {
  return a === true || b === true || [...(a || []), ...(b || [])];
}

export function replace(path: string, observed: FileContent | undefined, wanted: FileContent | undefined): FileEdit {
  return { type: 'edit', path, observed, edit: () => wanted };
}

function originalPath(path: string): string {
  const digest = createHash('sha256').update(path).digest('hex').slice(0, 16);
  return `${STATE_FOLDER}/originals/${digest}-${path.slice(path.lastIndexOf('/') + 1).slice(0, 200)}`;
}

const EMPTY = Buffer.alloc(0);
