import { defineModule } from '../../module.ts';
import { anyText } from '../../params.ts';

export const ping = defineModule({
  name: 'ping',
  summary: 'Succeeds, since the run has logged in to the node already.',
  params: { data: anyText },
  isReadOnly: true,
  build: ({ data = 'pong' }) => ({ result: data === 'crash' ? { failed: true, msg: 'boom' } : { ping: data } }),
});
