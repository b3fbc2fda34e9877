import { Command, Help } from 'commander';
import { readPackageFile } from '../package-files.ts';
import { definer } from './define.ts';
import { defineNodeCommands } from './node-commands.ts';
import { defineOfflineCommands } from './offline-commands.ts';

export function buildProgram(setStatus: (status: number) => void): Command {
  const { version, description } = JSON.parse(readPackageFile('package.json'));
  const program = new Command('provision').description(description).version(version).exitOverride();
  program.configureHelp({ minWidthToWrap: 1, formatItem });
  program.showHelpAfterError('Add --help for the usage.');
  program.addHelpText('after', '\nExample:\n  provision plan inventory.yaml && provision apply inventory.yaml');

  const define = definer(program, setStatus);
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
