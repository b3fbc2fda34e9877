import { commandWork } from '../command-result.ts';
import { type Built, defineModule, SLOT } from '../module.ts';
import { flag, list } from '../../../document/fields.ts';
import { matching, path, script, seconds } from '../params.ts';
import { pathTest } from '../path-test.ts';
import { commandScript, scripted } from '../command.ts';

const word = matching(/^[^\0]*$/, 'a word', true);

export const commandModule = defineModule({
  name: 'command',
  aliases: ['shell'],
  params: {
    cmd: script,
    argv: list(word),
    chdir: path,
    creates: path,
    removes: path,
    unless: script,
    undo: script,
    timeout: seconds,
    disruptive: flag(),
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
    const build = (whole: string): Built => ({
      resources: [
        {
          ...scripted(context, { ...options, script: whole }, { summary: summary || undefined }),
          guard: guards.length === 0 ? undefined : creates && guards.length === 1 ? 'creates' : 'script',
          interrupts: disruptive,
        },
      ],
      placement: { slot: SLOT.scripts, closes: 'commands', opens: guards.length > 0, isBlind: guards.length === 0 },
    });
    const { needsResult, promise, isLocal, homes } = context;
    if (!needsResult && !promise && !isLocal) return build(commandScript(values, context));
    if (promise && (disruptive || undo))
      context.refuse(undo ? 'undo' : 'disruptive', 'this contradicts "changed_when"', 'Keep one of the two.');
    const own = commandScript(
      { ...values, chdir: values.chdir ?? (isLocal ? homes().login : undefined) },
      { refuse: context.refuse, isSensitive: () => false },
    );
    const skipped = { rc: 0, stdout: '', stderr: '' };
    const run = {
      script: own,
      shown,
      unless: options.unless,
      skipped,
      more: {},
      timeoutSeconds: timeout ?? 300,
      build,
    };
    return commandWork(run, context);
  },
});
