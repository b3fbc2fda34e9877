import { posix } from 'node:path';
import { allProbes } from '../../../../remote/probe.ts';
import { type Built, defineModule, failure, type ModuleContext, question, SLOT, type Work } from '../../module.ts';
import { fileModule } from '../../own/file.ts';
import { normalPath } from '../../params.ts';
import { isRelative } from '../attributes.ts';
import { inItsFolder, lacking, lacksFolder, willBeFolder } from './coming.ts';
import { FILE_KEYS, lacksTarget, noTarget, type Situation, STATES } from './file-states.ts';
import { withLabels } from './labels.ts';
import { describePath, lookAt, stateOf } from './look-at.ts';
import { onNode } from './node-source.ts';
import { timesOf, timesResources } from './times.ts';

const NEEDS_LINK = "src option requires state to be 'link' or 'hard'";

export const file = defineModule({
  name: 'file',
  summary: 'Makes a folder, a link or an empty file, sets the attributes of a path, or removes it.',
  differences: [
    'It refuses to remove a folder that the system needs, such as /etc, since an empty variable can lead there.',
    'It refuses to remove a socket, a pipe or a device, and a rollback does not bring back a folder that was not empty.',
    '`recurse` does not follow links, since whoever can write to the folder chooses where they lead. It needs `find`.',
  ],
  params: FILE_KEYS,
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
  const resources = [...outcome, ...timesResources(path, times, values.recurse)];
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
  const labelled = withLabels(built, path, values);
  if (state === 'link' && lacksTarget(situation)) return lacking(labelled, noTarget(situation), 'Check `src`.');
  return isMade ? inItsFolder(labelled, found, coming) : labelled;
}
