import type { ImportOptions } from '../../import/source.ts';
import { importInventory } from '../../project/import.ts';
import { EXIT } from '../exit-status.ts';
import { printError, printFile } from '../output.ts';
import { problemLines } from '../views/problems.ts';

export async function run(path: string, options: ImportOptions): Promise<number> {
  const { yaml, isWhole, isValid, notes, handover } = await importInventory(path, options);
  printFile(yaml);
  printError([
    ...notes.flatMap((note) => problemLines('warning', note)),
    ...problemLines('note', { message: 'stop the old tool from writing the same files', remedy: handover }),
    ...(isWhole
      ? problemLines('note', {
          message: isValid ? 'the result is valid' : 'the result is not valid yet',
          remedy: `Save it in this folder as inventory.yaml, ${isValid ? '' : 'mend it, '}and run \`provision plan --adopt\`.`,
        })
      : []),
  ]);
  return EXIT.done;
}
