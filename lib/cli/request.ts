import { InputError } from '../errors.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { selectHosts } from '../inventory/select.ts';
import type { RunRequest } from '../playbook/runner/request.ts';
import { type Choice, type Composition, compose, composeSite } from '../project/compose.ts';
import { openInventoryFile } from '../project/open.ts';
import { commandLine } from '../remote/quote.ts';
import type { ChangeOptions, InventoryOptions } from './options.ts';
import { narrowToShard } from './shard.ts';
import { printProblems } from './views/problems.ts';

/** Reads the inventory that the command line names, and prints its warnings. */
export function openInventory(positional: string | undefined, options: InventoryOptions): Inventory {
  const other = options.inventory?.find((file) => file !== positional);
  if (positional !== undefined && other !== undefined) {
    throw new InputError({
      message: `two inventories are named: ${positional} and ${other}`,
      remedy: 'Name one. To merge them, give each with -i, the base first.',
    });
  }
  const inventory = openInventoryFile(inventoryPaths(positional, options));
  printProblems('warning', ...inventory.warnings);
  return inventory;
}

export function inventoryPaths(positional: string | undefined, options: InventoryOptions): string[] {
  return options.inventory ?? [positional ?? (process.env.PROVISION_INVENTORY || 'inventory.yaml')];
}

/** The command line that applies a saved plan to the inventory that it was made from. */
export function applyCommand({ namedFiles }: Inventory, plan: string): string {
  const isDefault = namedFiles.join() === inventoryPaths(undefined, {}).join();
  const flags = isDefault ? [] : namedFiles.flatMap((file) => ['-i', file]);
  return commandLine('provision', 'apply', '--plan', plan, ...flags);
}

/** The run of site.yaml that the command line asks for. */
export function siteRequest(positional: string | undefined, options: ChangeOptions): RunRequest {
  return requestOf(composeSite(openInventory(positional, options), choiceOf(options)), options);
}

/** The run of the playbook that the command line or the inventory names. */
export async function playbookRequest(
  positional: string | undefined,
  options: ChangeOptions,
  choice: Choice = choiceOf(options),
): Promise<RunRequest> {
  const composition = await compose(openInventory(positional, options), choice);
  printProblems('warning', ...(composition.playbook.warnings ?? []));
  return requestOf(composition, options);
}

export function choiceOf({ playbook, ansible, tags, skipTags, var: variables }: ChangeOptions): Choice {
  return { playbook, ansible, tags, skipTags, ...variables };
}

function requestOf(composition: Composition, options: ChangeOptions): RunRequest {
  const { adopt, force, ignoreWindow, batch, skipSecrets, maxFailures, concurrency, shard, restart } = options;
  const flags = {
    adopt,
    force,
    ignoreWindow,
    batch,
    skipSecrets,
    maxFailures,
    concurrency,
    shard,
    noRestart: restart === false,
  };
  const selected = selectHosts(options.hosts, composition.inventory.allNodes);
  const hosts = shard ? narrowToShard(selected, shard, options.hosts) : selected;
  return { ...composition, ...flags, hosts, command: ['provision', ...process.argv.slice(2)].join(' ') };
}

/** Without the retired nodes, unless `--hosts` has chosen. */
export function inService(request: RunRequest, { hosts }: InventoryOptions): RunRequest {
  return hosts === undefined ? { ...request, hosts: request.hosts.filter(({ retired }) => !retired) } : request;
}
