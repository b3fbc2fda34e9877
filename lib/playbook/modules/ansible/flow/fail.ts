import { defineModule } from '../../module.ts';
import { anyValue } from '../../params.ts';

export const fail = defineModule({
  name: 'fail',
  summary: 'Fails the node with a message.',
  differences: ['Where the plan can tell that it will fail, the run ends before anything is changed.'],
  params: { msg: anyValue },
  isReadOnly: true,
  isOnController: true,
  build: ({ msg = 'Failed as requested from task' }) => ({ result: { failed: true, msg } }),
});
