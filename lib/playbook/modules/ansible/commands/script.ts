import { readUserFile } from '../../../../document/text-file.ts';
import { shellScript } from '../../../../remote/quote.ts';
import { defineModule } from '../../module.ts';
import { required, script as text } from '../../params.ts';
import { DIFFERENCES, PLACES, run } from './run.ts';
import { splitWords } from './words.ts';

export const script = defineModule({
  name: 'script',
  summary: 'Runs a script of this machine on the node.',
  differences: DIFFERENCES,
  params: { cmd: required(text), ...PLACES },
  shorthand: 'cmd',
  inlineKeys: Object.keys(PLACES),
  build({ cmd, ...values }, context) {
    const [, first = '', args = ''] = /^\s*((?:'[^']*'|"[^"]*"|\\.|\S)+)(.*)$/s.exec(cmd) ?? [];
    const content = context.source('cmd', splitWords(first)?.[0] ?? first, 'files', readUserFile).toString('base64');
    const call = shellScript(
      'lib/playbook/modules/ansible/commands/shell/run-script.sh',
      content,
      values.executable ?? '',
      args.trim(),
    );
    return run(call, cmd, { ...values, strip_empty_ends: false, whenSkipped: { skipped: true } }, context);
  },
});
