import { defineModule } from '../../module.ts';
import { required, script } from '../../params.ts';
import { DIFFERENCES, INLINE_KEYS, PLACES, run, STREAMS, throughShell } from './run.ts';

export const shell = defineModule({
  name: 'shell',
  summary: 'Runs a command through a shell.',
  differences: DIFFERENCES,
  params: { cmd: required(script), ...PLACES, ...STREAMS },
  shorthand: 'cmd',
  inlineKeys: INLINE_KEYS,
  build: ({ cmd, ...values }, context) => run(throughShell(cmd, values.executable, context), cmd, values, context),
});
