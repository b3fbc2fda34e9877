// What the steps of a run get from the inventory and the command line.
import { drainHooks, drainPeers } from '../../tasks/traffic/index.ts';
import { remember } from '../collections.ts';
import type { Inventory, Node } from '../inventory/inventory.ts';
import type { StepEnvironment } from '../playbook/playbook.ts';
import type { AnsibleFiles } from '../playbook/read/ansible/files.ts';
import { allItems, readAllTasks } from '../playbook/read/ansible/unsupported.ts';
import { inventoryVariables } from '../playbook/read/ansible/variable-files.ts';
import type { Item } from '../playbook/read/model.ts';
import { chooseTags } from '../playbook/read/tags.ts';
import type { Variables } from '../playbook/read/variables.ts';
import type { RunRequest } from '../playbook/runner/request.ts';
import { foldersOf, keysOf } from './open.ts';
import { overridesOf } from './overrides.ts';

type Choice = NonNullable<RunRequest['choice']>;

/** `tags` are those that no item has. */
export function environmentOf(
  inventory: Inventory,
  choice: Choice,
  files: AnsibleFiles,
  items: Item[],
  tags: string[],
): StepEnvironment {
  const keys = keysOf(inventory);
  const variables = new Map<Node, Variables>();
  const known = (): string[] => {
    readAllTasks(files, items);
    return [...tags, ...allItems(files, items).flatMap(({ data }) => data.tags ?? [])];
  };
  return {
    inventory,
    drain: { hooks: drainHooks, peers: drainPeers },
    secrets: keys.secrets,
    secretsUsed: new Set(),
    variablesOf: (node) => remember(variables, node, () => keys.variablesOf(node)),
    ansibleVariablesOf: inventoryVariables(keys, foldersOf(inventory)),
    overrides: overridesOf(choice),
    tags: chooseTags(choice, known),
    files,
    sources: new Map(),
  };
}
