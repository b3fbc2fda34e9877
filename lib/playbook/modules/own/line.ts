import { flag } from '../../../document/fields.ts';
import { line } from '../../../resources/line.ts';
import { effectsOf, target } from '../files.ts';
import { defineModule, SLOT } from '../module.ts';
import { mode, oneLine, pattern, presence } from '../params.ts';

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
      placement: { slot: SLOT.files },
      validates: values.path,
    };
  },
});
