// Loads users' tasks. Node 20 runs no TypeScript, and "provision" need not be installed beside a task, so each module is
// compiled to CommonJS here and given this very program's API.
import { existsSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { compileFunction } from 'node:vm';
import { readSource } from '../document/text-file.ts';
import type { Task } from '../engine/task.ts';
import { InputError, NodeError } from '../errors.ts';
import * as api from '../task-api.ts';

type Module = { exports: Record<string, unknown> };

const EXAMPLE = "export default defineTask({ name: 'motd', summary: '...', describe: () => ({ resources: [] }) });";
const ENDINGS = ['', '.ts', '.js', '/index.ts', '/index.js'];

/** The task that a module exports. `loaded` lets the tasks of one run share what they import. */
export function loadTask(file: string, loaded: Map<string, Module>): Task {
  const { exports } = blamed(file, () => load(file, loaded));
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
        ? (...args: unknown[]) => blamed(file, () => Reflect.apply(value, task, args))
        : value,
    ],
  );
  const safe = Object.fromEntries(guarded) as Task;
  return {
    ...safe,
    keepsOrder: true,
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

function load(file: string, loaded: Map<string, Module>): Module {
  const known = loaded.get(file);
  if (known) return known;
  const source = readSource(file, "A task's path starts at the folder of the file that names it.");
  const module: Module = { exports: {} };
  loaded.set(file, module);
  const { transform } = createRequire(import.meta.url)('sucrase') as typeof import('sucrase');
  const { code } = transform(source, {
    transforms: file.endsWith('ts') ? ['typescript', 'imports'] : ['imports'],
    filePath: file,
  });
  const nodeRequire = createRequire(file);
  const require = (name: string): unknown => {
    if (name === 'provision') return api;
    const own = /^\.\.?\//.test(name) && !name.endsWith('.json') ? findModule(resolve(dirname(file), name)) : undefined;
    return own ? load(own, loaded).exports : nodeRequire(name);
  };
  const meta = { url: pathToFileURL(file).href, filename: file, dirname: dirname(file) };
  const names = ['module', 'exports', 'require', '__filename', '__dirname', '__importMeta'];
  const run = compileFunction(code.replaceAll(/\bimport\.meta\b/g, '__importMeta'), names, { filename: file });
  run(module, module.exports, require, file, meta.dirname, meta);
  return module;
}

// TypeScript has people write ".js" for a ".ts" file.
function findModule(path: string): string | undefined {
  return [...ENDINGS.map((ending) => `${path}${ending}`), path.replace(/js$/, 'ts')].find(
    (candidate) => existsSync(candidate) && statSync(candidate).isFile(),
  );
}

function blamed<T>(file: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof InputError || error instanceof NodeError) throw error;
    const { message = String(error), stack = '', loc } = Object(error) as Partial<Error> & { loc?: { line: number } };
    const line = loc?.line ?? /^:(\d+)/.exec(stack.split(file)[1] ?? '')?.[1];
    throw new InputError({
      place: line ? `${file}:${line}` : file,
      message: message.split('\n')[0] ?? '',
      remedy: "The task's own code failed.",
    });
  }
}
