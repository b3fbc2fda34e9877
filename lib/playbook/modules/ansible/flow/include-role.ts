import { flag } from '../../../../document/fields.ts';
import { defineModule } from '../../module.ts';
import { anyValue, oneLine, required } from '../../params.ts';

export const includeRole = defineModule({
  name: 'include_role',
  summary: 'Runs a role. `import_role` does the same, and passes its keywords on to each step.',
  params: {
    name: required(oneLine, 'role'),
    tasks_from: oneLine,
    vars_from: oneLine,
    defaults_from: oneLine,
    handlers_from: oneLine,
    allow_duplicates: flag(),
    public: flag(),
    rolespec_validate: flag(),
    apply: { ...anyValue, isCondition: true },
  },
  isOnController: true,
  setsVariables: 'any',
  build: ({ name, apply, ...options }) => ({ result: {}, control: { include: 'role', name, options, apply } }),
});
