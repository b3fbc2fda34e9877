import { readdirSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { compilePattern, matchesOf } from '../template/filters/python-pattern.ts';
import type { LookupContext, LookupPlugin } from './lookup.ts';
import { findFile, placesOf, readText } from './search.ts';
import { entriesIn, isYes, optionsOf, textIn } from './terms.ts';

export const FILE_LOOKUPS: Record<string, LookupPlugin> = {
  file(terms, given, context) {
    const { lstrip, rstrip } = optionsOf({ lstrip: false, rstrip: true }, given);
    return terms
      .map((term) => readText(term, context))
      .map((text) => (isYes(lstrip) ? text.trimStart() : text))
      .map((text) => (isYes(rstrip) ? text.trimEnd() : text));
  },
  unvault: (terms, _, context) => terms.map((term) => readText(term, context)),
  template(terms, given, context) {
    // The last two no longer do anything in Ansible.
    const { template_vars } = optionsOf({ template_vars: {}, convert_data: true, jinja2_native: false }, given);
    const variables = Object.fromEntries(entriesIn(template_vars));
    return terms.map((term) => context.renderFile(findFile(term, 'templates', context), variables));
  },
  fileglob: (terms, _, context) => terms.flatMap((term) => filesMatching(textIn(term), context)),
};

function filesMatching(glob: string, context: LookupContext): string[] {
  const pattern = patternOf(basename(glob));
  const folders = placesOf(dirname(glob), 'files', context).filter((path) => statOf(path)?.isDirectory());
  // With a folder in the term, only the first folder of that name counts.
  for (const folder of glob.includes('/') ? folders.slice(0, 1) : folders) {
    const files = readdirSync(folder)
      .filter((name) => matchesOf(pattern, name, 1).length > 0)
      .sort()
      .map((name) => join(folder, name))
      .filter((path) => statOf(path)?.isFile());
    if (files.length > 0) return files;
  }
  return [];
}

function statOf(path: string): ReturnType<typeof statSync> {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

function patternOf(glob: string): RegExp {
  const source = glob.replaceAll(/\[!?.[^\]]*\]|\W/gu, (part) => {
    if (part.startsWith('[') && part.length > 1) return part.replaceAll(/[\\^]/g, '\\$&').replace('[!', '[^');
    return part === '*' ? '.*' : part === '?' ? '.' : `\\${part}`;
  });
  const hidden = glob.startsWith('.') ? '' : String.raw`(?!\.)`;
  return compilePattern(`^${hidden}${source}$`, { ignoresCase: false, isMultiline: false });
}
