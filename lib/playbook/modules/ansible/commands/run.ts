// What command, shell, raw and script share.
import { posix } from 'node:path';
import { flag } from '../../../../document/fields.ts';
import { commandLine, quote, shellScript } from '../../../../remote/quote.ts';
import { scripted } from '../../command.ts';
import { commandWork } from '../../command-result.ts';
import { type Built, type ModuleContext, type Result, SLOT, type Work } from '../../module.ts';
import { anyText, nodePath, noEffect, oneLine, type Values } from '../../params.ts';
import { pathTest } from '../../path-test.ts';

const HOUR = 3600;

export const PLACES = { chdir: nodePath, creates: oneLine, removes: oneLine, executable: oneLine };
export const STREAMS = {
  stdin: anyText,
  stdin_add_newline: flag(),
  strip_empty_ends: flag(),
  warn: noEffect('Ansible no longer warns either.'),
};
export const INLINE_KEYS = Object.keys({ ...PLACES, ...STREAMS });
export const DIFFERENCES = [
  'It is ended after an hour, unless `timeout` gives another limit, since it holds the lock of its node.',
  'A process that it leaves in the background is ended with the transaction: start a service with systemd.',
];

/** `call` is the shell text that runs the program. */
export function run(
  call: string,
  cmd: string | string[],
  values: Partial<Values<Omit<typeof PLACES, 'executable'> & typeof STREAMS>> & { whenSkipped?: Result },
  context: ModuleContext,
): Work {
  const { environment, user, isLocal, isHandler, homes, timeoutSeconds = HOUR } = context;
  const { chdir = homes().login, stdin, stdin_add_newline = true, strip_empty_ends } = values;
  const [creates, removes] = [values.creates, values.removes].map(
    (path) => path && posix.resolve(chdir, path.replace(/^~(?=\/)/, homes().own)),
  );
  const own = [
    values.chdir
      ? `${commandLine('cd', '--', chdir)} || exit`
      : `${commandLine('cd', '--', chdir)} 2>/dev/null || cd /`,
    ...Object.entries(environment).map(([name, value]) => `export ${name}=${quote(value)}`),
    stdin === undefined ? call : `printf %s ${quote(stdin_add_newline ? `${stdin}\n` : stdin)} | {\n${call}\n}`,
  ].join('\n');
  const script = isLocal ? own : shellScript('lib/playbook/modules/ansible/commands/shell/as-user.sh', user, own);
  const unless =
    [creates && pathTest(creates, true), removes && pathTest(removes, false)].filter(Boolean).join(' || ') || undefined;
  const [firstLine = '', more] = [cmd].flat().join(' ').trim().split('\n');
  const shown = context.isSensitive() ? 'a hidden command' : `${firstLine}${more === undefined ? '' : ' ...'}`;
  const name = context.name ?? shown;
  const reason = creates ? `${creates} exists` : `${removes} does not exist`;
  const skipped: Result = {
    cmd,
    rc: 0,
    stdout: `skipped, since ${reason}`,
    stderr: '',
    msg: `Did not run command since ${reason}`,
    ...values.whenSkipped,
  };
  const build = (whole: string): Built => ({
    resources: [
      {
        ...scripted(
          context,
          { name, script: whole, unless, timeoutSeconds, disruptive: isHandler },
          { summary: shown },
        ),
        guard: unless === undefined ? undefined : removes ? 'script' : 'creates',
        interrupts: isHandler,
      },
    ],
    placement: { slot: SLOT.scripts, closes: 'commands', opens: unless !== undefined, isBlind: unless === undefined },
    action: isHandler && !unless ? { verb: 'run', subject: name, script, disruptive: true } : undefined,
  });
  return commandWork(
    { script, shown, unless, skipped, more: { cmd }, keepsEnds: strip_empty_ends === false, timeoutSeconds, build },
    context,
  );
}

export function throughShell(cmd: string, executable: string | undefined, { isSensitive }: ModuleContext): string {
  const shell = executable || '/bin/sh';
  // In the environment, a secret stays out of the process list.
  if (isSensitive())
    return `PROVISION_COMMAND=${quote(cmd)} exec ${commandLine(shell, '-c', 'eval "$PROVISION_COMMAND"')}`;
  return `exec ${commandLine(shell, '-c', cmd)}`;
}
