// What the modules that run someone's script share.
import { mapProbe } from '../../remote/probe.ts';
import { commandLine, quote } from '../../remote/quote.ts';
import { type CommandOptions, command } from '../../resources/command.ts';
import type { Difference, Resource } from '../../resources/resource.ts';
import { type ModuleContext } from './module.ts';

/** The script stops at its first failure. */
export function commandScript(
  { cmd, argv, chdir = '/', functions = '' }: { cmd?: string; argv?: string[]; chdir?: string; functions?: string },
  { refuse, isSensitive }: Pick<ModuleContext, 'refuse' | 'isSensitive'>,
): string {
  if ((cmd === undefined) === !argv?.length) refuse(undefined, 'expected either "cmd" or "argv"');
  const hush = isSensitive() ? 'exec >/dev/null 2>&1\n' : '';
  return `set -e\ncd ${quote(chdir)}\n${hush}${functions}${cmd ?? commandLine(...(argv ?? []))}`;
}

/** A command of this playbook, which the plan words as `wording` says. */
export function scripted({ playbook }: ModuleContext, options: CommandOptions, wording: Partial<Difference>): Resource {
  const resource = command(options);
  return {
    ...resource,
    id: `command:${playbook.name}:${options.name}`,
    irreversible: options.undo === undefined,
    look: (record) => mapProbe(resource.look(record), (found) => found && { ...found, ...wording }),
  };
}
