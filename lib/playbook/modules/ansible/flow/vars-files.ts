import { list } from '../../../../document/fields.ts';
import { readVariableFile } from '../../../read/ansible/variable-files.ts';
import { defineModule } from '../../module.ts';
import { oneLine, required } from '../../params.ts';

/** One entry of a play's `vars_files`. Of several names, the first that exists is read. */
export const varsFiles = defineModule({
  name: 'vars_files',
  params: { names: required(list(oneLine, { minItems: 1 })) },
  isReadOnly: true,
  isOnController: true,
  setsVariables: 'any',
  build({ names }, { find, source }) {
    const name = names.find((one) => find(one, 'vars')) ?? (names[0] as string);
    return { result: {}, variables: { layer: 'play', values: source('names', name, 'vars', readVariableFile) } };
  },
});
