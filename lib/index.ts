// The package as a library: the task API, and what the command line does.
import type { Report } from './engine/report.ts';
import type { Task } from './engine/task.ts';
import type { Inventory } from './inventory/inventory.ts';
import { selectHosts } from './inventory/select.ts';
import type { RunRequest } from './playbook/runner/request.ts';
import { applyRun, planRun } from './playbook/runner/run.ts';
import { compose } from './project/compose.ts';
import { openInventoryFile } from './project/open.ts';

export * from './api/deprecated.ts';
export * from './api/tasks.ts';
export type { RunEvent } from './engine/events.ts';
export type { NodeReport, NodeStatus, Report, ReportedChange } from './engine/report.ts';

type Passed = 'adopt' | 'force' | 'noRestart' | 'batch' | 'maxFailures' | 'concurrency' | 'sudoPassword' | 'signal';

/** The flags of `provision apply`. */
export interface RunOptions extends Pick<RunRequest, Passed> {
  playbook?: string;
  /** In place of `playbook`: one with Ansible's meanings. */
  ansible?: string;
  /** As `provision task`: only these, each a name, the path of a module, or what `defineTask` returned. */
  tasks?: (string | Task)[];
  /** A selector. */
  hosts?: string;
  tags?: string[];
  skipTags?: string[];
  vars?: Record<string, unknown>;
  onEvent?: RunRequest['emit'];
}

/** Merges `more` over `file`, as a repeated `-i` does. Throws an InputError with all that is wrong, resolves no secret and connects nowhere. */
export function loadInventory(file: string, ...more: string[]): Inventory {
  return openInventoryFile([file, ...more]);
}

/** What `apply` would do. Bad input rejects with an InputError; what goes wrong on a node is in the report. */
export async function plan(
  inventory: Inventory,
  options: RunOptions & { skipSecrets?: boolean } = {},
): Promise<Report> {
  return planRun(await requestOf(inventory, options));
}

/** Converges the nodes. When there are changes, `approve` sees their plan first, with the nodes already locked. */
export async function apply(
  inventory: Inventory,
  { approve, ...options }: RunOptions & { approve?: (plan: Report) => boolean | Promise<boolean> } = {},
): Promise<Report> {
  return applyRun(await requestOf(inventory, options), approve && (async (report) => approve(report)));
}

async function requestOf(inventory: Inventory, options: RunOptions): Promise<RunRequest> {
  const { playbook, ansible, tasks, hosts, tags, skipTags, vars, onEvent, ...passed } = options;
  return {
    ...passed,
    ...(await compose(inventory, { playbook, ansible, only: tasks, tags, skipTags, vars })),
    hosts: selectHosts(hosts, inventory.allNodes),
    emit: onEvent,
    command: 'the provision library',
  };
}
