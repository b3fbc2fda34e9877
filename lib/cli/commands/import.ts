import type { ImportOptions } from '../../import/source.ts';
import { importInventory } from '../../project/import.ts';
import { printFile } from '../output.ts';
import { printProblems } from '../views/problems.ts';

export async function run(path: string, options: ImportOptions): Promise<void> {
  const { yaml, isWhole, isValid, notes, left, handover } = await importInventory(path, options);
  printFile(yaml);
  const verdict = {
    message: isValid ? 'the result is valid' : 'the result is not valid yet',
    remedy: `Save it in this folder as inventory.yaml, ${isValid ? '' : 'mend it, '}and run \`provision plan --adopt\`.`,
  };
  printProblems('warning', ...notes);
  printProblems('note', ...left, { message: 'stop the old tool from writing the same files', remedy: handover });
  if (isWhole) printProblems('note', verdict);
}
