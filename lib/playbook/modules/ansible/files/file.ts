import { posix } from 'node:path';
import { choice, flag } from '../../../../document/fields.ts';
import { allProbes } from '../../../../remote/probe.ts';
import { editedFile } from '../../../../resources/edit.ts';
import { attributes, directory } from '../../../../resources/path.ts';
import type { Resource } from '../../../../resources/resource.ts';
import { effectsOf } from '../../files.ts';
import { fileModule } from '../../own/file.ts';
import { type Built, defineModule, failure, type ModuleContext, question, SLOT, type Work } from '../../module.ts';
import { nodePath, normalPath, oneLine, required, type Values } from '../../params.ts';
import { ATTRIBUTES, isRelative, withAttributes } from '../attributes.ts';
import {
  inItsFolder,
  lacking,
  lacksFolder,
  mayChange,
  newFolders,
  ownerOfNew,
  willBeFolder,
  willBeThere,
} from './coming.ts';
import { LABELS, withLabels } from './labels.ts';
import { hardLink, linkOwner, symbolicLink } from './links.ts';
import { describePath, type Found, lookAt, stateOf } from './look-at.ts';
import { onNode } from './node-source.ts';
import { attributesBelow } from './recurse.ts';
import { TIMES, timesOf, timesResources } from './times.ts';

const params = {
  path: required(nodePath, 'dest', 'name'),
  state: choice(['file', 'directory', 'link', 'hard', 'touch', 'absent']),
  src: oneLine,
  ...ATTRIBUTES,
  ...LABELS,
  recurse: flag(),
  force: flag(),
  follow: flag(),
  ...TIMES,
};

const NEEDS_LINK = "src option requires state to be 'link' or 'hard'";

interface Situation {
  values: Values<typeof params>;
  found: Found;
  source: Found;
  follows: boolean;
  coming: Resource[];
  context: ModuleContext;
}

export const file = defineModule({
  name: 'file',
  summary: 'Makes a folder, a link or an empty file, sets the attributes of a path, or removes it.',
  differences: [
    'It refuses to remove a folder that the system needs, such as /etc, since an empty variable can lead there.',
    'It refuses to remove a socket, a pipe or a device, and a rollback does not bring back a folder that was not empty.',
    '`recurse` does not follow links, since whoever can write to the folder chooses where they lead. It needs `find`.',
  ],
  params,
  target: 'path',
  build(given, context) {
    // The target of a symbolic link may be relative to the link.
    const isPlaced = given.src?.startsWith('~') || given.state === 'hard';
    const values = given.src && isPlaced ? { ...given, src: onNode(given.src, context) } : given;
    const { state, src } = values;
    const path = normalPath(values.path);
    if (values.recurse && (state ?? 'directory') !== 'directory')
      return failure("recurse option requires state to be 'directory'", { path });

    if (state === 'absent') {
      if (src) return failure(NEEDS_LINK, { path });
      const removal = fileModule.build({ path: { path, isFolder: false }, state } as never, context) as Built;
      return { ...removal, validates: undefined, result: () => ({ path, state }) };
    }
    return asked(path, values, context);
  },
});

function asked(path: string, values: Situation['values'], context: ModuleContext): Work {
  const { state, src, mode, follow: follows = true } = values;
  const source = src ? posix.resolve(posix.dirname(path), src) : path;
  return question(allProbes([lookAt(path), lookAt(source)]), {
    about: [path, source],
    isGuess: !isRelative(mode),
    next: ([found, other], coming) =>
      state === 'hard' && src && found.followed?.type === 'directory'
        ? asked(posix.join(path, posix.basename(src)), values, context)
        : described({ values, found, source: other, follows, coming, context }),
  });
}

function described(situation: Situation): Work {
  const { values, found, coming, context } = situation;
  const { path } = found;
  const isFolder = values.recurse || willBeFolder(path, coming);
  const state = values.state ?? (found.own ? stateOf(found.own) : isFolder ? 'directory' : 'file');
  if (values.src && state !== 'link' && state !== 'hard') return failure(NEEDS_LINK, { path });
  const isMade = state !== 'directory' && state !== 'file';
  const outcome =
    isMade && lacksFolder(found, coming)
      ? `${posix.dirname(path)} does not exist: No such file or directory`
      : STATES[state as keyof typeof STATES](situation);
  if (typeof outcome === 'string') return failure(outcome, { path, state: stateOf(found.own) });
  // A new file has the present time by itself.
  const times = timesOf(values, state === 'touch' && found.own ? 'now' : 'preserve', context);
  const resources = [
    ...(isMade ? inItsFolder(outcome, found, coming) : outcome),
    ...timesResources(path, times, values.recurse),
  ];
  const hasScript = resources.some(({ kind }) => kind === 'tree');
  const named = state === 'directory' && situation.follows ? found.end : path;
  const built: Built = {
    resources,
    placement: { slot: hasScript ? SLOT.scripts : state === 'file' ? SLOT.attributes : SLOT.files },
    mayShare: state === 'touch' && !found.own,
    result: () =>
      isMade ? { dest: path, ...(state !== 'touch' && { src: values.src ?? found.target }) } : { path: named },
    afterwards: describePath(named),
  };
  return withLabels(built, path, values);
}

/** Each gives resources, or Ansible's message for why not. */
const STATES = {
  file(situation: Situation): Resource[] | string {
    const { found, follows, coming } = situation;
    const state = stateOf(follows ? found.followed : found.own);
    if (state === 'file' || state === 'hard' || mayChange(found.path, coming)) return attributesOf(found, situation);
    return `file (${follows ? found.end : found.path}) is ${state}, cannot continue`;
  },

  directory({ values, found, follows, coming, context }: Situation): Resource[] | string {
    const [path, present] = follows ? [found.end, found.followed] : [found.path, found.own];
    if (present && present.type !== 'directory' && !mayChange(found.path, coming))
      return `${path} already exists as a ${stateOf(present)}`;
    const usual = present || willBeFolder(path, coming) ? undefined : ownerOfNew(context.user);
    const { owner = usual, group = usual } = values;
    return [
      ...newFolders(found.missingFolders, values, context.user, coming),
      directory({ path, mode: values.mode?.(present?.mode ?? 0o755, true), owner, group }),
      ...(values.recurse ? attributesBelow(path, values) : []),
    ];
  },

  touch(situation: Situation): Resource[] {
    const { values, found, context } = situation;
    const { path } = found;
    if (found.own) return attributesOf(found, situation);
    const edit: Parameters<typeof editedFile>[0]['edit'] = (present) =>
      withAttributes(present, present?.content ?? Buffer.alloc(0), values, context.user);
    return [editedFile({ path, editor: context.playbook.name, edit, notify: effectsOf(path) })];
  },

  link(situation: Situation): Resource[] | string {
    const { values, found, source, follows, coming } = situation;
    const { src, force = false } = values;
    if (!src) return found.target ? attributesOf(found, situation) : 'src is required for creating new symlinks';
    const isThere = source.followed !== undefined || willBeThere(source.path, coming);
    const missing = `src file does not exist, use 'force=yes' if you really want to create the link: ${source.path}`;
    if (!isThere && !force && !mayChange(source.path, coming)) return missing;
    const made = symbolicLink(found, src, force);
    if (typeof made === 'string') return made;
    if (!isThere && !force) return lacking(made, missing, 'Check `src`.');
    return [...made, ...(follows ? (isThere ? attributesOf(source, situation) : []) : linkOwner(found.path, values))];
  },

  hard(situation: Situation): Resource[] | string {
    const { values, found, source, follows, coming } = situation;
    if (!values.src)
      return stateOf(found.own) === 'hard'
        ? attributesOf(found, situation)
        : 'src is required for creating new hardlinks';
    if (!source.followed && !mayChange(source.path, coming)) return 'src does not exist';
    const made = hardLink(found, source, values.force === true, follows);
    return typeof made === 'string' ? made : [...attributesOf(source, situation), ...made];
  },
};

function attributesOf(found: Found, { values, follows, coming }: Situation): Resource[] {
  const { mode, owner, group } = values;
  if (found.own?.type === 'link' && !follows) return linkOwner(found.path, values);
  // Even with nothing to set, a path that may yet come has to be there.
  if (found.own && (!found.followed || !(mode || owner || group))) return [];
  const isFolder = found.followed ? found.followed.type === 'directory' : willBeFolder(found.path, coming);
  return [attributes({ path: found.end, mode: mode?.(found.followed?.mode ?? 0o644, isFolder), owner, group })];
}
