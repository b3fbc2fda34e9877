import { Command } from 'commander';
import { readPackageFile } from '../package-files.ts';
import { definer } from './define.ts';
import { defineNodeCommands } from './node-commands.ts';
import { defineOfflineCommands } from './offline-commands.ts';

export function buildProgram(setStatus: (status: number) => void): Command {
  const { version, description } = JSON.parse(readPackageFile('package.json'));
  const program = new Command('provision').description(description).version(version).exitOverride();
  program.showHelpAfterError('Add --help for the usage.');
  program.addHelpText('after', '\nExample:\n  provision plan inventory.yaml && provision apply inventory.yaml');

  const define = definer(program, setStatus);
  defineNodeCommands(define);
  defineOfflineCommands(define);
  return program;
}
