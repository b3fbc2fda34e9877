import { isUtf8 } from 'node:buffer';
import { flag, list, openObject } from '../document/fields.ts';
import { mapProbe, type Probe } from '../remote/probe.ts';
import { missingFile, readFile, rootFile } from './file-content.ts';
import {
  comparing,
  type Edit,
  type FileResource,
  type ModeOptions,
  type ModeRecord,
  modeRecord,
  showEdit,
  withMode,
  withOriginalMode,
} from './file-part.ts';
import { absolutePath, type Past, type ResourceKind, sensitivity } from './kind.ts';
import { concerns, type LineRule, type Placed, placesOf, withPlaces, withRule } from './line-edits.ts';
import type { Sensitivity } from './masking.ts';
import { type Difference, type FileContent, kept, type Relations, type Resource, relationsOf } from './resource.ts';

export interface LineOptions extends LineRule, ModeOptions, Relations {
  path: string;
  /** Without it, a missing file is an error. */
  create?: boolean;
  sensitive?: Sensitivity;
}

export type LineRecord = ModeRecord & {
  path: string;
  /** The rule. */
  wish: LineRule;
  sensitive: Sensitivity;
  fileExisted: boolean;
  /** The lines that the rule is about, before its first change. */
  original: Placed[];
};

/** One line of a file that belongs to someone else, or no such line. */
export function line(options: LineOptions): FileResource {
  const { path, create, sensitive = false, regexp, insertAfter, insertBefore, absent } = options;
  const mode = options.mode ?? (sensitive === true ? 0o600 : 0o644);
  const rule: LineRule = { line: options.line, regexp, insertAfter, insertBefore, absent };
  const enforced = options.enforcesMode ? mode : undefined;
  const edit = withMode(
    lineEdit((lines) => withRule(lines, rule), mode),
    enforced,
  );
  return {
    kind: 'line',
    id: idOf(path, rule),
    name: path,
    isSecret: sensitive === true,
    rendered: absent ? undefined : { path, content: Buffer.from(`${rule.line}\n`), mode },
    ...relationsOf(options),
    ...comparing(path, (found, stored) => {
      if (!found && absent) return undefined;
      if (!found && !create) return missingFile(path);
      const [before, after] = [linesOf(found), linesOf(edit(found))];
      const { original = placesOf(before, concerns(rule)), fileExisted = found !== undefined } =
        (stored as LineRecord | undefined) ?? {};
      const difference = differenceBy(edit, path, found, sensitive);
      return (
        difference && {
          ...difference,
          memo: {
            path,
            wish: rule,
            sensitive,
            fileExisted,
            original,
            ...modeRecord(enforced, found, stored as LineRecord | undefined),
          } satisfies LineRecord,
          overrules: ({ kind, name, memo }) =>
            kind === 'line' && name === path && holds(memo as LineRecord, before) && !holds(memo as LineRecord, after),
        }
      );
    }),
  };
}

export const lineKind: ResourceKind<LineRecord> = {
  name: 'line',
  schema: openObject({
    path: absolutePath,
    wish: openObject({}),
    sensitive: sensitivity,
    fileExisted: flag(),
    original: list(openObject({})),
  }),
  remove: removeLine,
  revive: reviveLine,
};

function removeLine(record: LineRecord): Probe<Difference> {
  const { path, wish: rule, sensitive, fileExisted, original } = record;
  const restore = withOriginalMode(
    lineEdit((lines) => withPlaces(lines, concerns(rule), original)),
    record,
  );
  const edit: Edit = (current) => {
    const restored = current && restore(current);
    return fileExisted || restored?.content.length ? restored : undefined;
  };
  return mapProbe(readFile(path), (found) => differenceBy(edit, path, found, sensitive) ?? kept('already as before'));
}

/** The lines that the rule is about, as the backup has them. */
function reviveLine(record: LineRecord, { today, backupOf, relations }: Past<LineRecord>): Resource | undefined {
  const { path, wish: rule, sensitive } = record;
  const backup = backupOf(path);
  if (!backup) return undefined;
  const tests = [rule, today?.wish ?? rule].map(concerns);
  const isConcerned = (text: string): boolean => tests.some((test) => test(text));
  const edit = withOriginalMode(
    lineEdit((lines) => withPlaces(lines, isConcerned, placesOf(linesOf(backup), isConcerned)), backup.mode),
    { mode: today?.mode, originalMode: backup.mode },
  );
  return {
    kind: 'line',
    id: idOf(path, rule),
    name: path,
    ...relations,
    look: () =>
      mapProbe(readFile(path), (found) => {
        const difference = differenceBy(edit, path, found, today?.sensitive || sensitive);
        return difference && { ...difference, memo: record };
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

function holds({ wish: rule }: LineRecord, lines: string[]): boolean {
  return rule.absent ? !lines.some(concerns(rule)) : lines.includes(rule.line ?? '');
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

function idOf(path: string, { regexp, line: text }: LineRule): string {
  return `line:${path}:${regexp ?? text}`;
}
