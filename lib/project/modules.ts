// Loads users' tasks. Node 20 runs no TypeScript, and "provision" need not be installed beside a task, so jiti compiles
// each module and gives it this very program's API.
import { createRequire, Module } from 'node:module';
import { basename } from 'node:path';
import type { ModuleCache } from 'jiti';
import * as deprecatedApi from '../api/deprecated.ts';
import * as tasksApi from '../api/tasks.ts';
import { readSource } from '../document/text-file.ts';
import type { Task } from '../engine/task.ts';
import { InputError, NodeError } from '../errors.ts';

const api = { ...tasksApi, ...deprecatedApi };
const EXAMPLE = "export default defineTask({ name: 'motd', summary: '...', describe: () => ({ resources: [] }) });";

/** The task that a module exports. `cache` lets the tasks of one run share what they import. */
export function loadTask(file: string, cache: ModuleCache): Task {
  const exports = runUserCode(file, () => load(file, cache));
  const found = [exports.default, exports, ...Object.values(exports)].find(
    (value) => typeof (value as Task | undefined)?.describe === 'function',
  ) as Task | undefined;
  if (!found) throw new InputError({ place: file, message: 'it exports no task', remedy: `Write: ${EXAMPLE}` });
  if (!/^[\w-]+$/.test(found.name ?? '')) {
    throw new InputError({
      place: file,
      message: 'its task needs a name of letters, digits, "_" and "-"',
      remedy: `Write: ${EXAMPLE}`,
    });
  }
  return userTask(found, file);
}

/** Makes what the task's own code throws an error that names its file, not a bug of provision. */
export function userTask(task: Task, file = `the task ${task.name}`): Task {
  const guarded = Object.entries({ read: () => ({}), summary: basename(file), ...(task as object) }).map(
    ([key, value]) => [
      key,
      typeof value === 'function'
        ? (...args: unknown[]) => runUserCode(file, () => Reflect.apply(value, task, args))
        : value,
    ],
  );
  const safe = Object.fromEntries(guarded) as Task;
  return {
    ...safe,
    keepsOrder: true,
    refresh: undefined,
    describe(context) {
      const description = safe.describe(context);
      if (
        Array.isArray(description?.resources) &&
        description.resources.every((resource) => typeof resource?.look === 'function')
      )
        return description;
      throw new InputError({
        place: file,
        message: 'describe must return { resources: [...] }, each made by file(), service() or the like',
        remedy: 'It cannot be async: a task only describes.',
      });
    },
  };
}

function load(file: string, cache: ModuleCache): Record<string, unknown> {
  if (cache[file]) return cache[file].exports;
  const source = readSource(file, "A task's path starts at the folder of the file that names it.");
  const { createJiti } = createRequire(import.meta.url)('jiti') as typeof import('jiti');
  const jiti = createJiti(file, { fsCache: false, moduleCache: false, virtualModules: { provision: api } });
  return Object(jiti.evalModule(source, { filename: file, cache, async: false, forceTranspile: true }));
}

function runUserCode<T>(file: string, work: () => T): T {
  // jiti leaves a task's CommonJS files to Node, which would find another copy of provision, or none.
  // oxlint-disable-next-line typescript/unbound-method -- it is called with its `this`
  const { require } = Module.prototype;
  Module.prototype.require = function (name: string): unknown {
    return name === 'provision' ? api : require.call(this, name);
  };
  try {
    return work();
  } catch (error) {
    if (error instanceof InputError || error instanceof NodeError) throw error;
    const { message = String(error), stack = '' } = Object(error) as Partial<Error>;
    const line = /^:(\d+)/.exec(stack.split(file)[1] ?? '')?.[1];
    throw new InputError({
      place: line ? `${file}:${line}` : file,
      message: message.split('\n')[0]?.trim() ?? '',
      remedy: "The task's own code failed.",
    });
  } finally {
    Module.prototype.require = require;
  }
}
