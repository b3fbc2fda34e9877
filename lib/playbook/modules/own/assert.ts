import { list } from '../../../document/fields.ts';
import { NodeError } from '../../../errors.ts';
import { areAssumed } from '../../template/facts.ts';
import { check, placement } from '../checks.ts';
import { commandScript } from '../command.ts';
import { defineModule } from '../module.ts';
import { alias, anyText, oneLine, script } from '../params.ts';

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
    const isGuess = /facts|ansible_/.test(broken ?? '') && areAssumed(context.facts());
    if (broken !== undefined && !isGuess) throw failure(broken);
    if (!command) return { resources: [], placement };
    const name = context.name ?? (context.isSensitive() ? 'a hidden command' : command.trim());
    const test = commandScript({ cmd: command }, context);
    return check(context, { action: 'assert', name, test, script: test, remedy, unmet: failure(name) });
  },
});
