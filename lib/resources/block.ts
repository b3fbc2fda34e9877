import { flag, openObject } from '../document/fields.ts';
import { NodeError } from '../errors.ts';
import { mapProbe } from '../remote/probe.ts';
import { missingFile, readFile, rootFile } from './file-content.ts';
import {
  comparing,
  type FileResource,
  type ModeOptions,
  type ModeRecord,
  modeRecord,
  showEdit,
  withMode,
  withOriginalMode,
} from './file-part.ts';
import { absolutePath, anyText, type ResourceKind, sensitivity } from './kind.ts';
import type { Sensitivity } from './masking.ts';
import { type Difference, type FileContent, type Relations, relationsOf } from './resource.ts';

export interface BlockOptions extends ModeOptions, Relations {
  path: string;
  /** Names the block in its two comment lines. */
  marker: string;
  content: string;
  /** A new block goes to the end of this INI section, not of the file. */
  section?: string;
  sensitive?: Sensitivity;
  /** A missing file is an error. */
  needsFile?: boolean;
}

export type BlockRecord = ModeRecord & {
  path: string;
  marker: string;
  section?: string;
  sensitive: Sensitivity;
  fileExisted: boolean;
};

/** Lines between two comments in a file that belongs to someone else. All other bytes stay as they are. */
export function block(options: BlockOptions): FileResource {
  const { path, marker, sensitive = false } = options;
  const mode = options.mode ?? (sensitive === true ? 0o600 : 0o644);
  // Latin-1 carries any bytes through a string unharmed.
  const write = (current: FileContent | undefined): FileContent => ({
    ...(current ?? rootFile('', mode)),
    content: Buffer.from(
      withBlock(current?.content.toString('latin1') ?? '', {
        ...options,
        content: Buffer.from(options.content).toString('latin1'),
      }),
      'latin1',
    ),
  });
  return {
    kind: 'block',
    id: `block:${path}:${marker}`,
    name: path,
    isSecret: sensitive === true,
    rendered: { path, content: write(undefined).content, mode },
    ...relationsOf(options),
    ...comparing(path, (found, stored) => {
      if (!found && options.needsFile) return missingFile(path);
      const record = stored as BlockRecord | undefined;
      // A rollback gives the backup's mode, which must come back too where this block has changed the mode.
      const enforced = options.enforcesMode || record?.mode !== undefined ? options.mode : undefined;
      const edit = withMode(write, enforced);
      const wanted = edit(found);
      if (found && wanted?.content.equals(found.content) && wanted.mode === found.mode) return undefined;
      const fileExisted = record?.fileExisted ?? found !== undefined;
      return {
        action: found ? 'update' : 'create',
        ...showEdit(found, wanted, sensitive),
        operations: [{ type: 'edit', path, observed: found, edit }],
        memo: {
          path,
          marker,
          section: options.section,
          sensitive,
          fileExisted,
          ...modeRecord(enforced, found, record),
        } satisfies BlockRecord,
      };
    }),
  };
}

/** No block with this marker. */
export function absentBlock(options: Omit<BlockOptions, 'content'>): FileResource {
  const { path, marker, sensitive = false } = options;
  const id = `block:${path}:${marker}`;
  return {
    kind: 'block',
    id,
    name: path,
    ...relationsOf(options),
    ...comparing(path, (found, record) => {
      if (!found || !findBlock(String(found.content), options)) return undefined;
      // The mode stays, since the file may hold other secrets by now.
      const whole = { path, marker, sensitive, fileExisted: true, ...(record as object), originalMode: undefined };
      return { ...removalFrom(found, whole), forgets: [id] };
    }),
  };
}

export const blockKind: ResourceKind<BlockRecord> = {
  name: 'block',
  schema: openObject({ path: absolutePath, marker: anyText, sensitive: sensitivity, fileExisted: flag() }),
  remove: (record) => mapProbe(readFile(record.path), (found) => removalFrom(found, record)),
  revive({ path, marker, sensitive, section }, { backupOf, relations }) {
    const backup = backupOf(path);
    const content = backup && blockIn(String(backup.content), { path, marker });
    if (content === undefined) return undefined;
    return block({ path, marker, sensitive, section, content, mode: backup?.mode, ...relations });
  },
};

function removalFrom(found: FileContent | undefined, record: BlockRecord): Difference {
  const { path, marker, sensitive, fileExisted } = record;
  const cut = (current: FileContent | undefined): FileContent | undefined => {
    const rest = withoutBlock(current?.content.toString('latin1') ?? '', { path, marker });
    return current && (rest !== '' || fileExisted) ? { ...current, content: Buffer.from(rest, 'latin1') } : undefined;
  };
  const edit = withOriginalMode(cut, record);
  return {
    action: edit(found) ? 'update' : 'remove',
    ...showEdit(found, edit(found), sensitive),
    operations: [{ type: 'edit', path, observed: found, edit }],
  };
}

type Marked = Pick<BlockOptions, 'path' | 'marker'>;

export function withBlock(text: string, options: Marked & Pick<BlockOptions, 'content' | 'section'>): string {
  const [begin, end] = markerLines(options.marker);
  const lines = `${begin}\n${options.content.replace(/(?<=[^\n])$/, '\n')}${end}\n`;
  const span = findBlock(text, options);
  if (span) return text.slice(0, span.start) + lines + text.slice(span.end);

  const heading = options.section === undefined ? '' : `[${options.section}]`;
  const section = heading ? findLine(text, heading) : undefined;
  const nextSection = section ? text.slice(section.end).search(/^\[/m) : -1;
  const position = section && nextSection !== -1 ? section.end + nextSection : text.length;
  const head = text.slice(0, position).replace(/(?<=[^\n])$/, '\n');
  return `${head}${heading && !section ? `${heading}\n` : ''}${lines}${text.slice(position)}`;
}

export function withoutBlock(text: string, options: Marked): string {
  const span = findBlock(text, options);
  return span ? text.slice(0, span.start) + text.slice(span.end) : text;
}

/** The lines between the two comments. */
export function blockIn(text: string, options: Marked): string | undefined {
  const span = findBlock(text, options);
  return (
    span &&
    text
      .slice(span.start, span.end)
      .split(/(?<=\n)/)
      .slice(1, -1)
      .join('')
  );
}

function findBlock(text: string, { path, marker }: Marked): { start: number; end: number } | undefined {
  const [beginLine, endLine] = markerLines(marker);
  const begin = findLine(text, beginLine);
  const end = findLine(text, endLine);
  if (!begin && !end) return undefined;
  // Guessing where a damaged block ends could delete someone's lines.
  if (!begin || !end || end.start < begin.start || findLine(text.slice(begin.end), beginLine)) {
    throw new NodeError(`the lines "${beginLine}" and "${endLine}" in ${path} do not form one pair`, {
      remedy: 'Delete what is left of that block by hand; it will be written again.',
    });
  }
  return { start: begin.start, end: end.end };
}

function findLine(text: string, wanted: string): { start: number; end: number } | undefined {
  let start = 0;
  for (const line of text.split(/(?<=\n)/)) {
    if (line.trim() === wanted) return { start, end: start + line.length };
    start += line.length;
  }
  return undefined;
}

function markerLines(marker: string): [string, string] {
  return [`# BEGIN provision ${marker}`, `# END provision ${marker}`];
}
