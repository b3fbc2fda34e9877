import { command } from './command.ts';
import { raw } from './raw.ts';
import { script } from './script.ts';
import { shell } from './shell.ts';

export const COMMAND_MODULES = [command, shell, raw, script];
