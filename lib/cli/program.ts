import { Command, Help } from 'commander';
import { setVaultPasswordFiles } from '../document/vault-passwords.ts';
import { readPackageFile } from '../package-files.ts';
import { EXIT } from './exit-status.ts';
import { OPTIONS } from './options.ts';
import { type Define, defineNodeCommands, defineOfflineCommands } from './usage.ts';

/** A module in commands/. One that returns no exit status has succeeded. */
type CommandModule = { run(...args: unknown[]): number | void | Promise<number | void> };

export function buildProgram(setStatus: (status: number) => void): Command {
  const { version, description } = JSON.parse(readPackageFile('package.json'));
  const program = new Command('provision').description(description).version(version).exitOverride();
  program.configureHelp({ minWidthToWrap: 1, formatItem });
  program.showHelpAfterError('Add --help for the usage.');
  program.addHelpText('after', '\nExample:\n  provision plan inventory.yaml && provision apply inventory.yaml');

  const define: Define = (usage, summary, flags, example) => {
    const command = program.command(usage).description(summary);
    for (const flag of new Set(flags)) command.addOption(OPTIONS[flag]);
    return command.addHelpText('after', `\nExample:\n  provision ${example}`).action(async (...args) => {
      setVaultPasswordFiles(command.opts().vaultPasswordFile ?? []);
      // Loaded only when it runs, which keeps `--help` and typing mistakes instant.
      const module: CommandModule = await import(`./commands/${command.name()}.ts`);
      setStatus((await module.run(...args)) ?? EXIT.done);
    });
  };
  defineNodeCommands(define);
  defineOfflineCommands(define);
  return program;
}

const MIN_DESCRIPTION_WIDTH = 30;

// In a narrow terminal, each description goes below its term.
function formatItem(term: string, termWidth: number, description: string, help: Help): string {
  const width = help.helpWidth || 80;
  if (!description || width - termWidth - 4 >= MIN_DESCRIPTION_WIDTH)
    return Help.prototype.formatItem.call(help, term, termWidth, description, help);
  return `  ${term}\n${help.boxWrap(description, width - 6).replaceAll(/^/gm, '      ')}`;
}
