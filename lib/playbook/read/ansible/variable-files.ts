// Files of variables: a role's defaults and vars, group_vars, host_vars, and what steps include.
import { readdirSync, statSync } from 'node:fs';
import { extname, join } from 'node:path';
import { remember } from '../../../collections.ts';
import { isMapping } from '../../../document/ansible-values.ts';
import { parseAnsibleYaml } from '../../../document/ansible-yaml.ts';
import { readSource } from '../../../document/text-file.ts';
import { attempt, InputError } from '../../../errors.ts';
import type { Node } from '../../../inventory/inventory.ts';
import type { PlaybookKeys } from '../inventory-keys.ts';
import { mergeVariables, type Variables, variablesAt } from '../variables.ts';

export const EXTENSIONS = ['', '.yml', '.yaml', '.json'];

export function readVariableFile(file: string): Variables {
  return parseVariableFile(readSource(file), file);
}

export function parseVariableFile(text: string, file: string): Variables {
  const document = parseAnsibleYaml(text, file);
  const { value, isSecret } = document;
  if (value !== null && !isMapping(value))
    throw new InputError({ place: file, message: 'expected a mapping of variables' });
  return new Map(
    [...variablesAt(document, [], value ?? {})].map(([name, variable]) => [name, { ...variable, isSecret }]),
  );
}

/** NAME, NAME.yml and the like, whichever comes first. A folder stands for all its files. */
export function readVariables(folder: string, name: string): Variables {
  const path = findNamed(folder, name);
  return mergeVariables(...(path ? filesAt(path) : []).map(readVariableFile));
}

export function findNamed(folder: string, name: string, only?: 'file'): string | undefined {
  const fits = (path: string): boolean | undefined => attempt(() => statSync(path).isFile() || !only);
  return EXTENSIONS.map((extension) => join(folder, name + extension)).find(fits);
}

export function isFolder(path: string): boolean {
  return attempt(() => statSync(path).isDirectory()) ?? false;
}

/** In order, without hidden files and backups. */
export function filesAt(path: string): string[] {
  if (!isFolder(path)) return [path];
  return readdirSync(path)
    .filter((name) => !/^\.|~$/.test(name))
    .toSorted()
    .map((name) => join(path, name))
    .filter((inner) => (isFolder(inner) ? [''] : EXTENSIONS).includes(extname(inner)))
    .flatMap(filesAt);
}

/** A node's variables from the inventory, and from group_vars and host_vars beside its files and beside a playbook. */
export function inventoryVariables(
  keys: PlaybookKeys,
  inventoryFolders: string[],
): (node: Node, playbookFolder: string) => Variables {
  const files = new Map<string, Variables>();
  const byNode = new Map<string, Variables>();
  return (node, playbookFolder) =>
    remember(byNode, `${node.name} ${playbookFolder}`, () => {
      const read = (subfolder: string, names: string[]): Variables[] =>
        [...new Set([...inventoryFolders, playbookFolder])].flatMap((folder) =>
          names.map((name) =>
            remember(files, join(folder, subfolder, name), () => readVariables(join(folder, subfolder), name)),
          ),
        );
      return mergeVariables(
        keys.commonVariables,
        ...read('group_vars', ['all']),
        keys.groupVariablesOf(node),
        ...read('group_vars', [...node.roles, ...(node.groups ?? [])]),
        keys.nodeVariablesOf(node),
        ...read('host_vars', [node.name]),
      );
    });
}
