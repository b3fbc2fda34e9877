import { choice, flag } from '../../../../document/fields.ts';
import { defineModule, failure } from '../../module.ts';
import { alias, anyText } from '../../params.ts';
import { BACKUP_DIFFERENCE } from './backup.ts';
import { EDITING, editStep } from './edit-step.ts';
import { refuseTogether } from './exclusive.ts';
import { withLine, withoutLine } from './line-edit.ts';
import { regexp } from './regexp.ts';

export const lineinfile = defineModule({
  name: 'lineinfile',
  summary: 'Adds, replaces or removes one line of a file.',
  differences: [
    BACKUP_DIFFERENCE,
    'A line that follows a last line without a line break gets a line of its own. Ansible joins the two.',
  ],
  params: {
    ...EDITING,
    state: choice(['present', 'absent']),
    line: alias(anyText, 'value'),
    regexp: alias(regexp, 'regex'),
    search_string: anyText,
    insertafter: regexp,
    insertbefore: regexp,
    backrefs: flag(),
    firstmatch: flag(),
    create: flag(),
  },
  target: 'path',
  build(values, context) {
    refuseTogether(values, context, ['insertbefore', 'insertafter'], ['regexp', 'search_string']);
    if (values.state === 'absent') {
      if ((values.line ?? values.regexp ?? values.search_string) === undefined)
        return failure('one of line, search_string, or regexp is required with state=absent');
      return editStep(values, { edit: (text) => ({ ...withoutLine(text, values), backup: '' }) }, context);
    }
    if (values.backrefs && values.regexp === undefined) return failure('regexp is required with backrefs=true');
    if (values.line === undefined) return failure('line is required with state=present');
    const whenMissing = !values.create && `Destination ${values.path} does not exist !`;
    return editStep(values, { edit: (text) => ({ ...withLine(text, values), backup: '' }), whenMissing }, context);
  },
});
