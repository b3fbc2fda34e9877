import { writeFileSync } from 'node:fs';
import { causeOf, errorCode, InputError } from '../../errors.ts';
import { readPackageFile } from '../../package-files.ts';
import { EXIT } from '../exit-status.ts';
import { print, printFile } from '../output.ts';

export function run(file = 'inventory.yaml'): number {
  const starter = readPackageFile('inventory/starter.yaml');
  if (file === '-') {
    printFile(starter);
    return EXIT.done;
  }
  try {
    writeFileSync(file, starter, { flag: 'wx' });
  } catch (error) {
    throw new InputError(
      errorCode(error) === 'EEXIST'
        ? {
            place: file,
            message: 'it exists already, and is left as it is',
            remedy: 'Name another file, or "-" to print.',
          }
        : {
            place: file,
            message: `cannot be written: ${causeOf(error)}`,
            remedy: 'Name a file in a folder that you can write.',
          },
    );
  }
  print([
    `Wrote ${file}. Put your own nodes in it, then run \`provision plan${file === 'inventory.yaml' ? '' : ` ${file}`}\`.`,
  ]);
  return EXIT.done;
}
