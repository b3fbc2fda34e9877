import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { InputError } from '../errors.ts';
import { recognise } from './formats.ts';

/** Where the errors of `read` are in another tool's file, says so in their place. */
export function explainForeign<T>(files: { file: string; text: string }[], read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    for (const { file, text } of files) {
      const isFaulty = files.length === 1 || error.problems.some(({ place }) => place?.startsWith(`${file}:`));
      const { format } = isFaulty ? recognise(text, file) : {};
      if (!format) continue;
      throw new InputError({
        place: file,
        message: `this is ${format.name}, not an inventory of provision`,
        remedy: format.isFragment
          ? appendingHint(file)
          : `Convert it: provision import ${file} > ${existsSync('inventory.yaml') ? 'imported' : 'inventory'}.yaml`,
      });
    }
    throw error;
  }
}

function appendingHint(file: string): string {
  const target = resolve(file) === resolve('inventory.yaml') ? 'INVENTORY' : 'inventory.yaml';
  const start = existsSync(target) ? '' : ' (`provision init` starts one)';
  return `Add it to an inventory that has your nodes${start}: provision import ${file} >> ${target}`;
}
