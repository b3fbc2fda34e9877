import { choice } from '../../../document/fields.ts';
import { localFile } from '../../../resources/local-file.ts';
import { attributes, directory } from '../../../resources/path.ts';
import { absent, fileOrFolder, into, linked, ownership, placement, removalOf, written } from '../files.ts';
import { defineModule, SLOT } from '../module.ts';
import { anyText, oneLine } from '../params.ts';

export const fileModule = defineModule({
  name: 'file',
  aliases: ['copy'],
  params: {
    path: fileOrFolder,
    content: anyText,
    src: oneLine,
    ...ownership,
    state: choice(['present', 'absent', 'directory', 'link'], { aliases: { file: 'present' } }),
  },
  build({ content, src, state, path: given, ...rest }, context) {
    const where = { ...given, ...rest };
    const { refuse } = context;
    if (state === 'absent') return absent(removalOf(where, src), undefined, context);
    if (content !== undefined && (src !== undefined || (state ?? 'present') !== 'present'))
      refuse('content', `this contradicts "${src === undefined ? 'state' : 'src'}"`, 'Keep one of the two.');
    if (state === 'directory') return { resources: [directory(where)], placement };
    if (state === 'link') return linked(where.path, src, context);
    if (content !== undefined && where.isFolder) refuse('path', 'this names a folder', 'Add the name of the file.');
    if (content !== undefined) return written(where, { content }, context);
    if (src !== undefined) return written(into(where, src), context.source('src', src, 'files', localFile), context);
    if (where.mode === undefined && !where.owner && !where.group)
      refuse(
        undefined,
        'this does not say how the file should be',
        'Add `content`, `src`, `mode`, `owner`, `group` or `state`.',
      );
    return { resources: [attributes(where)], placement: { slot: SLOT.attributes } };
  },
});
