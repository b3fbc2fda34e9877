import { stringify } from 'yaml';
import { InputError } from '../../errors.ts';
import { type ExportKind, exportDocuments } from '../../project/export.ts';
import type { InventoryOptions } from '../options.ts';
import { printFile } from '../output.ts';
import { openInventory } from '../request.ts';

const LABEL = '[a-z\\d]([a-z\\d-]*[a-z\\d])?';
const VALID = {
  name: new RegExp(`^(?=.{1,253}$)${LABEL}(\\.${LABEL})*$`),
  namespace: new RegExp(`^(?=.{1,63}$)${LABEL}$`),
};

export async function run(
  kind: ExportKind,
  options: InventoryOptions & { name?: string; namespace?: string },
): Promise<void> {
  const { name = 'proxy-settings', namespace } = options;
  if (kind !== 'proxy-secret' && (options.name ?? namespace) !== undefined) {
    throw new InputError({
      message: kind === 'ingress-nginx' ? 'Helm values have no name' : 'OpenShift fixes the names of these objects',
      remedy: 'Leave out --name and --namespace.',
    });
  }
  for (const flag of ['name', 'namespace'] as const) {
    const value = { name, namespace }[flag];
    if (value !== undefined && !VALID[flag].test(value)) {
      throw new InputError({
        message: `Kubernetes would refuse --${flag} "${value}"`,
        remedy: 'Use lower-case letters, digits and "-".',
      });
    }
  }
  const documents = await exportDocuments(kind, openInventory(undefined, options), { name, namespace });
  // kubectl reads YAML 1.1, where more words need quotes.
  printFile(documents.map((document) => stringify(document, { lineWidth: 0, version: '1.1' })).join('---\n'));
}
