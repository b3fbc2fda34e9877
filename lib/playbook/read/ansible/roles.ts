// Finds roles, and reads their defaults, variables, dependencies, handlers and tasks.
import { basename, dirname, join } from 'node:path';
import { remember, unique } from '../../../collections.ts';
import { isMapping } from '../../../document/ansible-values.ts';
import type { Path } from '../../../document/shape.ts';
import { InputError, type Problem } from '../../../errors.ts';
import { resolveUserPath } from '../../../paths.ts';
import { validateArgumentSpec } from '../../modules/ansible/flow/validate-argument-spec.ts';
import type { RoleOptions } from '../../modules/module.ts';
import { type Block, flatten, type Item, isBlock, type Origin, type Role, type Statement } from '../model.ts';
import { type Variables, variablesAt } from '../variables.ts';
import { isKeyword, OF_BLOCKS } from './keywords.ts';
import { readSettings, type Settings } from './settings.ts';
import { stepOf } from './step.ts';
import { findNamed, isFolder, readVariables } from './variable-files.ts';

export interface RoleFiles {
  warnings: Problem[];
  open(file: string): { value: unknown; origin: Origin };
  tasksIn(file: string, role?: string): Item[];
  keywords(typed: Record<string, unknown>, origin: Origin, path: Path): Statement;
}

interface Loaded {
  role: Role;
  steps: Item[];
  allowsDuplicates: boolean;
}

export class Roles {
  /** Of all that were read. */
  readonly folders = new Set<string>();
  /** The `collections` of the plays. */
  readonly collections: string[] = [];
  readonly #files: RoleFiles;
  readonly #folder: string;
  readonly #loaded = new Map<string, Loaded>();
  readonly #loading: string[] = [];
  #settings: Settings | undefined;

  constructor(files: RoleFiles, playbookFolder: string) {
    this.#files = files;
    this.#folder = playbookFolder;
  }

  get settings(): Settings {
    if (!this.#settings) this.#files.warnings.push(...(this.#settings = readSettings(this.#folder)).warnings);
    return this.#settings;
  }

  /** The entries of `roles`, or of a role's `dependencies`. What is no keyword in an entry is a parameter. */
  list(entries: unknown, origin: Origin, path: Path): Block[] {
    return [entries ?? []].flat().map((entry, index) => {
      const { role, name = role, ...rest } = isMapping(entry) ? entry : { role: entry };
      const own = Object.entries(rest);
      const [keywords = {}, parameters] = [true, false].map((is) =>
        Object.fromEntries(own.filter(([key]) => (key !== 'port' && isKeyword(key, OF_BLOCKS)) === is)),
      );
      const statement = this.#files.keywords(keywords, origin, [...path, index]);
      return this.use(String(role ?? name), statement, {}, variablesAt(origin, statement.path, parameters));
    });
  }

  use(name: string, statement: Statement, options: RoleOptions, parameters: Variables = new Map()): Block {
    const folder = this.#find(name, statement);
    const { role, steps, allowsDuplicates } = remember(this.#loaded, JSON.stringify([folder, options]), () =>
      this.#load(name, folder, statement, options),
    );
    const { when, tags, vars } = statement.data;
    const values = [...parameters].map(([key, { value }]) => [key, value]);
    const identity =
      (options.allow_duplicates ?? allowsDuplicates)
        ? undefined
        : JSON.stringify([folder, options.tasks_from, when, tags, vars, values]);
    return { ...statement, steps, role: { role, parameters, identity, isPublic: options.public ?? true } };
  }

  #load(typed: string, folder: string, { origin, path }: Statement, options: RoleOptions): Loaded {
    const refuse = (message: string, remedy: string): never => {
      throw new InputError({ place: origin.placeOf(path), message, remedy });
    };
    const key = `${folder} ${options.tasks_from}`;
    if (this.#loading.includes(key))
      refuse(
        `the role ${typed} needs itself, directly or through others`,
        'Delete one of the dependencies or imports.',
      );
    const nameIn = (part: 'tasks' | 'handlers' | 'vars' | 'defaults'): string => {
      const name = options[`${part}_from`];
      if (name && !findNamed(join(folder, part), name))
        refuse(`the role ${typed} has no ${part}/${name}`, `Look in ${join(folder, part)}.`);
      return name ?? 'main';
    };
    const itemsIn = (part: 'tasks' | 'handlers'): Item[] => {
      const file = findNamed(join(folder, part), nameIn(part), 'file');
      return file ? this.#files.tasksIn(file, folder) : [];
    };
    this.folders.add(folder);
    this.#loading.push(key);
    try {
      const meta = this.#meta(folder, 'main');
      const { dependencies, allow_duplicates } = Object(meta?.value) as Record<string, unknown>;
      const needed = meta ? this.list(dependencies, { ...meta.origin, role: folder }, ['dependencies']) : [];
      const role: Role = {
        name: /^[.~/]/.test(typed) ? basename(folder) : typed,
        folder,
        defaults: readVariables(join(folder, 'defaults'), nameIn('defaults')),
        vars: readVariables(join(folder, 'vars'), nameIn('vars')),
        handlers: itemsIn('handlers'),
        dependencies: unique(needed.flatMap(({ role: use }) => (use ? [...use.role.dependencies, use.role] : []))),
      };
      const checks =
        options.rolespec_validate === false ? [] : this.#argumentCheck(folder, nameIn('tasks').replace(/\.ya?ml$/, ''));
      return { role, steps: [...needed, ...checks, ...itemsIn('tasks')], allowsDuplicates: allow_duplicates === true };
    } finally {
      this.#loading.pop();
    }
  }

  #meta(folder: string, name: string): ReturnType<RoleFiles['open']> | undefined {
    const file = findNamed(join(folder, 'meta'), name, 'file');
    return file === undefined ? file : this.#files.open(file);
  }

  #argumentCheck(folder: string, entry: string): Item[] {
    const meta = this.#meta(folder, 'argument_specs') ?? this.#meta(folder, 'main');
    const options: unknown = Object(meta?.value).argument_specs?.[entry]?.options;
    if (!meta || !options) return [];
    const path = ['argument_specs', entry];
    const statement = { origin: meta.origin, path, data: { name: 'check the arguments', tags: ['always'] } };
    return [stepOf(validateArgumentSpec, statement, [{ value: { argument_spec: options }, path }])];
  }

  #find(name: string, { origin, path }: Statement): string {
    const { rolesPath, collectionsPath } = this.settings;
    const inCollections = [name, ...this.collections.map((collection) => `${collection}.${name}`)].flatMap((full) => {
      const [, namespace, collection = '', role = ''] = /^(\w+)\.(\w+)\.([\w.]+)$/.exec(full) ?? [];
      const roots = [join(this.#folder, 'collections'), ...collectionsPath].map((root) =>
        root.replace(/\/ansible_collections$/, ''),
      );
      return namespace
        ? roots.map((root) => join(root, 'ansible_collections', namespace, collection, 'roles', ...role.split('.')))
        : [];
    });
    const own = origin.role ? [dirname(origin.role)] : [join(origin.folder, 'roles')];
    const folders = unique([
      ...(origin.role ? [] : own),
      join(this.#folder, 'roles'),
      ...rolesPath,
      ...own,
      this.#folder,
      origin.folder,
    ]);
    const found = [...inCollections, ...folders.map((folder) => resolveUserPath(name, folder))].find(isFolder);
    if (found) return found;
    const remedy = `It was looked for in ${folders.join(', ')}. Install it with ansible-galaxy, or set ANSIBLE_ROLES_PATH.`;
    throw new InputError({ place: origin.placeOf(path), message: `there is no role "${name}"`, remedy });
  }
}

/** The roles whose defaults, variables and handlers a play has from its start, each after those that it needs. */
export function publicRolesIn(items: Item[]): Role[] {
  const uses = flatten(items).flatMap((item) => (isBlock(item) && item.role?.isPublic ? item.role : []));
  return unique(uses.flatMap(({ role }) => [...role.dependencies, role]));
}
