import {
  type CommandOptions,
  command,
  commandLine,
  type Difference,
  mapProbe,
  quote,
  type Resource,
} from '../../task-api.ts';
import { defineModule, type StepContext } from './module.ts';
import { flag, listOf, path, scalar, script, seconds } from './params.ts';
import { pathTest } from './path-test.ts';
import { SLOT } from '../runner/segments.ts';

const word = scalar('a word', (typed) => (typed.includes('\0') ? undefined : typed));

export const commandKind = defineModule({
  name: 'command',
  aliases: ['shell'],
  params: {
    cmd: script,
    argv: listOf(word),
    chdir: path,
    creates: path,
    removes: path,
    unless: script,
    undo: script,
    timeout: seconds,
    disruptive: flag,
  },
  shorthand: 'cmd',
  build(values, context) {
    const { cmd, argv = [], creates, removes, undo, timeout, disruptive } = values;
    const guards = [
      ...(creates ? [pathTest(creates, true)] : []),
      ...(removes ? [pathTest(removes, false)] : []),
      ...(values.unless ? [`(\n${commandScript({ ...values, cmd: values.unless, argv: undefined }, context)}\n)`] : []),
    ];
    const [firstLine = '', more] = (cmd ?? argv.join(' ')).trim().split('\n');
    const shown = context.isSensitive() ? 'a hidden command' : `${firstLine}${more === undefined ? '' : ' ...'}`;
    const options = {
      name: context.name ?? shown,
      script: commandScript(values, context),
      // "a || b" would switch `set -e` off inside them.
      unless:
        guards.length > 0
          ? `${guards.map((guard) => `${guard}\n[ $? -ne 0 ] || exit 0`).join('\n')}\nexit 1`
          : undefined,
      boundsUnless: values.unless !== undefined,
      undo: undo && commandScript({ ...values, cmd: undo, argv: undefined }, context),
      undoesOnRemoval: true,
      undoesFirst: true,
      timeoutSeconds: timeout,
      disruptive,
    };
    const summary = [...(context.name ? [shown] : []), ...(guards.length > 0 ? [] : ['always runs'])].join('; ');
    return {
      resources: [
        {
          ...scripted(context, options, { summary: summary || undefined }),
          volatile: guards.length > 0,
          interrupts: disruptive,
        },
      ],
      placement: { slot: SLOT.scripts, closes: 'commands', opens: guards.length > 0, isBlind: guards.length === 0 },
    };
  },
});

/** The script stops at its first failure. */
export function commandScript(
  { cmd, argv, chdir = '/' }: { cmd?: string; argv?: string[]; chdir?: string },
  { refuse, isSensitive }: StepContext,
): string {
  if ((cmd === undefined) === !argv?.length) refuse(undefined, 'expected either "cmd" or "argv"');
  const hush = isSensitive() ? 'exec >/dev/null 2>&1\n' : '';
  return `set -e\ncd ${quote(chdir)}\n${hush}${cmd ?? commandLine(...(argv ?? []))}`;
}

/** A command of this playbook, which the plan words as `wording` says. */
export function scripted({ playbook }: StepContext, options: CommandOptions, wording: Partial<Difference>): Resource {
  const resource = command(options);
  return {
    ...resource,
    id: `command:${playbook.name}:${options.name}`,
    irreversible: options.undo === undefined,
    look: (memo) => mapProbe(resource.look(memo), (found) => found && { ...found, ...wording }),
  };
}
