import { statSync } from 'node:fs';
import { join } from 'node:path';
import { TASKS } from '../../../tasks/index.ts';
import { FILL_IN } from '../../document/text-errors.ts';
import { InputError, type Problem } from '../../errors.ts';
import { importFile } from '../../import/convert.ts';
import type { ImportOptions } from '../../import/source.ts';
import { parseInventory } from '../../inventory/load.ts';
import { EXIT } from '../exit-status.ts';
import { printError, printFile } from '../output.ts';
import { problemLines } from '../views/problems.ts';

const NAMES_IN_A_FOLDER = ['hosts', 'inventory'].flatMap((name) =>
  ['.yaml', '.yml', '.ini', ''].map((end) => name + end),
);

// Makes an inventory of a fragment. It goes last, so that faults keep their line numbers.
const STAND_IN_NODES = 'nodes: [{ name: balancer, address: 192.0.2.1, roles: [balancer] }]\n';

export async function run(path: string, options: ImportOptions): Promise<number> {
  const { yaml, isWhole, notes, handover } = await importFile(fileAt(path), options);
  printFile(yaml);
  const faults = faultsOf(isWhole ? yaml : yaml + STAND_IN_NODES);
  const isReady = faults.length === 0;
  printError([
    ...[...notes, ...faults.filter(({ message }) => !message.includes(FILL_IN))].flatMap((note) =>
      problemLines('warning', note),
    ),
    ...problemLines('note', { message: 'stop the old tool from writing the same files', remedy: handover }),
    ...(isWhole
      ? problemLines('note', {
          message: isReady ? 'the result is valid' : 'the result is not valid yet',
          remedy: `Save it in this folder as inventory.yaml, ${isReady ? '' : 'mend it, '}and run \`provision plan --adopt\`.`,
        })
      : []),
  ]);
  return EXIT.done;
}

/** Ansible's own commands take an inventory's folder. */
function fileAt(path: string): string {
  const isFile = (candidate: string): boolean => {
    try {
      return statSync(candidate).isFile();
    } catch {
      return false;
    }
  };
  return NAMES_IN_A_FOLDER.map((name) => join(path, name)).find(isFile) ?? path;
}

function faultsOf(yaml: string): Problem[] {
  try {
    parseInventory(yaml, 'result', TASKS);
    return [];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return error.problems;
  }
}
