import { writeFileSync } from 'node:fs';
import { causeOf, errorCode, InputError } from '../../errors.ts';
import { readPackageFile } from '../../package-files.ts';
import { print, printFile } from '../output.ts';

export function run(file = 'inventory.yaml'): void {
  const starter = readPackageFile('inventory/starter.yaml');
  if (file === '-') return printFile(starter);
  try {
    writeFileSync(file, starter, { flag: 'wx' });
  } catch (error) {
    const [message, remedy] =
      errorCode(error) === 'EEXIST'
        ? ['it exists already, and is left as it is', 'Name another file, or "-" to print.']
        : [`cannot be written: ${causeOf(error)}`, 'Name a file in a folder that you can write.'];
    throw new InputError({ place: file, message, remedy });
  }
  print([
    `Wrote ${file}. Put your own nodes in it, then run \`provision plan${file === 'inventory.yaml' ? '' : ` ${file}`}\`.`,
  ]);
}
