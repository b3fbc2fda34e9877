import { posix } from 'node:path';
import { NodeError } from '../errors.ts';
import { readingScript } from '../remote/file-batch.ts';
import { probe } from '../remote/probe.ts';
import { commandLine, shellScript } from '../remote/quote.ts';
import { attributeChanges, formatMode } from './file-content.ts';
import { type Difference, type Relations, type Resource, type Step, unknownUntil } from './resource.ts';
import { type Setting, settingKind, settingResource } from './setting.ts';

type PathState = {
  type: 'absent' | 'file' | 'directory' | 'link' | 'special';
  mode?: number;
  owner?: string;
  group?: string;
  uid?: string;
  gid?: string;
  target?: string;
  isFull?: boolean;
  /** The topmost folder on the way that is missing too. */
  missingFrom?: string;
  /** With `absent`: only this type may be removed. */
  only?: 'directory' | 'link';
};

export interface PathOptions extends Relations {
  path: string;
  mode?: number;
  owner?: string;
  group?: string;
}

/** A folder, with those above it. */
export function directory({ path, mode, owner, group, ...relations }: PathOptions): Resource {
  return settingResource(pathSetting, path, { type: 'directory', mode, owner, group }, relations);
}

/** The mode and owner of something that exists. */
export function attributes({ path, mode, owner, group, ...relations }: PathOptions): Resource {
  return settingResource(pathSetting, path, { mode, owner, group }, relations);
}

/** A symbolic link. */
export function link({ path, target, ...relations }: Relations & { path: string; target: string }): Resource {
  return settingResource(pathSetting, path, { type: 'link', target }, relations);
}

/** No folder or link at this path. A regular file there is left to `absentFile`. */
export function absentPath({
  path,
  only,
  ...relations
}: Relations & Pick<PathState, 'only'> & { path: string }): Resource {
  return settingResource(pathSetting, path, { type: 'absent', only }, relations);
}

const pathSetting: Setting<PathState> = {
  kind: 'path',
  idOf: (path) => `path:${path}`,
  read: (path, { type }) =>
    probe(
      readingScript('lib/resources/shell/read-path.sh', path, type === 'link' || type === 'absent' ? 'no' : 'yes'),
      parsePath,
    ),
  change(path, live, wanted, isUndoing) {
    const difference = changeOf(path, live, wanted, isUndoing);
    // A link that is made or removed is not followed.
    const isFollowed = wanted.type !== 'link' && wanted.type !== 'absent';
    return difference && { ...difference, paths: [isFollowed ? path : posix.dirname(path)] };
  },
};

export const pathKind = settingKind(pathSetting, true);

function changeOf(
  path: string,
  live: PathState,
  wanted: Partial<PathState>,
  isUndoing: boolean,
): Difference | undefined {
  if (wanted.type === 'absent') return isUndoing ? takeBack(path, live, wanted) : remove(path, live, wanted);
  if (live.type === 'absent') {
    if (wanted.type === 'directory' || wanted.type === 'link') return create(path, live, wanted);
    return isUndoing
      ? undefined
      : unknownUntil(new NodeError(`${path} does not exist`, { remedy: 'Give `content` or `src` to create it.' }));
  }
  if (wanted.type && wanted.type !== live.type) return isUndoing ? undefined : inTheWay(path, live, wanted.type);
  if (live.type !== 'link') return adjust(path, live, wanted);
  if (wanted.target === undefined || wanted.target === live.target) return undefined;
  return {
    action: 'update',
    summary: `link to ${wanted.target}, not ${live.target}`,
    operations: [early(`link ${path}`, make(path, wanted), make(path, live))],
  };
}

function create(path: string, live: PathState, wanted: Partial<PathState>): Difference {
  return {
    action: 'create',
    summary: wanted.type === 'link' ? `link to ${wanted.target}` : 'directory',
    operations: [early(`create ${path}`, make(path, wanted), drop(path, live))],
  };
}

function adjust(path: string, live: PathState, wanted: Partial<PathState>): Difference | undefined {
  const { mode = 0, owner = '', group = '', uid = '', gid = '' } = live;
  const before = { mode, owner, group, ids: { owner: uid, group: gid } };
  const changes = attributeChanges(before, { ...before, ...wanted });
  if (changes.length === 0) return undefined;
  return {
    action: 'update',
    summary: changes.join(', '),
    operations: [
      early(`set the mode and owner of ${path}`, setAttributes(path, { mode, ...wanted }), setAttributes(path, live)),
    ],
  };
}

function remove(path: string, live: PathState, { only }: Partial<PathState>): Difference | undefined {
  if (live.type === 'absent' || (live.type === 'file' && !only)) return undefined;
  if (live.type === 'special' || (only && live.type !== only)) return inTheWay(path, live, only ?? 'file');
  // Late, so that a failure earlier in the transaction still finds the content.
  const step: Step = live.isFull
    ? { type: 'step', label: `remove ${path}`, script: commandLine('rm', '-rf', '--one-file-system', '--', path) }
    : early(`remove ${path}`, commandLine('rm', '-d', '--', path), make(path, live));
  return {
    action: 'remove',
    summary: live.isFull ? 'directory, with all that is in it' : live.type,
    irreversible: live.isFull,
    opaque: live.isFull,
    operations: [step],
    overrules: ({ name }) => name.startsWith(`${path}/`),
  };
}

// It follows the removal of the files in the folder. What others have put there since is not ours to delete.
function takeBack(path: string, live: PathState, original: Partial<PathState>): Difference | undefined {
  if (live.type !== 'directory' && live.type !== 'link') return undefined;
  return {
    action: 'remove',
    summary: live.type === 'link' ? 'link' : 'directory, once it is empty',
    operations: [{ type: 'step', label: `remove ${path}`, script: drop(path, original), undo: make(path, live) }],
  };
}

function inTheWay(path: string, { type }: PathState, wanted: string): Difference {
  return unknownUntil(
    new NodeError(`${path} is a ${type === 'special' ? 'special file' : type}, not a ${wanted}`, {
      remedy: 'Check the path, or move it out of the way.',
    }),
  );
}

function make(path: string, state: Partial<PathState>): string {
  if (state.type !== 'link') return `${commandLine('mkdir', '-p', '--', path)} && ${setAttributes(path, state)}`;
  const parent = commandLine('mkdir', '-p', '--', posix.dirname(path));
  return `${parent} && ${commandLine('ln', '-sfT', '--', state.target ?? '', path)}`;
}

function drop(path: string, { missingFrom = path }: Partial<PathState>): string {
  return shellScript('lib/resources/shell/drop-path.sh', path, missingFrom);
}

// chown clears the setuid bit, so it goes first. With five digits, chmod clears a folder's setgid bit too.
function setAttributes(path: string, { mode, owner, group }: Partial<PathState>): string {
  const commands = [
    ...(owner || group ? [commandLine('chown', '--', `${owner ?? ''}${group ? `:${group}` : ''}`, path)] : []),
    ...(mode === undefined ? [] : [commandLine('chmod', `0${formatMode(mode)}`, '--', path)]),
  ];
  return commands.join(' && ') || 'true';
}

function early(label: string, script: string, undo: string): Step {
  return { type: 'step', label, script, undo, early: true };
}

function parsePath(output: string): PathState {
  const [type, first = '', owner, group, uid, gid, full] = output.split('\0') as [PathState['type'], ...string[]];
  if (type === 'absent') return { type, missingFrom: first };
  if (type === 'link') return { type, target: first };
  return {
    type,
    mode: Number.parseInt(first, 8),
    owner: owner === 'UNKNOWN' ? uid : owner,
    group: group === 'UNKNOWN' ? gid : group,
    uid,
    gid,
    isFull: full === 'full',
  };
}
