import { absentBlock, block } from '../../resources/block.ts';
import { line } from '../../resources/line.ts';
import { defineModule, SLOT } from './module.ts';
import { flag } from '../../document/fields.ts';
import { alias, anyText, matching, mode, oneLine, pattern, presence } from './params.ts';
import { effectsOf, target } from './files.ts';

const placement = { slot: SLOT.files };

export const lineModule = defineModule({
  name: 'line',
  aliases: ['lineinfile'],
  params: {
    path: target,
    line: oneLine,
    regexp: pattern,
    insertafter: pattern,
    insertbefore: pattern,
    create: flag(),
    mode,
    state: presence,
  },
  build({ state, insertafter, insertbefore, ...values }, { refuse, isSensitive, writesSecret }) {
    const absent = state === 'absent';
    if (values.line === undefined && (!absent || !values.regexp))
      refuse(undefined, `it has no "line"${absent ? ' and no "regexp"' : ''}`, 'Add one.');
    if (insertafter && insertbefore) refuse('insertbefore', 'this contradicts "insertafter"', 'Keep one of the two.');
    const enforcesMode = writesSecret && values.mode !== undefined;
    const options = { ...values, absent, enforcesMode, insertAfter: insertafter, insertBefore: insertbefore };
    return {
      resources: [line({ ...options, sensitive: isSensitive(), notify: effectsOf(values.path) })],
      placement,
      validates: values.path,
    };
  },
});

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
    return { resources: [resource], placement, validates: where.path };
  },
});
