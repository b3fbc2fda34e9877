import { NodeError } from '../../errors.ts';
import { mapProbe } from '../../remote/probe.ts';
import { commandLine, shellScript } from '../../remote/quote.ts';
import { statusWithin } from '../../resources/condition.ts';
import type { Difference, Resource } from '../../resources/resource.ts';
import { areAssumed } from '../template/facts.ts';
import { type Built, defineModule, SLOT, type ModuleContext } from './module.ts';
import { choice, integer, list } from '../../document/fields.ts';
import { alias, anyText, matching, oneLine, path, script, seconds } from './params.ts';
import { commandScript } from './command.ts';

const placement = { slot: SLOT.scripts, isBlind: true };
const LOOK_SECONDS = 10;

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

export const assertModule = defineModule({
  name: 'assert',
  params: { that: { ...list(anyText), isCondition: true }, command: script, fail_msg: alias(oneLine, 'msg') },
  shorthand: 'that',
  build({ that = [], command, fail_msg: remedy }, context) {
    if (that.length === 0 && !command) context.refuse(undefined, 'expected "that" or "command"');
    const failure = (what: string): NodeError =>
      new NodeError(`the assertion at ${context.placeOf().split(': ')[0]} failed: ${what}`, { remedy });
    const broken = that.find((condition) => !context.scope.holds(condition, () => context.placeOf('that')));
    // `validate` and `render` make the facts up, and must not fail by them.
    const isGuess = /facts|ansible_/.test(broken ?? '') && areAssumed(context.facts);
    if (broken !== undefined && !isGuess) throw failure(broken);
    if (!command) return { resources: [], placement };
    const name = context.name ?? (context.isSensitive() ? 'a hidden command' : command.trim());
    const test = commandScript({ cmd: command }, context);
    return check(context, { action: 'assert', name, test, script: test, remedy, unmet: failure(name) });
  },
});

interface Check extends Pick<Difference, 'action' | 'unmet'> {
  name: string;
  test: string;
  script: string;
  timeoutSeconds?: number;
  remedy?: string;
}

// It is part of the transaction before it, so that its failure undoes that.
function check({ playbook }: ModuleContext, { action, name, test, unmet, ...step }: Check): Built {
  const operations = [{ type: 'step' as const, label: `${action} ${name}`, ...step }];
  const resource: Resource = {
    kind: 'command',
    id: `command:${playbook.name}:${action} ${name}`,
    name,
    look: () =>
      mapProbe(statusWithin(test, LOOK_SECONDS), (status) =>
        status === 0 ? { action, operations, onlyAfterChanges: true } : { action, operations, unmet },
      ),
  };
  return { resources: [resource], placement };
}
