// The filters and tests that look at this machine. Only a template that may use lookups has them.
import { lstatSync, realpathSync, type Stats, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { fail } from '../error.ts';
import { type LookUp, spend, surroundings } from '../rendering.ts';
import { fromData } from '../values/data.ts';
import { type Library, takes } from '../values/signature.ts';
import { asText, type Callable, type Value } from '../values/value.ts';

export const LOCAL_FILTERS: Library = {
  expanduser: local('', (path) => path.replace(/^~(?=\/|$)/, homedir)),
  expandvars: local('', (path, lookUp) =>
    path.replaceAll(/\$(?:(\w+)|\{(\w+)\})/g, (whole, bare?: string, braced?: string) =>
      lookUp('env', [bare ?? braced], { default: whole }).join(''),
    ),
  ),
  realpath: local('', (path) => realPath(resolve(path))),
  relpath: local('start?', (path, _, start = '.') => relative(asText(start), path) || '.'),
  fileglob: local('', (path, lookUp) => fromData(lookUp('fileglob', [resolve(path)], {}))),
};

const isFile = is(statSync, (stats) => stats.isFile());
const isFolder = is(statSync, (stats) => stats.isDirectory());
const isLink = is(lstatSync, (stats) => stats.isSymbolicLink());

export const LOCAL_TESTS: Library = {
  exists: is(statSync, () => true),
  link_exists: is(lstatSync, () => true),
  file: isFile,
  is_file: isFile,
  directory: isFolder,
  is_dir: isFolder,
  link: isLink,
  is_link: isLink,
};

function local(signature: string, work: (path: string, lookUp: LookUp, ...args: Value[]) => Value): Callable {
  return takes(`path ${signature}`, (path, ...args) => {
    spend(100);
    const { lookUp = fail('this template cannot look at files', 'Use it in a step of a playbook.') } = surroundings();
    return work(asText(path), lookUp, ...args);
  });
}

function is(statOf: (path: string) => Stats, holds: (stats: Stats) => boolean): Callable {
  return local('', (path) => {
    try {
      return holds(statOf(path));
    } catch {
      return false;
    }
  });
}

/** The end of the path need not exist. */
function realPath(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return join(realPath(dirname(path)), basename(path));
  }
}
