import { dirname, resolve } from 'node:path';
import { TASKS } from '../../tasks/index.ts';
import { remember, unique } from '../collections.ts';
import type { Task } from '../engine/task.ts';
import { InputError } from '../errors.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { loadInventory } from '../inventory/load.ts';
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

/** Reads an inventory of one file or several, with the sections that the tasks in its `tasks` list bring. */
export function openInventoryFile(files: string | string[]): Inventory {
  const tasks = new TaskList();
  const inventory = loadInventory(files, (modules) => {
    for (const module of modules) tasks.load(module);
    return [...tasks.all, playbookKeys];
  });
  taskLists.set(inventory.settings, tasks);
  return inventory;
}

export function tasksOf({ settings }: Inventory): TaskList {
  return taskLists.get(settings)?.copy() ?? new TaskList();
}

/** The folders of its files, each at the rank of its uppermost file. */
export function foldersOf({ files }: Inventory): string[] {
  return unique(files.map((file) => dirname(resolve(file))).toReversed()).toReversed();
}

export function keysOf({ settings }: Inventory): PlaybookKeys {
  return settings.get(playbookKeys.name) as PlaybookKeys;
}
