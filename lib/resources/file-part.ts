// What lines and blocks share: each is a part of a file that belongs to someone else.
import { attributeChanges } from './file-content.ts';
import { type Sensitivity, showContents } from './masking.ts';
import type { Difference, FileContent, FileEdit, Resource } from './resource.ts';

export type Edit = FileEdit['edit'];

export interface FilePart extends Resource {
  /** Whether the file, if it were so, would need no change. */
  holdsIn(file: FileContent | undefined): boolean;
}

export interface ModeOptions {
  /** For a file that does not exist yet. Default 0o644, or 0o600 when sensitive. */
  mode?: number;
  /** A file that exists gets `mode` too. */
  enforcesMode?: boolean;
}

/** The mode that a part has given its file, and the one that the file had before. */
export type ModeMemo = { mode?: number; originalMode?: number };

/** An edit that changes nothing gives back the very same file. */
export function withMode(edit: Edit, mode: number | undefined): Edit {
  return (current) => {
    const edited = edit(current);
    return !edited || mode === undefined || edited.mode === mode ? edited : { ...edited, mode };
  };
}

/** A mode that someone else has set since then stays. */
export function withOriginalMode(edit: Edit, { mode, originalMode }: ModeMemo): Edit {
  return (current) => withMode(edit, current?.mode === mode ? originalMode : undefined)(current);
}

export function modeMemo(mode: number | undefined, found: FileContent | undefined, stored: ModeMemo = {}): ModeMemo {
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
