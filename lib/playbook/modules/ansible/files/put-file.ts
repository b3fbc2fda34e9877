// How a whole file gets to the node, for every module that writes one.
import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { allProbes, mapProbe, type Probe, probe } from '../../../../remote/probe.ts';
import { quote } from '../../../../remote/quote.ts';
import { file } from '../../../../resources/file.ts';
import { absentPath } from '../../../../resources/path.ts';
import type { FileContent, Resource } from '../../../../resources/resource.ts';
import { effectsOf } from '../../files.ts';
import { type Built, failure, type ModuleContext, question, type Result, SLOT, type Work } from '../../module.ts';
import { normalPath, typed } from '../../params.ts';
import { type Attributes, isRelative, type Mode, parseMode } from '../attributes.ts';
import { BACKUP_DIFFERENCE, withBackup } from './backup.ts';
import { inItsFolder, lacksFolder, newFolders, ownerOfNew, willBeFolder } from './coming.ts';
import { type Labels, withLabels } from './labels.ts';
import { describePath, type Found, lookAt, nothingAt, resultFor } from './look-at.ts';

export interface Source extends Pick<FileContent, 'content' | 'bulk'> {
  /** Its name in a `dest` that is a folder. */
  name?: string;
  /** For `mode: preserve`. */
  mode?: number;
  isSecret?: boolean;
  /** Shown in place of a diff. */
  summary?: string;
}

export interface Destination extends Omit<Attributes, 'mode'>, Labels {
  dest: string;
  mode?: Mode | 'preserve';
  directory_mode?: Mode;
  force?: boolean;
  follow?: boolean;
  backup?: boolean;
  remote_src?: boolean;
}

export const modeOrPreserve = typed('a mode such as "0644" or "u=rw,go=r", or "preserve"', (given) =>
  given === 'preserve' ? ('preserve' as const) : parseMode(given),
);

export const WRITING_DIFFERENCES = [
  BACKUP_DIFFERENCE,
  'A change of only the mode or owner also replaces the file, so that a rollback has its backup. A hard link to it keeps the old file.',
  'A missing folder fails the step, as in Ansible. A plan lets it pass while an earlier package or command may bring the folder.',
];

export function putFile(source: Source, options: Destination, context: ModuleContext, result: Result = {}): Work {
  const { dest, mode, force = true } = options;
  const given = normalPath(dest);
  const inside = posix.join(given, source.name ?? '');
  // With these, an earlier change may alter what is written, or where.
  const isGuess = force && !options.follow && (mode === 'preserve' || !isRelative(mode));
  const about = dest.endsWith('/') ? [inside] : [given, inside];
  return question(allProbes([lookAt(given), lookAt(inside)]), {
    about,
    isGuess,
    assume: [nothingAt(given), nothingAt(inside)] as [Found, Found],
    next([outer, inner], coming) {
      const isFolder = dest.endsWith('/') || outer.followed?.type === 'directory' || willBeFolder(given, coming);
      const found = isFolder ? inner : outer;
      if (isFolder && source.name === undefined) return failure('can not use content with a dir as dest');
      if (found.own && !force) return { result: { ...result, dest: found.path, ...resultFor(found) } };
      if (found.followed && found.followed.type !== 'file' && (options.follow || found.own?.type !== 'link'))
        return failure(`${found.path} is not a regular file`);
      if (!isFolder && lacksFolder(found, coming))
        return failure(
          `Destination directory ${posix.dirname(given)} does not exist`,
          source.bulk ? {} : { checksum: checksumsOf(source.content).checksum },
        );
      const attributes = { ...options, mode: options.directory_mode };
      const folders = isFolder ? newFolders(found.missingFolders, attributes, context.user, coming) : [];
      const whole = written(source, found, options, context);
      const built = isFolder ? whole : inItsFolder(whole, found, coming);
      return {
        ...built,
        resources: [...folders, ...built.resources],
        result: (isChanged) => ({
          ...result,
          ...(!isChanged && !options.remote_src && { path: found.path }),
          ...built.result?.(isChanged),
        }),
      };
    },
  });
}

export function written(source: Source, found: Found, options: Destination, context: ModuleContext): Built {
  const path = options.follow ? found.end : found.path;
  const { resources, mode } = fileResources(source, found, options, context);
  const isExposed = (source.isSecret || context.scope.hasReadSecret) && options.mode === undefined && mode & 0o004;
  const built: Built = {
    resources,
    placement: { slot: SLOT.files },
    validates: path,
    warnings: isExposed
      ? [`${path} holds a secret, and every user can read it. Give the step a mode such as "0600"`]
      : [],
    result: () => ({ dest: path, ...(!source.bulk && checksumsOf(source.content)) }),
    afterwards: source.bulk ? describeLargeFile(path) : describePath(path),
  };
  return withLabels(options.backup ? withBackup(built, path) : built, path, options);
}

export function fileResources(
  source: Source,
  found: Found,
  options: Omit<Destination, 'dest'>,
  { user, isSensitive }: ModuleContext,
): { resources: Resource[]; mode: number } {
  const replacesLink = found.own?.type === 'link' && !options.follow;
  const path = replacesLink ? found.path : found.end;
  const present = replacesLink ? undefined : found.followed;
  const usual = present?.mode ?? 0o644;
  const mode = (options.mode === 'preserve' ? source.mode : options.mode?.(usual)) ?? usual;
  const sensitive = isSensitive() || source.isSecret === true;
  const usualOwner = present ? undefined : ownerOfNew(user);
  const { owner = usualOwner, group = found.newGroup ?? usualOwner } = options;
  const notify = effectsOf(path);
  const { content, bulk, summary } = source;
  // Left to itself, `file` would close a new file that is sensitive, and the program that reads it might fail.
  const given = options.mode !== undefined || (sensitive && !present) ? mode : undefined;
  const whole = file({
    path,
    content,
    bulk,
    summary,
    mode: given,
    owner,
    group,
    keepsAttributes: true,
    sensitive,
    notify,
  });
  return { resources: [...(replacesLink ? [absentPath({ path, only: 'link', notify })] : []), whole], mode };
}

function checksumsOf(content: Buffer): Result {
  const [checksum, md5sum] = ['sha1', 'md5'].map((name) => createHash(name).update(content).digest('hex'));
  return { checksum, md5sum };
}

function describeLargeFile(path: string): Probe<Result> {
  const sums = probe(
    `{ sha1sum <${quote(path)}; md5sum <${quote(path)}; } 2>/dev/null; true`,
    (output) => output.match(/\w+/g) ?? [],
  );
  return mapProbe(allProbes([describePath(path), sums]), ([result, [checksum, md5sum]]) => ({
    ...result,
    checksum,
    md5sum,
  }));
}
