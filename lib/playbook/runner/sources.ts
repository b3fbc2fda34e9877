// The files of this machine that steps read.
import { existsSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { readLines } from '../../document/text-file.ts';
import { resolveUserPath } from '../../paths.ts';

/** In each folder, the subfolder comes first. */
export function findSource(typed: string, subfolder: string, folders: string[]): string | undefined {
  return folders
    .flatMap((folder) => [join(folder, subfolder), folder])
    .map((folder) => resolveUserPath(typed, folder))
    .find(existsSync);
}

/** A template can include those beside it, and those of its role or playbook. */
export function loaderFor(template: string, folders: string[]): (name: string) => string | undefined {
  const roots = [dirname(template), ...folders];
  return (name) => {
    const file = findSource(name, 'templates', roots);
    return file && roots.some((root) => !relative(root, file).startsWith('..')) ? readLines(file) : undefined;
  };
}
