import { choice, integer } from '../../../document/fields.ts';
import { commandLine, shellScript } from '../../../remote/quote.ts';
import { check } from '../checks.ts';
import { commandScript } from '../command.ts';
import { defineModule } from '../module.ts';
import { matching, path, script, seconds } from '../params.ts';

export const waitFor = defineModule({
  name: 'wait-for',
  params: {
    port: integer(1, 65_535),
    host: matching(/^[\w:][\w.:-]*$/, 'a host name or an address'),
    path,
    url: matching(/^https?:\/\/\S+$/, 'a URL'),
    command: script,
    state: choice(['present', 'absent'], { aliases: { started: 'present', stopped: 'absent' } }),
    timeout: seconds,
  },
  build({ port, host = '127.0.0.1', path: file, url, command, state, timeout = 300 }, context) {
    const conditions = [
      port && [`port ${port} of ${host}`, shellScript('lib/playbook/modules/shell/port-answers.sh', host, port)],
      file && [file, commandLine('test', '-e', file)],
      url && [url, commandLine('curl', '-q', '-fsSg', '--noproxy', '*', '--max-time', 5, '-o', '/dev/null', url)],
      command && [command.trim(), commandScript({ cmd: command }, context)],
    ].filter((condition) => Array.isArray(condition));
    if (conditions.length !== 1) context.refuse(undefined, 'expected one of "port", "path", "url" and "command"');
    const [[subject = '', present = ''] = []] = conditions;
    const test = state === 'absent' ? `(\n${present}\n)\n[ $? -ne 0 ]` : present;
    const shown = `${context.isSensitive() ? 'a hidden condition' : subject}${state === 'absent' ? ' to go' : ''}`;
    const waiting = `condition() (\n${test}\n)\n${shellScript('lib/playbook/modules/shell/wait.sh', timeout)}`;
    return check(context, { action: 'wait for', name: shown, test, script: waiting, timeoutSeconds: timeout + 30 });
  },
});
