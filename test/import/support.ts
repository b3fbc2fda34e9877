import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { offline } from '../cli/offline.ts';
import { scratchFolder } from '../support/scratch.ts';

export function fixture(name) {
  return readFileSync(new URL(`fixtures/${name}`, import.meta.url), 'utf8');
}

/**
 * Runs `provision import` on text or an object. `warnings` has the first line of each, without the file's place.
 * The one that lists what was `assumed` is given apart, and so are the keys that are `left` to the old tool.
 */
export async function imported(source, { files = {}, env = {}, flags = [] } = {}) {
  const cwd = scratchFolder({ source, ...files });
  const result = await offline(['import', 'source', ...flags], { cwd, env });
  const warnings = [...result.stderr.matchAll(/^warning: (?:source:\d+:\d+:? )?(.*)/gm)].map(([, text]) => text);
  const assumed = [...result.stderr.matchAll(/^ {2}- (.*)/gm)].map(([, text]) => text);
  const left = /does not manage it: (.*)/.exec(result.stderr)?.[1].split(', ') ?? [];
  const others = warnings.filter((text) => !text.endsWith('check what was assumed'));
  return { ...result, cwd, warnings: others, assumed, left, inventory: parse(result.stdout) };
}
