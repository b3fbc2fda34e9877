// Finds and reads the files of lookups.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readUserFile } from '../../document/text-file.ts';
import { isVaulted, openVault } from '../../document/vault.ts';
import { causeOf } from '../../errors.ts';
import { resolveUserPath } from '../../paths.ts';
import { fail } from '../template/error.ts';
import { encodingOf } from '../template/filters/encodings.ts';
import type { LookupContext } from './lookup.ts';
import { textIn } from './terms.ts';

/** Where a path may be, in the order of the search. */
export function placesOf(path: string, subfolder: string, { folders }: LookupContext): string[] {
  return folders.flatMap((folder) => [join(folder, subfolder), folder]).map((folder) => resolveUserPath(path, folder));
}

export function findFile(term: unknown, subfolder: string, context: LookupContext): string {
  const path = textIn(term);
  return (
    placesOf(path, subfolder, context).find((place) => existsSync(place)) ??
    fail(`the file ${path} is not found`, `A lookup reads on this machine. Put the file into the folder ${subfolder}.`)
  );
}

export function readText(term: unknown, context: LookupContext, encoding: unknown = 'utf-8'): string {
  const file = findFile(term, 'files', context);
  const decoding = encodingOf(textIn(encoding));
  const content = contentOf(file);
  if (!isVaulted(content)) return content.toString(decoding);
  const text = openVault(content, file).toString(decoding);
  context.markSecret(text.trim());
  return text;
}

function contentOf(file: string): Buffer {
  try {
    return readUserFile(file);
  } catch (error) {
    return fail(`cannot read ${file}: ${causeOf(error)}`, 'Name a file that you may read.');
  }
}
