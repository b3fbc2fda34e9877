import { flag } from '../../../document/fields.ts';
import { absentBlock, block } from '../../../resources/block.ts';
import { effectsOf, target } from '../files.ts';
import { defineModule, SLOT } from '../module.ts';
import { alias, anyText, matching, mode, presence } from '../params.ts';

export const blockModule = defineModule({
  name: 'block',
  aliases: ['blockinfile'],
  params: {
    path: target,
    content: alias(anyText, 'block'),
    marker: matching(/^[^\p{Cc}{}]+$/u, 'a few words that name the block'),
    section: matching(/^[^\p{Cc}[\]]+$/u, 'the name of an INI section'),
    create: flag(),
    mode,
    state: presence,
  },
  build({ state, content, marker, create = false, ...where }, { refuse, isSensitive, writesSecret, playbook }) {
    const options = {
      ...where,
      marker: marker ?? playbook.name,
      sensitive: isSensitive(),
      enforcesMode: writesSecret && where.mode !== undefined,
      notify: effectsOf(where.path),
    };
    const resource =
      state === 'absent'
        ? absentBlock(options)
        : block({
            ...options,
            needsFile: !create,
            content: content ?? refuse(undefined, 'it has no "content"', 'Add it.'),
          });
    return { resources: [resource], placement: { slot: SLOT.files }, validates: where.path };
  },
});
