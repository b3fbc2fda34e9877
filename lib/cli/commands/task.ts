import { existsSync } from 'node:fs';
import { TASKS } from '../../../tasks/index.ts';
import type { Task } from '../../engine/task.ts';
import { InputError } from '../../errors.ts';
import { isModulePath } from '../../playbook/read/playbook.ts';
import { noSuchTask } from '../../project/compose.ts';
import { converge } from '../converge.ts';
import type { ChangeOptions } from '../options.ts';
import { paint, printSuccess } from '../output.ts';
import { choiceOf, inventoryPaths, playbookRequest } from '../request.ts';
import { printProblems } from '../views/problems.ts';
import { table } from '../views/words.ts';

export async function run(names: string[], options: ChangeOptions & { list?: boolean }): Promise<number | void> {
  // Only an inventory can bring more tasks than the built-in ones.
  const hasInventory = inventoryPaths(undefined, options).some((file) => existsSync(file));
  if (options.list) return list(hasInventory ? (await playbookRequest(undefined, options)).tasks : TASKS, options);
  const builtIn = TASKS.map(({ name }) => name);
  if (names.length === 0)
    throw new InputError({ message: 'no task is named', remedy: `Choose from: ${builtIn.join(', ')}.` });
  const unknown = names.filter((name) => !hasInventory && !builtIn.includes(name) && !isModulePath(name));
  if (unknown.length > 0) throw new InputError(...unknown.map((name) => noSuchTask(name, TASKS)));

  const request = await playbookRequest(undefined, options, { ...choiceOf(options), only: names });
  for (const name of (request.only ?? []).filter((task) => request.inventory.settings.get(task) === undefined)) {
    const message = `the task ${name} has nothing to do: the inventory leaves its section out`;
    printProblems('warning', { place: request.inventory.file, message });
  }
  return converge(request, options);
}

function list(tasks: Task[], options: ChangeOptions): void {
  const named = tasks.filter(({ playbook }) => playbook === undefined).map(({ name, summary }) => ({ name, summary }));
  const rows = named.map(({ name, summary }) => [paint('bold', name), summary]);
  printSuccess(options, { tasks: named }, table(rows, ''));
}
