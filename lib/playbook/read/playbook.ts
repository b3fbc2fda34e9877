import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { uniqueBy } from '../../collections.ts';
import { type Findings, readDocument, type SourceDocument } from '../../document/document.ts';
import type { Path } from '../../document/shape.ts';
import type { ListedGroup } from '../../engine/rollout/groups.ts';
import { InputError, type Problem } from '../../errors.ts';
import { reportRepeats } from '../../inventory/repeats.ts';
import { resolveUserPath } from '../../paths.ts';
import { suggest } from '../../suggest.ts';
import type { Origin } from './model.ts';
import { type GroupSource, readGroups } from './rollout.ts';
import { type PlaybookData, type PlayData, playbookSchema, type StepData } from './schema.ts';
import { findPlaybook, shippedPlaybooks } from './shipped.ts';
import { mergeVariables, type Variables, variablesAt } from './variables.ts';

/** One line of a play's `tasks` or `handlers`. It names a task, or the file of one, or else it is a step. */
export interface Entry {
  path: Path;
  data: StepData;
  /** Its own, and those of its play and of the imports that led to it. */
  tags: string[];
  task?: string;
  module?: string;
}

/** What the plays of both dialects have. */
export interface AnyPlay {
  name: string;
  hosts: string;
  serial?: (number | string)[];
  /** The playbook that it stands in. */
  playbook: { name: string; heading?: string; folder: string; findings: Pick<Findings, 'placeOf'> };
  path: Path;
  defaults: Variables;
  vars: Variables;
}

/** What the exported type has of a play in provision's own dialect. */
export interface SourcePlay extends AnyPlay {
  playbook: AnyPlay['playbook'] & { findings: Findings };
  entries: Entry[];
  handlers: Entry[];
}

export interface OwnPlay extends SourcePlay {
  origin: Origin;
  tags: string[];
  roles: unknown[] | undefined;
}

/** A playbook with all that it imports. */
export interface PlaybookSource {
  plays: OwnPlay[];
  rollout: ListedGroup[];
  /** The same groups. */
  groups: GroupSource[];
  /** Throws the errors of all its files, or returns the warnings. */
  finish: () => Problem[];
}

interface Reading extends Pick<PlaybookSource, 'plays' | 'groups'> {
  taskNames: string[];
  homes: string[];
  sources: SourceDocument<unknown>[];
}

type Inherited = Pick<AnyPlay, 'defaults' | 'vars'> & { tags: string[]; importers: string[] };

const MAX_FILES = 1000;

/** A playbook that has no `name` is called by its path from `home`, or by its file's name when it lies elsewhere. */
export function readPlaybook(file: string, taskNames: string[], homes = [dirname(file)]): PlaybookSource {
  const reading: Reading = { plays: [], groups: [], taskNames, homes, sources: [] };
  readFile(file, { defaults: new Map(), vars: new Map(), tags: [], importers: [] }, reading);
  const groups = uniqueBy(reading.groups, ({ group }) => group.name);
  return {
    plays: reading.plays,
    rollout: groups.map(({ group }) => group),
    groups,
    finish: () => finishAll(reading.sources),
  };
}

function readFile(file: string, inherited: Inherited, reading: Reading): void {
  const source = readDocument(file, playbookSchema, `The shipped playbooks are: ${shippedPlaybooks().join(', ')}.`);
  reading.sources.push(source);
  const isList = Array.isArray(source.data);
  const data = (isList ? { plays: source.data } : source.data) as Partial<PlaybookData>;
  const groups = (data.rollout ?? []).flatMap(({ name }, index) => ({ name, index }));
  reportRepeats(
    source,
    groups,
    ({ name }) => name,
    ({ index }) => ['rollout', index, 'name'],
  );

  // The nearest, so that the name that nodes have stored stays when an inventory gains a base or an overlay.
  const [fromHome = basename(file)] = reading.homes
    .map((home) => relative(home, file))
    .filter((path) => !path.startsWith('..'))
    .toSorted((a, b) => a.length - b.length);
  const name = data.name ?? fromHome;
  const playbook = { name, folder: dirname(resolve(file)), findings: source };
  const defaults = mergeVariables(variablesAt(source, ['defaults'], data.defaults), inherited.defaults);
  const ofGroups = mergeVariables(variablesAt(source, ['vars'], data.vars), inherited.vars);
  reading.groups.push(...readGroups(data.rollout ?? [], { folder: playbook.folder, defaults, vars: ofGroups }, source));
  data.plays?.forEach((play, index) => {
    const path = isList ? [index] : ['plays', index];
    const own = [variablesAt(source, ['vars'], data.vars), variablesAt(source, [...path, 'vars'], play.vars)];
    const vars = mergeVariables(...own, inherited.vars);
    const tags = [...inherited.tags, ...(play.tags ?? [])];
    if (play.import_playbook !== undefined) {
      const importers = [...inherited.importers, resolve(file)];
      return readImport(play, path, { file, source }, { defaults, vars, tags, importers }, reading);
    }
    for (const key of (['hosts', 'tasks'] as const).filter(
      (required) => !play[required] && (required === 'hosts' || !play.roles),
    ))
      source.error([...path, key], 'missing', 'A play needs `hosts` and `tasks`.', [path]);
    if (play.become === false) source.error([...path, 'become'], 'every step runs as root', 'Delete this line.');
    const entriesOf = (key: 'tasks' | 'handlers'): Entry[] =>
      (play[key] ?? []).flatMap((typed, position) =>
        readEntry(typed, [...path, key, position], tags, playbook, reading),
      );
    reading.plays.push({
      name: play.name ?? `${name}, play ${index + 1}`,
      hosts: play.hosts?.join(',') ?? '',
      serial: play.serial,
      playbook,
      origin: { dialect: 'provision', folder: playbook.folder, placeOf: (at) => source.placeOf(at) },
      tags,
      roles: play.roles,
      path,
      defaults,
      vars,
      entries: entriesOf('tasks'),
      handlers: entriesOf('handlers'),
    });
  });
}

function readImport(
  play: PlayData,
  path: Path,
  { file, source }: { file: string; source: Findings },
  inherited: Inherited,
  reading: Reading,
): void {
  for (const key of (['hosts', 'serial', 'roles', 'tasks', 'handlers'] as const).filter((other) => play[other]))
    source.error([...path, key], 'an import cannot have this key', 'It takes `name`, `vars` and `tags`.');
  const typed = play.import_playbook ?? '';
  const local = isAbsolute(typed) ? typed : join(dirname(file), typed);
  const imported = findPlaybook(typed, local, resolve(local) === resolve(file));
  const refuse = (message: string, remedy: string): void => source.error([...path, 'import_playbook'], message, remedy);
  if (!existsSync(imported)) {
    refuse(
      `there is no ${imported}`,
      `A path starts at this playbook's folder. Shipped: ${shippedPlaybooks().join(', ')}.`,
    );
  } else if (inherited.importers.includes(resolve(imported))) {
    refuse('this playbook imports itself, directly or through others', 'Delete one of the imports.');
  } else if (reading.sources.length >= MAX_FILES) {
    refuse(`more than ${MAX_FILES} playbooks are imported`, 'Look for imports that multiply each other.');
  } else {
    readFile(imported, inherited, reading);
  }
}

function readEntry(
  typed: string | StepData,
  path: Path,
  inheritedTags: string[],
  { folder, findings }: OwnPlay['playbook'],
  { taskNames }: Reading,
): Entry[] {
  const data: StepData = typeof typed === 'string' ? { task: typed } : typed;
  const entry = { path, data, tags: [...inheritedTags, ...(data.tags ?? [])] };
  if (data.become === false) findings.error([...path, 'become'], 'every step runs as root', 'Delete this line.');
  if (data.task === undefined) return [entry];

  for (const key of Object.keys(data).filter((other) => !['name', 'task', 'tags', 'vars', 'become'].includes(other)))
    findings.error(
      [...path, key],
      'a task cannot have this key',
      "It takes `name`, `tags` and `vars`; the play's `hosts` says where it runs.",
    );
  if (isModulePath(data.task)) return [{ ...entry, module: resolveUserPath(data.task, folder) }];
  const task = taskNames.find((name) => name.toLowerCase() === data.task?.toLowerCase());
  if (task) return [{ ...entry, task }];
  const remedy = suggest(data.task, taskNames);
  findings.error(
    [...path, 'task'].slice(0, typeof typed === 'string' ? -1 : undefined),
    `there is no task "${data.task}"`,
    remedy?.startsWith('Did')
      ? remedy
      : `${remedy} A step is a mapping, such as "reboot: {}"; your own task is a path.`,
  );
  return [];
}

export function isModulePath(word: string): boolean {
  return /\.[cm]?[jt]s$/.test(word);
}

function finishAll(sources: SourceDocument<unknown>[]): Problem[] {
  const errors: Problem[] = [];
  const warnings = sources.flatMap((source) => {
    try {
      return source.finish();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      errors.push(...error.problems);
      return [];
    }
  });
  if (errors.length > 0) throw new InputError(...uniqueBy(errors, ({ place, message }) => `${place} ${message}`));
  return warnings;
}
