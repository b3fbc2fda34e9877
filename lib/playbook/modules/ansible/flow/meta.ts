import { choice } from '../../../../document/fields.ts';
import { defineModule } from '../../module.ts';
import { required } from '../../params.ts';

const OBEYED = ['flush_handlers', 'end_host', 'end_play', 'end_batch', 'end_role'] as const;

export const meta = defineModule({
  name: 'meta',
  summary: 'Runs the handlers that are due, or ends a role, a batch or a play.',
  differences: ['`reset_connection` does nothing, since each command gets the groups that its user has then.'],
  params: { action: required(choice([...OBEYED, 'noop', 'reset_connection'])) },
  shorthand: 'action',
  isReadOnly: true,
  isOnController: true,
  build({ action }) {
    const word = OBEYED.find((one) => one === action);
    return { result: {}, control: word && { meta: word } };
  },
});
