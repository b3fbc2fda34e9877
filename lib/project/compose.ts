import { dirname, resolve } from 'node:path';
import { unique, uniqueBy } from '../collections.ts';
import { configureVaultPasswordFile } from '../document/vault-passwords.ts';
import type { NodeContext, Task } from '../engine/task.ts';
import { InputError, type Problem } from '../errors.ts';
import type { Inventory, Node } from '../inventory/inventory.ts';
import { evaluateSelector } from '../inventory/select.ts';
import { groupCommandsOf } from '../playbook/group-commands.ts';
import { loadPlaybook, type Play, type Playbook } from '../playbook/playbook.ts';
import { ansiblePlaysOf, itemsOf, parsePlays, playsOf } from '../playbook/plays.ts';
import { AnsibleFiles } from '../playbook/read/ansible/files.ts';
import { readAnsiblePlaybook } from '../playbook/read/ansible/playbook.ts';
import { unsupportedIn } from '../playbook/read/ansible/unsupported.ts';
import { isBlock } from '../playbook/read/model.ts';
import { type Entry, isModulePath, readPlaybook, type SourcePlay } from '../playbook/read/playbook.ts';
import { findPlaybook, SITE_PLAYBOOK } from '../playbook/read/shipped.ts';
import { mergeVariables, type Variables, variablesAt } from '../playbook/read/variables.ts';
import type { RunRequest } from '../playbook/runner/request.ts';
import { suggest } from '../suggest.ts';
import { environmentOf } from './environment.ts';
import { userTask } from './modules.ts';
import { foldersOf, keysOf, type TaskList, tasksOf } from './open.ts';
import { overridesOf } from './overrides.ts';

/** Which playbook runs, which parts of it, and with which variables. */
export type Choice = Omit<NonNullable<RunRequest['choice']>, 'only'> & {
  /** Only these tasks: names, paths of modules, or tasks themselves. */
  only?: (string | Task)[];
};

export type Composition = Pick<RunRequest, 'inventory' | 'playbook' | 'tasks' | 'secretVars' | 'only' | 'choice'>;

/** The built-in tasks and those that the inventory lists, whatever playbook it names. `choice` has the rollout groups. */
export function composeSite(
  inventory: Inventory,
  choice: Pick<Choice, 'playbook' | 'ansible' | 'vars' | 'varFiles'> = {},
): Composition {
  const tasks = tasksOf(inventory);
  const site = loadPlaybook(SITE_PLAYBOOK, namesOf(tasks.all));
  const { variablesOf, playbook, secrets } = keysOf(inventory);
  const overrides = overridesOf(choice);
  const groupsIn = (file: string): Pick<Playbook, 'rollout' | 'commands'> => {
    const { rollout, groups, finish } = readPlaybook(file, namesOf(tasks.all));
    if (choice.playbook !== undefined) finish();
    const commands = groupCommandsOf(groups, { inventory, variablesOf, secrets, overrides });
    return { rollout: withSiteGroups(rollout, site), commands };
  };
  const own =
    choice.playbook === undefined
      ? unlessMistaken(() => (playbook === undefined ? undefined : groupsIn(playbook)))
      : groupsIn(findPlaybook(choice.playbook, choice.playbook));
  return {
    inventory,
    playbook: { rollout: site.rollout, ...own, plays: [...site.plays, playOf(tasks.own)] },
    tasks: tasks.all.map((task) => withVariables(task, variablesOf)),
    secretVars: [...secrets.values()],
  };
}

/** Joins the inventory, a playbook and the users' tasks, and finds all that is wrong without asking a node. */
export async function compose(given: Inventory, { only, ...choice }: Choice): Promise<Composition> {
  if (choice.ansible !== undefined) return composeAnsible(given, choice.ansible, choice);
  const keys = keysOf(given);
  const tasks = tasksOf(given);
  const listed = tasks.own;
  const named = choice.playbook === undefined ? keys.playbook : findPlaybook(choice.playbook, choice.playbook);
  const source = readPlaybook(named ?? SITE_PLAYBOOK, namesOf(tasks.all), foldersOf(given));
  const allEntries = source.plays.flatMap(({ entries }) => entries);
  for (const entry of allEntries) entry.task ??= entry.module && tasks.load(entry.module).name;
  const chosen = only?.map((task) => resolveTask(task, tasks));

  const inventory = { ...given, settings: new Map(given.settings) };
  for (const task of tasks.own.slice(listed.length)) inventory.settings.set(task.name, task.read(keys.context));
  const files = new AnsibleFiles(dirname(resolve(named ?? SITE_PLAYBOOK)));
  const parsed = parsePlays(source, tasks.all, { inventory, files });
  const items = parsed.flatMap(itemsOf);
  const tagsOf = (entry: Pick<Entry, 'task' | 'tags'>): string[] => [
    ...entry.tags,
    ...(entry.task ? [entry.task] : []),
  ];
  const ownTags = [...allEntries, ...source.plays, ...(named ? [] : listed.map(entryOf))].flatMap(tagsOf);
  const environment = environmentOf(inventory, choice, files, items, ownTags);
  const isWanted = (entry: Pick<Entry, 'task' | 'tags'>): boolean => environment.tags.admits(tagsOf(entry));
  // The steps in a block or a role have tags of their own.
  const plays = playsOf(
    parsed,
    (entry, item) => (!only || entry.task !== undefined) && ((item && isBlock(item)) || isWanted(entry)),
    environment,
  );
  const variablesIn = (node: Node, play?: SourcePlay, entry?: Entry): Variables =>
    mergeVariables(
      play?.defaults ?? new Map(),
      keys.variablesOf(node),
      play?.vars ?? new Map(),
      play && entry ? variablesAt(play.playbook.findings, [...entry.path, 'vars'], entry.data.vars) : new Map(),
      environment.overrides,
    );

  const isInPlaybook = ({ name }: Task): boolean => allEntries.some(({ task }) => task === name);
  const added = chosen ?? (named ? [] : listed.filter((task) => isWanted(entryOf(task))));
  const variablesFor = ({ name }: Task, node: Node): Variables => {
    const isOwn = ({ task }: Entry): boolean => task === name;
    const play = source.plays.find(
      ({ entries, hosts }) => entries.some(isOwn) && evaluateSelector(hosts, inventory.allNodes).nodes.includes(node),
    );
    return variablesIn(node, play, play?.entries.find(isOwn));
  };
  return {
    inventory,
    playbook: {
      rollout: named ? withSiteGroups(source.rollout, readPlaybook(SITE_PLAYBOOK, [])) : source.rollout,
      commands: groupCommandsOf(source.groups, environment),
      plays: [...plays, playOf(added.filter((task) => !isInPlaybook(task)))],
      warnings: files.warnings,
      unsupported: () => (files.roles.folders.size > 0 ? unsupportedIn(files, items) : []),
    },
    tasks: tasks.all.map((task) => withVariables(task, (node) => variablesFor(task, node))),
    secretVars: [...keys.secrets.values()],
    only: chosen && namesOf(chosen),
    choice: { ...choice, ...(only && { only: only.filter((task) => typeof task === 'string') }) },
  };
}

/** One of Ansible's playbooks runs no built-in task, and obeys the rollout groups of the inventory's playbook. */
function composeAnsible(inventory: Inventory, file: string, choice: Omit<Choice, 'only'>): Composition {
  if (choice.playbook !== undefined)
    throw new InputError({
      place: '--ansible',
      message: 'a run has one playbook',
      remedy: 'Leave out --playbook or --ansible.',
    });
  const files = new AnsibleFiles(dirname(resolve(file)));
  configureVaultPasswordFile(files.roles.settings.vaultPasswordFile);
  const site = composeSite(inventory, { ...choice, playbook: keysOf(inventory).playbook });
  const reading = { files, overrides: overridesOf(choice), importers: [], imports: [] };
  const read = readAnsiblePlaybook(file, reading);
  const items = read.flatMap(({ steps, handlers }) => [...steps, ...handlers]);
  const environment = environmentOf(
    inventory,
    choice,
    files,
    items,
    read.flatMap(({ keywords }) => keywords.data.tags ?? []),
  );
  const plays = ansiblePlaysOf(read, environment);
  const playbook = {
    ...site.playbook,
    plays,
    warnings: files.warnings,
    unsupported: () => unsupportedIn(files, items),
  };
  return { ...site, playbook, choice };
}

// A mistake in a playbook must not keep anyone from `maintenance` or `rollback`.
function unlessMistaken<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

// No playbook restarts all control planes at once by saying nothing.
function withSiteGroups(own: Playbook['rollout'], site: Pick<Playbook, 'rollout'>): Playbook['rollout'] {
  return uniqueBy([...own, ...site.rollout], ({ name }) => name);
}

function resolveTask(task: string | Task, tasks: TaskList): Task {
  if (typeof task !== 'string') return tasks.add(userTask(task));
  const found = isModulePath(task) ? tasks.load(resolve(task)) : tasks.all.find(({ name }) => name === task);
  if (found) return found;
  throw new InputError(noSuchTask(task, tasks.all));
}

export function noSuchTask(name: string, tasks: Task[]): Problem {
  return {
    message: `there is no task "${name}"`,
    remedy: /\.(ya?ml|json)$/.test(name) ? `Name the inventory with: -i ${name}` : suggest(name, namesOf(tasks)),
  };
}

function withVariables(task: Task, variablesOf: (node: Node) => Variables): Task {
  if (!task.keepsOrder) return task;
  const extend = (context: NodeContext<unknown>): NodeContext<unknown> => ({
    ...context,
    // As with secretVars: nothing would hide a secret in what a task makes of it.
    vars: Object.fromEntries(
      [...variablesOf(context.node)].flatMap(([name, { value, isSecret }]) => (isSecret ? [] : [[name, value]])),
    ),
  });
  return {
    ...task,
    describe: (context) => task.describe(extend(context)),
    checks: task.checks && ((context) => task.checks?.(extend(context)) ?? []),
  };
}

function playOf(tasks: Task[]): Play {
  return { name: 'Further tasks', hosts: 'all', tasks: unique(namesOf(tasks)) };
}

function entryOf({ name }: Task): Pick<Entry, 'task' | 'tags'> {
  return { task: name, tags: [] };
}

function namesOf(tasks: Task[]): string[] {
  return tasks.map(({ name }) => name);
}
