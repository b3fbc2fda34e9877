// What each state of the file module makes of what is at its path.
import { choice, flag } from '../../../../document/fields.ts';
import { editedFile } from '../../../../resources/edit.ts';
import { attributes, directory } from '../../../../resources/path.ts';
import type { Resource } from '../../../../resources/resource.ts';
import { effectsOf } from '../../files.ts';
import type { ModuleContext } from '../../module.ts';
import { nodePath, oneLine, required, type Values } from '../../params.ts';
import { ATTRIBUTES, withAttributes } from '../attributes.ts';
import { mayChange, newFolders, ownerOfNew, willBeFolder, willBeThere } from './coming.ts';
import { LABELS } from './labels.ts';
import { hardLink, linkOwner, symbolicLink } from './links.ts';
import { type Found, stateOf } from './look-at.ts';
import { attributesBelow } from './recurse.ts';
import { TIMES } from './times.ts';

export const FILE_KEYS = {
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

export interface Situation {
  values: Values<typeof FILE_KEYS>;
  found: Found;
  source: Found;
  follows: boolean;
  coming: Resource[];
  context: ModuleContext;
}

/** Each gives resources, or Ansible's message for why not. */
export const STATES = {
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
    if (lacksTarget(situation) && !mayChange(source.path, coming)) return noTarget(situation);
    const made = symbolicLink(found, src, force);
    if (typeof made === 'string') return made;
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
  if (found.own && !found.followed) return [];
  // Even with nothing to set, a path that may yet come has to be there.
  if (!(mode || owner || group) && (found.own || values.src)) return [];
  const isFolder = found.followed ? found.followed.type === 'directory' : willBeFolder(found.path, coming);
  return [attributes({ path: found.end, mode: mode?.(found.followed?.mode ?? 0o644, isFolder), owner, group })];
}

export function lacksTarget({ values: { src, force }, source, coming }: Situation): boolean {
  return Boolean(src) && !force && !source.followed && !willBeThere(source.path, coming);
}

export function noTarget({ source }: Situation): string {
  return `src file does not exist, use 'force=yes' if you really want to create the link: ${source.path}`;
}
