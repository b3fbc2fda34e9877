import { flag, list } from '../../../../document/fields.ts';
import { quote } from '../../../../remote/quote.ts';
import { defineModule } from '../../module.ts';
import { anyText, noEffect, script } from '../../params.ts';
import { DIFFERENCES, INLINE_KEYS, PLACES, run, STREAMS } from './run.ts';
import { expanding, splitWords } from './words.ts';

export const command = defineModule({
  name: 'command',
  summary: 'Runs a program, without a shell.',
  differences: DIFFERENCES,
  params: {
    cmd: script,
    argv: list(anyText),
    expand_argument_vars: flag(),
    ...PLACES,
    ...STREAMS,
    executable: noEffect('Ansible ignores it too: use `shell`.'),
  },
  shorthand: 'cmd',
  inlineKeys: INLINE_KEYS,
  build({ cmd, argv, expand_argument_vars = true, ...values }, context) {
    if ((cmd === undefined) === !argv?.length) context.refuse(undefined, 'expected either a command or "argv"');
    const words = (cmd === undefined ? argv : splitWords(cmd)) ?? context.refuse('cmd', 'a quote is not closed');
    const [program = '', ...args] = words.map(expand_argument_vars ? expanding : quote);
    // Roles tell a program that is missing by the status 2.
    const call = `command -v ${program} >/dev/null || { echo ${program}: No such file or directory >&2; exit 2; }\nexec ${[program, ...args].join(' ')}`;
    return run(call, words, values, context);
  },
});
