import { flag, integer, list } from '../../../document/fields.ts';
import { readLines } from '../../../document/text-file.ts';
import type { Hook } from '../../../resources/resource.ts';
import { commandScript, scripted } from '../command.ts';
import { commandWork } from '../command-result.ts';
import { type Built, defineModule, type ModuleContext, SLOT } from '../module.ts';
import { matching, oneLine, path, script, seconds } from '../params.ts';
import { pathTest } from '../path-test.ts';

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
    drain: flag(),
    drain_timeout: integer(0, 86_400),
    source: list(oneLine),
  },
  shorthand: 'cmd',
  build(values, context) {
    const { cmd, argv = [], creates, removes, undo, timeout, drain, drain_timeout = 60, source = [] } = values;
    const disruptive = drain || values.disruptive;
    if (values.drain_timeout !== undefined && drain === undefined)
      context.refuse('drain_timeout', 'the command drains nothing', 'Add `drain: true`.');
    if (drain && context.isLocal) context.refuse('drain', 'this machine is behind no balancer', 'Leave out `drain`.');
    const functions = source.map((file) => `${context.source('source', file, 'files', readLines)}\n`).join('');
    const scriptOf = (text: string): string =>
      commandScript({ ...values, cmd: text, argv: undefined, functions }, context);
    const around = drain ? drainHooks(context, drain_timeout, timeout ?? 300) : [];
    const guards = [
      ...(creates ? [pathTest(creates, true)] : []),
      ...(removes ? [pathTest(removes, false)] : []),
      ...(values.unless ? [`(\n${scriptOf(values.unless)}\n)`] : []),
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
      undo: undo && scriptOf(undo),
      undoesOnRemoval: true,
      undoesFirst: true,
      timeoutSeconds: timeout,
      disruptive,
    };
    const first = around.flatMap(({ before }) => before?.label ?? []).join(', ');
    const summary = [context.name && shown, guards.length === 0 && 'always runs', first && `first: ${first}`]
      .filter(Boolean)
      .join('; ');
    const build = (whole: string): Built => ({
      resources: [
        {
          ...scripted(
            context,
            { ...options, script: whole },
            { summary: summary || undefined, ...(first && { around }) },
          ),
          guard: guards.length === 0 ? undefined : creates && guards.length === 1 ? 'creates' : 'script',
          interrupts: disruptive,
        },
      ],
      placement: { slot: SLOT.scripts, closes: 'commands', opens: guards.length > 0, isBlind: guards.length === 0 },
    });
    const { needsResult, promise, isLocal, homes } = context;
    if (!needsResult && !promise && !isLocal) return build(commandScript({ ...values, functions }, context));
    if (promise && (disruptive || undo))
      context.refuse(
        undo ? 'undo' : drain ? 'drain' : 'disruptive',
        'this contradicts "changed_when"',
        'Keep one of the two.',
      );
    const own = commandScript(
      { ...values, functions, chdir: values.chdir ?? (isLocal ? homes().login : undefined) },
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
  peers: (typed, { drain, inventory }) => (typed.drain ? drain.peers(inventory) : []),
});

// The health checks before and after the command take their time too.
const SPARE_SECONDS = 600;

function drainHooks({ drain, node, inventory }: ModuleContext, drainSeconds: number, commandSeconds: number): Hook[] {
  const remedy = '`provision status` shows the backends. With `drain: false`, the command runs without regard to them.';
  return drain
    .hooks(node, inventory, drainSeconds, commandSeconds + SPARE_SECONDS)
    .map((hook) => ({ ...hook, remedy }));
}
