import { stringify } from 'yaml';
import { InputError } from '../../errors.ts';
import { type ExportKind, type ExportOptions, exportDocuments, flagsOf } from '../../project/export.ts';
import type { InventoryOptions } from '../options.ts';
import { printFile } from '../output.ts';
import { openInventory } from '../request.ts';
import { printProblems } from '../views/problems.ts';

const LABEL = '[a-z\\d]([a-z\\d-]*[a-z\\d])?';
const ONE_LABEL = new RegExp(`^(?=.{1,63}$)${LABEL}$`);
const VALID = {
  name: new RegExp(`^(?=.{1,253}$)${LABEL}(\\.${LABEL})*$`),
  namespace: ONE_LABEL,
  container: ONE_LABEL,
};

export async function run(kind: ExportKind, options: InventoryOptions & ExportOptions): Promise<void> {
  for (const flag of ['name', 'namespace', 'container'] as const) checkFlag(kind, flag, [options[flag] ?? []].flat());
  const { documents, warnings = [] } = await exportDocuments(kind, openInventory(undefined, options), options);
  printProblems('warning', ...warnings);
  // kubectl reads YAML 1.1, where more words need quotes.
  const style = { lineWidth: 0, version: '1.1', aliasDuplicateObjects: false } as const;
  printFile(documents.map((document) => stringify(document, style)).join('---\n'));
}

function checkFlag(kind: ExportKind, flag: keyof ExportOptions, values: string[]): void {
  const taken = flagsOf(kind);
  if (values.length > 0 && !taken.includes(flag)) {
    const others = taken.map((other) => `--${other}`).join(' and ');
    throw new InputError({
      message: `--${flag} has no meaning for ${kind}`,
      remedy: others ? `Leave it out. This export takes ${others}.` : 'Leave it out.',
    });
  }
  const wrong = values.find((value) => !VALID[flag].test(value));
  if (wrong !== undefined) {
    throw new InputError({
      message: `Kubernetes would refuse --${flag} "${wrong}"`,
      remedy: 'Use lower-case letters, digits and "-".',
    });
  }
}
