// The task files of one run. Each is read once, whether a playbook imports it or a step includes it.
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { remember } from '../../../collections.ts';
import { isMapping } from '../../../document/ansible-values.ts';
import { readAnsibleYaml } from '../../../document/ansible-yaml.ts';
import type { Path } from '../../../document/shape.ts';
import { InputError, type Problem } from '../../../errors.ts';
import { resolveUserPath } from '../../../paths.ts';
import type { Control, RoleOptions } from '../../modules/module.ts';
import { isTemplate } from '../../template/jinja.ts';
import type { Block, Item, Origin, Role, Statement, Step } from '../model.ts';
import { OF_BLOCKS, readKeywords } from './keywords.ts';
import { type RoleFiles, Roles } from './roles.ts';
import { readStep } from './step.ts';

const IMPORT = /^(?:ansible\.(?:builtin|legacy)\.)?import_(tasks|role)$/;

export class AnsibleFiles implements RoleFiles {
  readonly warnings: Problem[] = [];
  readonly roles: Roles;
  /** All that was read so far, by file. */
  readonly taskFiles = new Map<string, Item[]>();
  readonly #folder: string;
  readonly #reading: string[] = [];

  /** `folder` is the playbook's. */
  constructor(folder: string) {
    this.#folder = folder;
    this.roles = new Roles(this, folder);
  }

  open(file: string): { value: unknown; origin: Origin } {
    const { value, warnings, placeOf } = readAnsibleYaml(file);
    this.warnings.push(...warnings);
    return { value, origin: { dialect: 'ansible', folder: dirname(resolve(file)), placeOf } };
  }

  /** `role` is the folder of the role that the file is read for. */
  tasksIn(file: string, role?: string): Item[] {
    if (this.#reading.includes(file))
      throw new InputError({
        place: file,
        message: 'it imports itself, directly or through others',
        remedy: 'Use `include_tasks` with a `when`.',
      });
    return remember(this.taskFiles, file, () => {
      this.#reading.push(file);
      try {
        const { value, origin } = this.open(file);
        return this.items(value, { ...origin, role }, []);
      } finally {
        this.#reading.pop();
      }
    });
  }

  items(list: unknown, origin: Origin, path: Path): Item[] {
    const refuse = (at: Path, expected: string): never => {
      throw new InputError({
        place: origin.placeOf(at),
        message: `expected ${expected}`,
        remedy: 'Each step starts with "- ", and is a mapping.',
      });
    };
    if (!Array.isArray(list ?? [])) refuse(path, 'a list of steps');
    return ((list ?? []) as unknown[]).map((typed, index) =>
      isMapping(typed) ? this.item(typed, origin, [...path, index]) : refuse([...path, index], 'a step'),
    );
  }

  item(typed: Record<string, unknown>, origin: Origin, path: Path): Item {
    const key = Object.keys(typed).find((one) => IMPORT.test(one));
    if (key) return this.#imported(key, typed, origin, path);
    if (!['block', 'rescue', 'always'].some((part) => part in typed))
      return readStep(typed, origin, path, this.warnings);
    const { block, rescue, always, ...keywords } = typed;
    const part = (name: string, list: unknown): Item[] => this.items(list, origin, [...path, name]);
    return {
      ...this.keywords(keywords, origin, path),
      steps: part('block', block),
      rescue: part('rescue', rescue),
      always: part('always', always),
    };
  }

  /** Of a block, or of the use of a role. These stand before any step, so a mistake in them is refused at once. */
  keywords(typed: Record<string, unknown>, origin: Origin, path: Path): Statement {
    const statement = readKeywords(typed, OF_BLOCKS, { origin, path }, this.warnings);
    if (statement.problems) throw new InputError(...statement.problems);
    return statement;
  }

  /** What a step's `include_tasks` or `include_role` has come to. */
  include(control: Extract<Control, { include: string }>, step: Step, role: Role | undefined): Item[] {
    const { origin, modulePath } = step;
    const applied = this.keywords(isMapping(control.apply) ? control.apply : {}, origin, [...modulePath, 'apply']);
    if (control.include === 'tasks')
      return [{ ...applied, steps: this.tasksIn(this.#find(control.file, step, role?.folder), role?.folder) }];
    return [
      this.roles.use(
        control.name,
        { ...applied, path: control.apply ? applied.path : modulePath },
        { public: false, allow_duplicates: true, ...control.options },
      ),
    ];
  }

  /** An import passes its keywords on to each step. One whose name is a template is looked up when its turn comes. */
  #imported(key: string, typed: Record<string, unknown>, origin: Origin, path: Path): Block {
    const { [key]: body, args, listen, register, changed_when, failed_when, ...keywords } = typed;
    const statement = this.keywords(keywords, origin, path);
    const call = { [key.replace('import_', 'include_')]: body, args, tags: 'always' };
    const step = { ...readStep(call, origin, path, this.warnings), modulePath: [...path, key] };
    if (listen || register || changed_when !== undefined || failed_when !== undefined)
      this.warnings.push({
        place: origin.placeOf(path),
        message: 'on an import, listen, register, changed_when and failed_when have no effect',
      });
    const { file, name, ...options } = Object.fromEntries([...step.args].map(([one, { value }]) => [one, value]));
    if (step.problems || isTemplate(JSON.stringify([file, name, Object.values(options)])))
      return { ...statement, steps: [step] };
    if (step.module.name === 'include_role')
      return this.roles.use(String(name), statement, { allow_duplicates: true, ...(options as RoleOptions) });
    return { ...statement, steps: this.tasksIn(this.#find(String(file), step, origin.role), origin.role) };
  }

  #find(typed: string, { origin, modulePath }: Step, role: string | undefined): string {
    const folders = [
      origin.folder,
      ...(role ? [join(role, 'tasks'), role] : []),
      join(this.#folder, 'tasks'),
      this.#folder,
    ];
    const file = folders.map((folder) => resolveUserPath(typed, folder)).find(existsSync);
    if (file) return file;
    throw new InputError({
      place: origin.placeOf(modulePath),
      message: `there is no ${typed}`,
      remedy: `It was looked for in ${[...new Set(folders)].join(', ')}.`,
    });
  }
}
