import { TASKS } from '../../tasks/index.ts';
import { FILL_IN } from '../document/text-errors.ts';
import { InputError, type Problem } from '../errors.ts';
import { importFile } from '../import/convert.ts';
import type { ImportOptions } from '../import/source.ts';
import { parseInventory } from '../inventory/load.ts';

type Imported = Awaited<ReturnType<typeof importFile>> & { isValid: boolean };

// Makes an inventory of a fragment. It goes last, so that faults keep their line numbers.
const STAND_IN_NODES = 'nodes: [{ name: balancer, address: 192.0.2.1, roles: [balancer] }]\n';

/** Converts another tool's file and validates the result. Its faults join the notes. */
export async function importInventory(path: string, options: ImportOptions): Promise<Imported> {
  const imported = await importFile(path, options);
  const faults = faultsOf(imported.isWhole ? imported.yaml : imported.yaml + STAND_IN_NODES);
  const notes = [...imported.notes, ...faults.filter(({ message }) => !message.includes(FILL_IN))];
  return { ...imported, notes, isValid: faults.length === 0 };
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
