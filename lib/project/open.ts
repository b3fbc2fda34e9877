import { dirname, resolve } from 'node:path';
import { TASKS } from '../../tasks/index.ts';
import { remember } from '../collections.ts';
import { parseYaml } from '../document/parse.ts';
import type { Task } from '../engine/task.ts';
import { InputError } from '../errors.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { loadInventory } from '../inventory/load.ts';
import { resolveUserPath } from '../paths.ts';
import { type PlaybookKeys, playbookKeys } from '../playbook/read/inventory-keys.ts';
import { loadTask } from './modules.ts';

/** The built-in tasks, and the users' own as they come to light. */
export class TaskList {
  readonly all = [...TASKS];
  readonly #byFile = new Map<string, Task>();
  readonly #modules = {};

  get own(): Task[] {
    return this.all.slice(TASKS.length);
  }

  load(file: string): Task {
    return remember(this.#byFile, file, () => this.add(loadTask(file, this.#modules), file));
  }

  add(task: Task, place?: string): Task {
    if (this.all.some(({ name }) => name === task.name))
      throw new InputError({
        place,
        message: `there is a task "${task.name}" already`,
        remedy: 'Give it another name.',
      });
    this.all.push(task);
    return task;
  }

  copy(): TaskList {
    const copy = new TaskList();
    copy.all.push(...this.own);
    for (const [file, task] of this.#byFile) copy.#byFile.set(file, task);
    return copy;
  }
}

const taskLists = new WeakMap<Inventory['settings'], TaskList>();

/** Reads an inventory, with the sections that the tasks in its `tasks` list bring. */
export function openInventoryFile(file: string): Inventory {
  const tasks = new TaskList();
  const inventory = loadInventory(file, (text) => {
    for (const module of modulesIn(text, file)) tasks.load(module);
    return [...tasks.all, playbookKeys];
  });
  taskLists.set(inventory.settings, tasks);
  return inventory;
}

export function tasksOf({ settings }: Inventory): TaskList {
  return taskLists.get(settings)?.copy() ?? new TaskList();
}

export function keysOf({ settings }: Inventory): PlaybookKeys {
  return settings.get(playbookKeys.name) as PlaybookKeys;
}

// They extend the schema, so they are needed before the inventory can be validated.
function modulesIn(text: string, file: string): string[] {
  if (!/\btasks["']?\s*:/.test(text)) return [];
  const { tasks } = Object(parseYaml(text, file, {}).value) as { tasks?: unknown };
  return [tasks]
    .flat()
    .flatMap((path) => (typeof path === 'string' ? resolveUserPath(path, dirname(resolve(file))) : []));
}
