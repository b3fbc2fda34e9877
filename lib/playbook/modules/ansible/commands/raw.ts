import { defineModule } from '../../module.ts';
import { required, script } from '../../params.ts';
import { DIFFERENCES, PLACES, run, throughShell } from './run.ts';

export const raw = defineModule({
  name: 'raw',
  summary: 'Runs a command through a shell, and keeps the ends of its output.',
  differences: [...DIFFERENCES, 'It has no terminal, so its lines end without a carriage return.'],
  params: { cmd: required(script), executable: PLACES.executable },
  shorthand: 'cmd',
  inlineKeys: ['executable'],
  build: ({ cmd, executable }, context) =>
    run(throughShell(cmd, executable, context), cmd, { strip_empty_ends: false }, context),
});
