import { remember } from '../collections.ts';
import { readPackageFile } from '../package-files.ts';

/** Makes one shell word of any text. Every value that reaches a node's shell passes through here. */
export function quote(value: string | number): string {
  const text = String(value);
  if (text.includes('\0')) throw new RangeError('a shell word cannot hold a NUL character');
  return /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

export function commandLine(...words: (string | number)[]): string {
  return words.map(quote).join(' ');
}

/** The text of a shell file of this package, preceded by its arguments. Comment lines stay at home. */
export function shellScript(packageFile: string, ...args: (string | number)[]): string {
  const body = remember(bodies, packageFile, () => readPackageFile(packageFile).replaceAll(/^\s*#.*\n/gm, ''));
  return `${commandLine('set', '--', ...args)}\n${body}`;
}

const bodies = new Map<string, string>();
