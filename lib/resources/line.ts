import { isUtf8 } from 'node:buffer';
import { mapProbe, type Probe } from '../remote/probe.ts';
import { missingFile, readFile, rootFile } from './file-content.ts';
import {
  type Edit,
  type FilePart,
  type ModeMemo,
  type ModeOptions,
  modeMemo,
  showEdit,
  withMode,
  withOriginalMode,
} from './file-part.ts';
import { concerns, type LineWish, type Placed, placesOf, withPlaces, withWish } from './line-edits.ts';
import type { Sensitivity } from './masking.ts';
import { type Difference, type FileContent, type Relations, type Resource, relationsOf } from './resource.ts';

export interface LineOptions extends LineWish, ModeOptions, Relations {
  path: string;
  /** Without it, a missing file is an error. */
  create?: boolean;
  sensitive?: Sensitivity;
}

export type LineMemo = ModeMemo & {
  path: string;
  wish: LineWish;
  sensitive: Sensitivity;
  fileExisted: boolean;
  /** The lines that the wish is about, before its first change. */
  original: Placed[];
};

/** One line of a file that belongs to someone else, or no such line. */
export function line(options: LineOptions): FilePart {
  const { path, create, sensitive = false, regexp, insertAfter, insertBefore, absent } = options;
  const mode = options.mode ?? (sensitive === true ? 0o600 : 0o644);
  const wish: LineWish = { line: options.line, regexp, insertAfter, insertBefore, absent };
  const enforced = options.enforcesMode ? mode : undefined;
  const edit = withMode(
    lineEdit((lines) => withWish(lines, wish), mode),
    enforced,
  );
  return {
    kind: 'line',
    id: idOf(path, wish),
    name: path,
    isSecret: sensitive === true,
    rendered: absent ? undefined : { path, content: Buffer.from(`${wish.line}\n`), mode },
    ...relationsOf(options),
    holdsIn: (file) => edit(file) === file,
    look: (stored) =>
      mapProbe(readFile(path), (found) => {
        if (!found && absent) return undefined;
        if (!found && !create) return missingFile(path);
        const [before, after] = [linesOf(found), linesOf(edit(found))];
        const { original = placesOf(before, concerns(wish)), fileExisted = found !== undefined } =
          (stored as LineMemo | undefined) ?? {};
        const difference = differenceBy(edit, path, found, sensitive);
        return (
          difference && {
            ...difference,
            memo: {
              path,
              wish,
              sensitive,
              fileExisted,
              original,
              ...modeMemo(enforced, found, stored as LineMemo | undefined),
            } satisfies LineMemo,
            overrules: ({ kind, name, memo }) =>
              kind === 'line' && name === path && holds(memo as LineMemo, before) && !holds(memo as LineMemo, after),
          }
        );
      }),
  };
}

export function removeLine(memo: LineMemo): Probe<Difference> {
  const { path, wish, sensitive, fileExisted, original } = memo;
  const restore = withOriginalMode(
    lineEdit((lines) => withPlaces(lines, concerns(wish), original)),
    memo,
  );
  const edit: Edit = (current) => {
    const restored = current && restore(current);
    return fileExisted || restored?.content.length ? restored : undefined;
  };
  return mapProbe(
    readFile(path),
    (found) =>
      differenceBy(edit, path, found, sensitive) ?? { action: 'keep', summary: 'already as before', operations: [] },
  );
}

/** The lines that the wish is about, as the backup has them. */
export function reviveLine(
  memo: LineMemo,
  today: LineMemo | undefined,
  backup: FileContent,
  relations: Relations,
): Resource {
  const { path, wish, sensitive } = memo;
  const tests = [wish, today?.wish ?? wish].map(concerns);
  const isConcerned = (text: string): boolean => tests.some((test) => test(text));
  const edit = withOriginalMode(
    lineEdit((lines) => withPlaces(lines, isConcerned, placesOf(linesOf(backup), isConcerned)), backup.mode),
    { mode: today?.mode, originalMode: backup.mode },
  );
  return {
    kind: 'line',
    id: idOf(path, wish),
    name: path,
    ...relations,
    look: () =>
      mapProbe(readFile(path), (found) => {
        const difference = differenceBy(edit, path, found, today?.sensitive || sensitive);
        return difference && { ...difference, memo };
      }),
  };
}

function differenceBy(
  edit: Edit,
  path: string,
  found: FileContent | undefined,
  sensitive: Sensitivity,
): Difference | undefined {
  const wanted = edit(found);
  if (wanted === found) return undefined;
  return {
    action: found ? (wanted ? 'update' : 'remove') : 'create',
    ...showEdit(found, wanted, sensitive),
    operations: [{ type: 'edit', path, observed: found, edit }],
  };
}

/** An edit that changes no line gives back the very same file. Each line that stays keeps its bytes. */
function lineEdit(change: (lines: string[]) => string[], mode = 0o644): Edit {
  return (current) => {
    const lines = linesOf(current);
    const changed = change(lines);
    if (changed.join('\n') === lines.join('\n') && changed.length === lines.length) return current;
    const raw = rawLinesOf(current);
    const usual = raw[0]?.endsWith('\r\n') ? '\r\n' : '\n';
    const kept = new Map(raw.map((bytes) => [textOf(bytes), bytes.endsWith('\n') ? bytes : `${bytes}${usual}`]));
    const content = changed.map((text) => kept.get(text) ?? Buffer.from(`${text}${usual}`).toString('latin1'));
    return { ...(current ?? rootFile('', mode)), content: Buffer.from(content.join(''), 'latin1') };
  };
}

function holds({ wish }: LineMemo, lines: string[]): boolean {
  return wish.absent ? !lines.some(concerns(wish)) : lines.includes(wish.line ?? '');
}

function linesOf(file: FileContent | undefined): string[] {
  return rawLinesOf(file).map(textOf);
}

// Latin-1 carries any bytes through a string unharmed.
function rawLinesOf(file: FileContent | undefined): string[] {
  return file?.content.length ? file.content.toString('latin1').split(/(?<=\n)/) : [];
}

function textOf(rawLine: string): string {
  const bytes = Buffer.from(rawLine.replace(/\r?\n$/, ''), 'latin1');
  return bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1');
}

function idOf(path: string, { regexp, line: text }: LineWish): string {
  return `line:${path}:${regexp ?? text}`;
}
