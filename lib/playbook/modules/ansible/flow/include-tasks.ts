import { defineModule } from '../../module.ts';
import { anyValue, oneLine, required } from '../../params.ts';

export const includeTasks = defineModule({
  name: 'include_tasks',
  summary: 'Runs the steps of a file. `import_tasks` does the same, and passes its keywords on to each step.',
  params: { file: required(oneLine), apply: { ...anyValue, isCondition: true } },
  shorthand: 'file',
  isOnController: true,
  setsVariables: 'any',
  build: ({ file, apply }) => ({ result: { include: file }, control: { include: 'tasks', file, apply } }),
});
