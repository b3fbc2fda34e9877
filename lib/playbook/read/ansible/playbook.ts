// A playbook with Ansible's meanings, and all that it imports.
import { basename, resolve } from 'node:path';
import { isMapping } from '../../../document/ansible-values.ts';
import type { Path } from '../../../document/shape.ts';
import { InputError } from '../../../errors.ts';
import { resolveUserPath } from '../../../paths.ts';
import { meta } from '../../modules/ansible/flow/meta.ts';
import { varsFiles } from '../../modules/ansible/flow/vars-files.ts';
import type { Module } from '../../modules/module.ts';
import { Scope } from '../../template/scope.ts';
import type { Item, Origin, Statement } from '../model.ts';
import type { AnyPlay } from '../playbook.ts';
import { mergeVariables, type Variables, variablesAt } from '../variables.ts';
import type { AnsibleFiles } from './files.ts';
import { COMMON, readKeywords } from './keywords.ts';
import { stepOf } from './step.ts';

export interface AnsiblePlay {
  play: AnyPlay;
  keywords: Statement;
  steps: Item[];
  handlers: Item[];
}

interface Reading {
  files: AnsibleFiles;
  overrides: Variables;
  importers: string[];
  /** The imports that have led here, which pass their keywords on. */
  imports: Statement[];
}

// Ansible's playbooks run alone or through one another, and share roles, so to the nodes they are all one.
const OWNER = '--ansible';
// provision reads all facts of a node in one exchange, so what these would save is not spent.
const OF_PLAYS = [...COMMON, 'gather_facts', 'gather_subset', 'gather_timeout'];

export function readAnsiblePlaybook(file: string, reading: Reading): AnsiblePlay[] {
  const { value, origin } = reading.files.open(file);
  if (!Array.isArray(value) || value.length === 0 || !value.every(isMapping)) {
    const remedy =
      isMapping(value) && 'plays' in value
        ? "Give provision's own playbooks with --playbook."
        : 'Each play starts with "- hosts:".';
    throw new InputError({ place: file, message: 'expected a list of plays', remedy });
  }
  const inner = { ...reading, importers: [...reading.importers, resolve(file)] };
  return value.flatMap((typed, index) => {
    const key = Object.keys(typed).find((one) => /^(ansible\.(builtin|legacy)\.)?import_playbook$/.test(one));
    return key ? readImport(key, typed, origin, [index], inner) : readPlay(typed, file, origin, [index], inner);
  });
}

function readImport(
  key: string,
  typed: Record<string, unknown>,
  origin: Origin,
  path: Path,
  reading: Reading,
): AnsiblePlay[] {
  const { [key]: name, ...keywords } = typed;
  const statement = reading.files.keywords(keywords, origin, path);
  const imports = [...reading.imports, statement];
  const place = (): string => origin.placeOf([...path, key]);
  const file = resolveUserPath(String(renderEarly(name, place, variablesOf(imports), origin, reading)), origin.folder);
  if (reading.importers.includes(file))
    throw new InputError({
      place: place(),
      message: 'this playbook imports itself, directly or through others',
      remedy: 'Delete one of the imports.',
    });
  return readAnsiblePlaybook(file, { ...reading, imports });
}

function readPlay(
  typed: Record<string, unknown>,
  file: string,
  origin: Origin,
  path: Path,
  reading: Reading,
): AnsiblePlay {
  const { files, imports } = reading;
  const { hosts, serial, roles, pre_tasks, tasks, post_tasks, handlers, vars_files, vars_prompt, ...rest } = typed;
  const {
    data: { vars: own, ...data },
    problems = [],
  } = readKeywords(rest, OF_PLAYS, { origin, path }, files.warnings);
  const placeOf = (key: string): string => origin.placeOf([...path, key]);
  const vars = mergeVariables(
    promptDefaults(vars_prompt, placeOf('vars_prompt'), reading),
    variablesAt(origin, [...path, 'vars'], own),
    variablesOf(imports),
  );
  const early = (key: string, value: unknown): unknown[] =>
    [renderEarly(value, () => placeOf(key), vars, origin, reading) ?? []].flat(2);
  const [pattern, batches] = [early('hosts', hosts).join(','), early('serial', serial || undefined).map(String)];
  if (!pattern) problems.push({ place: placeOf('hosts'), message: 'missing', remedy: 'A play needs `hosts`.' });
  if (!batches.every((size) => /^[1-9]\d*%?$/.test(size)))
    problems.push({ place: placeOf('serial'), message: 'expected numbers, or shares such as 25%' });
  if (problems.length > 0) throw new InputError(...problems);

  files.roles.collections.push(...[data.collections ?? []].flat().map(String));
  const implicit = (module: Module, key: string, value: unknown): Item => ({
    ...stepOf(module, { origin, path, data: {} }, [{ value, path: [...path, key] }]),
    isImplicit: true,
  });
  const flush = implicit(meta, 'handlers', 'flush_handlers');
  const itemsOf = (key: string, list: unknown): Item[] => files.items(list, origin, [...path, key]);
  const steps = [
    ...itemsOf('pre_tasks', pre_tasks),
    flush,
    ...files.roles.list(roles, origin, [...path, 'roles']),
    ...itemsOf('tasks', tasks),
    flush,
    ...itemsOf('post_tasks', post_tasks),
  ];
  return {
    play: {
      name: data.name ?? pattern,
      hosts: pattern,
      serial: batches.length > 0 ? batches : undefined,
      playbook: { name: OWNER, heading: `playbook ${basename(file)}`, folder: origin.folder, findings: origin },
      path,
      defaults: new Map(),
      vars,
    },
    keywords: { origin, path, data },
    steps: [
      ...[vars_files ?? []].flat().map((names) => implicit(varsFiles, 'vars_files', { names })),
      ...imports.reduceRight<Item[]>(
        (inner, { data: keywords, ...at }) => [{ ...at, data: { ...keywords, vars: undefined }, steps: inner }],
        steps,
      ),
    ],
    handlers: itemsOf('handlers', handlers),
  };
}

/** A plan must be the same when it is applied, so nothing is asked. */
function promptDefaults(prompts: unknown, place: string, { overrides }: Reading): Variables {
  return new Map(
    [prompts ?? []].flat().flatMap((prompt) => {
      const { name, default: value } = Object(prompt) as { name: string; default?: unknown };
      if (overrides.has(name)) return [];
      if (value !== undefined) return [[name, { value, place: () => place }]];
      throw new InputError({
        place,
        message: `provision does not prompt for "${name}"`,
        remedy: `Give it with --var ${name}=VALUE.`,
      });
    }),
  );
}

function variablesOf(imports: Statement[]): Variables {
  return mergeVariables(...imports.map(({ origin, path, data }) => variablesAt(origin, [...path, 'vars'], data.vars)));
}

/** What decides the plays themselves sees no node's variables. */
function renderEarly(
  value: unknown,
  place: () => string,
  vars: Variables,
  { folder }: Origin,
  { overrides }: Reading,
): unknown {
  return new Scope(
    mergeVariables(vars, overrides),
    new Map([['playbook_dir', () => folder]]),
    new Map(),
    'ansible',
  ).render(value, place);
}
