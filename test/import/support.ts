import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { offline } from '../cli/offline.ts';
import { scratchFolder } from '../support/scratch.ts';

export function fixture(name) {
  return readFileSync(new URL(`fixtures/${name}`, import.meta.url), 'utf8');
}

/** Runs `provision import` on text or an object. `warnings` has the first line of each, without the file's place. */
export async function imported(source, { files = {}, env = {}, flags = [] } = {}) {
  const cwd = scratchFolder({ source, ...files });
  const result = await offline(['import', 'source', ...flags], { cwd, env });
  const warnings = [...result.stderr.matchAll(/^warning: (?:source:\d+:\d+:? )?(.*)/gm)].map(([, text]) => text);
  return { ...result, cwd, warnings, inventory: parse(result.stdout) };
}
