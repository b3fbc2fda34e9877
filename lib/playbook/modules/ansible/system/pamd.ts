import { posix } from 'node:path';
import { choice } from '../../../../document/fields.ts';
import { NodeError } from '../../../../errors.ts';
import { defineModule } from '../../module.ts';
import { commaList, matching, nodePath, required } from '../../params.ts';
import { BACKUP } from '../attributes.ts';
import { editText } from '../edit-text.ts';
import { editRules, splitArguments, tidyControl } from './pam-rules.ts';

const type = choice(['account', 'auth', 'password', 'session'].flatMap((name) => [name, `-${name}`]));
const control = matching(
  /^(required|requisite|sufficient|optional|include|substack|definitive|\[( ?[a-z_]+ ?= ?(ignore|bad|die|ok|done|reset|\d+))+\])$/,
  'a control such as required or [success=1 default=ignore]',
);
const word = matching(/^[^\s\0]+$/, 'one word');

export const pamd = defineModule({
  name: 'pamd',
  collection: 'community.general',
  summary: 'Changes, adds or removes the rules of a PAM service.',
  differences: [
    'The comment "Updated by Ansible" gets no date, so that a plan stays the same from one minute to the next.',
    'Comments beside a new rule stay, where Ansible loses them.',
    'The result has no `change_count`, since the file is read only when the step is compared.',
  ],
  params: {
    name: required(word),
    path: nodePath,
    state: choice(['updated', 'before', 'after', 'args_present', 'args_absent', 'absent']),
    type: required(type),
    control: required(control),
    module_path: required(word),
    new_type: type,
    new_control: control,
    new_module_path: word,
    module_arguments: commaList(matching(/^[^\0\r\n]*$/, 'arguments on one line')),
    ...BACKUP,
  },
  build({ name, path: folder = '/etc/pam.d', state = 'updated', ...values }, context) {
    const { new_type, new_control, new_module_path } = values;
    const args = values.module_arguments?.flatMap(splitArguments);
    if ((state === 'before' || state === 'after') && !(new_type && new_control && new_module_path))
      context.refuse('state', 'the new rule is not whole', 'Give `new_type`, `new_control` and `new_module_path`.');
    if (state.startsWith('args_') && !args) context.refuse('state', 'it has no "module_arguments"', 'Add them.');
    if (state === 'args_present' && args?.some((arg) => arg.startsWith('[')))
      context.refuse('module_arguments', 'arguments in brackets cannot be added', 'Give all with `state: updated`.');
    const path = posix.resolve(folder, name);
    const match = { type: values.type, control: tidyControl(values.control), path: values.module_path };
    const wanted = { type: new_type, control: new_control && tidyControl(new_control), path: new_module_path, args };
    const edit = (text: string | undefined): string => {
      if (text !== undefined) return editRules(text, { state, match, wanted });
      throw new NodeError(`${path} does not exist`, {
        remedy: 'Check the name, or install the service in an earlier step.',
      });
    };
    return { ...editText(path, edit, {}, context), result: () => ({ backupdest: '' }) };
  },
});
