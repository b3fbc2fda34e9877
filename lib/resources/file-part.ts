// What lines and blocks share: each is a part of a file that belongs to someone else.
import { mapProbe } from '../remote/probe.ts';
import { attributeChanges, readFile, rootFile } from './file-content.ts';
import { type Sensitivity, showContents } from './masking.ts';
import type { Difference, FileContent, FileEdit, Json, Resource } from './resource.ts';

export type Edit = FileEdit['edit'];

/** A whole file, its absence, or a part of one. Its name is the path. */
export interface FileResource extends Resource {
  /** What `look` would find if the file were so. */
  compareWith(file: FileContent | undefined, record?: Json): Difference | undefined;
}

export function isFileResource(resource: Resource | undefined): resource is FileResource {
  return resource !== undefined && 'compareWith' in resource;
}

/** The two methods of a resource that needs to know only its file. */
export function comparing(
  path: string,
  compareWith: FileResource['compareWith'],
): Pick<FileResource, 'compareWith' | 'look'> {
  return { compareWith, look: (record) => mapProbe(readFile(path), (found) => compareWith(found, record)) };
}

/** The edits that a difference holds: all, or those of one path. */
export function editsOf(difference: Difference | undefined, path?: string): FileEdit[] {
  const edits = (difference?.operations ?? []).filter((operation) => operation.type === 'edit');
  return path === undefined ? edits : edits.filter((edit) => edit.path === path);
}

/** What a line or a block makes of this content. */
export function editedBy(
  part: FileResource,
  { content, mode }: { content: string | Buffer; mode: number },
): Pick<FileContent, 'content' | 'mode'> {
  const before = rootFile(content, mode);
  const after = editsOf(part.compareWith(before))[0]?.edit(before) ?? before;
  return { content: after.content, mode: after.mode };
}

export interface ModeOptions {
  /** For a file that does not exist yet. Default 0o644, or 0o600 when sensitive. */
  mode?: number;
  /** A file that exists gets `mode` too. */
  enforcesMode?: boolean;
}

/** The mode that a part has given its file, and the one that the file had before. */
export type ModeRecord = { mode?: number; originalMode?: number };

/** An edit that changes nothing gives back the very same file. */
export function withMode(edit: Edit, mode: number | undefined): Edit {
  return (current) => {
    const edited = edit(current);
    return !edited || mode === undefined || edited.mode === mode ? edited : { ...edited, mode };
  };
}

/** A mode that someone else has set since then stays. */
export function withOriginalMode(edit: Edit, { mode, originalMode }: ModeRecord): Edit {
  return (current) => withMode(edit, current?.mode === mode ? originalMode : undefined)(current);
}

export function modeRecord(
  mode: number | undefined,
  found: FileContent | undefined,
  stored: ModeRecord = {},
): ModeRecord {
  const originalMode = stored.originalMode ?? (found?.mode === mode ? undefined : found?.mode);
  return mode === undefined ? { mode: stored.mode, originalMode: stored.originalMode } : { mode, originalMode };
}

export function showEdit(
  before: FileContent | undefined,
  after: FileContent | undefined,
  sensitive: Sensitivity,
): Pick<Difference, 'diff' | 'summary'> {
  const shown = showContents(before?.content ?? Buffer.alloc(0), after?.content ?? Buffer.alloc(0), sensitive);
  const attributes = before && after ? attributeChanges(before, after) : [];
  return attributes.length === 0 ? shown : { ...shown, summary: [shown.summary ?? [], attributes].flat().join(', ') };
}
