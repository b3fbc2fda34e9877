import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { fail } from '../template/error.ts';
import { Undefined } from '../template/values/value.ts';
import type { LookupPlugin } from './lookup.ts';
import { placesOf } from './search.ts';
import { entriesIn, isMapping, isYes, optionsOf, textIn } from './terms.ts';

const USUAL = { files: [], paths: [], skip: false };

/** What is undefined among the terms, at any depth, is passed over. */
export const firstFound: LookupPlugin = (terms, given, context) => {
  let options = optionsOf(USUAL, given);
  const candidates = (terms.length > 0 ? terms : [options.files])
    .flat(Infinity)
    .filter(isDefined)
    .flatMap((term) => {
      // As in Ansible, the options of a mapping hold for the terms after it too.
      if (isMapping(term))
        options = optionsOf(USUAL, Object.fromEntries(entriesIn(term).filter(([, value]) => isDefined(value))));
      const files = namesIn(isMapping(term) ? options.files : term, /[,;]/);
      const paths = namesIn(options.paths, /[,:;]/);
      if (paths.length === 0) return files;
      return paths.flatMap((path) => files.map((file) => (isAbsolute(file) ? file : join(path, file))));
    });
  const found = candidates
    .flatMap((path) => placesOf(path, context.subfolder, context))
    .find((place) => existsSync(place));
  if (found) return [found];
  if (isYes(options.skip)) return [];
  return fail(`none of these files is found: ${candidates.join(', ')}`, 'Add one of them, or set `skip: true`.');
};

function isDefined(term: unknown): boolean {
  return term !== undefined && !(term instanceof Undefined);
}

function namesIn(option: unknown, separator: RegExp): string[] {
  return [option ?? []]
    .flat(Infinity)
    .filter(isDefined)
    .flatMap((name) => textIn(name).split(separator));
}
