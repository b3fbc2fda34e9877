import { absent, fileOrFolder, into, ownership, removalOf, written } from '../files.ts';
import { defineModule } from '../module.ts';
import { oneLine, presence } from '../params.ts';

export const templateModule = defineModule({
  name: 'template',
  params: { path: fileOrFolder, src: oneLine, ...ownership, state: presence },
  build({ src, state, path: given, ...rest }, context) {
    const where = { ...given, ...rest };
    if (state === 'absent') return absent(removalOf(where, src), undefined, context);
    const typed = src ?? context.refuse(undefined, 'it has no "src"', 'Name the template, relative to the playbook.');
    return written(into(where, typed), { content: context.template('src', typed) }, context);
  },
});
