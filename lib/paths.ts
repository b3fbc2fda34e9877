import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** Resolves a path as the user typed it: `~` is the home folder, and a relative path starts at `base`. */
export function resolveUserPath(path: string, base: string): string {
  return path === '~' || path.startsWith('~/') ? join(homedir(), path.slice(1)) : resolve(base, path);
}
