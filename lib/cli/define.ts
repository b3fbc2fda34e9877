import type { Command } from 'commander';
import { OPTIONS } from './options.ts';

export type Flag = keyof typeof OPTIONS;

/** A command's module is loaded only when it runs, which keeps `--help` and typing mistakes instant. */
type Loader = () => Promise<{ run(...args: never[]): number | Promise<number> }>;

export type Define = (usage: string, summary: string, flags: Flag[], example: string, load: Loader) => Command;

export const OFFLINE: Flag[] = ['inventory', 'json'];

export const CHOOSING: Flag[] = ['playbook', 'tags', 'skipTags', 'var'];

export function definer(program: Command, setStatus: (status: number) => void): Define {
  return (usage, summary, flags, example, load) => {
    const command = program.command(usage).description(summary);
    for (const flag of flags) command.addOption(OPTIONS[flag]());
    return command
      .addHelpText('after', `\nExample:\n  provision ${example}`)
      .action(async (...args) => setStatus(await (await load()).run(...(args as never[]))));
  };
}
