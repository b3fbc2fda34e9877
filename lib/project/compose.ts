import { dirname, resolve } from 'node:path';
import { unique, uniqueBy } from '../collections.ts';
import type { RunRequest } from '../playbook/runner/request.ts';
import type { NodeContext, Task } from '../engine/task.ts';
import { InputError, type Problem } from '../errors.ts';
import type { Inventory, Node } from '../inventory/inventory.ts';
import { evaluateSelector } from '../inventory/select.ts';
import { loadPlaybook, type Play, type Playbook } from '../playbook/playbook.ts';
import { type Entry, isModulePath, readPlaybook, type SourcePlay } from '../playbook/read/playbook.ts';
import { findPlaybook, SITE_PLAYBOOK } from '../playbook/read/shipped.ts';
import { mergeVariables, type Variables, variablesAt } from '../playbook/read/variables.ts';
import { suggest } from '../suggest.ts';
import { userTask } from './modules.ts';
import { keysOf, type TaskList, tasksOf } from './open.ts';
import { tagFilter } from '../playbook/read/tags.ts';

/** Which playbook runs, which parts of it, and with which variables. */
export type Choice = Omit<NonNullable<RunRequest['choice']>, 'only'> & {
  /** Only these tasks: names, paths of modules, or tasks themselves. */
  only?: (string | Task)[];
};

export type Composition = Pick<RunRequest, 'inventory' | 'playbook' | 'tasks' | 'only' | 'choice'>;

/** The built-in tasks and those that the inventory lists, whatever playbook it names. */
export function composeSite(inventory: Inventory): Composition {
  const tasks = tasksOf(inventory);
  const { plays, rollout } = sitePlaybook(tasks);
  const { variablesOf, playbook } = keysOf(inventory);
  return {
    inventory,
    playbook: {
      rollout: uniqueBy([...groupsIn(playbook), ...rollout], ({ name }) => name),
      plays: [...plays, playOf(tasks.own)],
    },
    tasks: tasks.all.map((task) => withVariables(task, variablesOf)),
  };
}

/** Makes tasks of a playbook's steps, and finds all that is wrong with it without asking a node. */
export async function compose(given: Inventory, { only, ...choice }: Choice): Promise<Composition> {
  const keys = keysOf(given);
  const tasks = tasksOf(given);
  const listed = tasks.own;
  const named = choice.playbook === undefined ? keys.playbook : findPlaybook(choice.playbook, choice.playbook);
  const source = readPlaybook(named ?? SITE_PLAYBOOK, namesOf(tasks.all), dirname(given.file));
  const allEntries = source.plays.flatMap(({ entries }) => entries);
  for (const entry of allEntries) entry.task ??= entry.module && tasks.load(entry.module).name;
  const chosen = only?.map((task) => resolveTask(task, tasks));
  const isWanted = tagFilter(choice, [...allEntries, ...(named ? [] : listed.map(entryOf))]);

  const inventory = { ...given, settings: new Map(given.settings) };
  for (const task of tasks.own.slice(listed.length)) inventory.settings.set(task.name, task.read(keys.context));
  const overrides = variablesAt({ placeOf: ([name]) => `--var ${name}` }, [], choice.vars);
  const variablesIn = (node: Node, play?: SourcePlay, entry?: Entry): Variables =>
    mergeVariables(
      play?.defaults ?? new Map(),
      keys.variablesOf(node),
      play?.vars ?? new Map(),
      play && entry ? variablesAt(play.playbook.findings, [...entry.path, 'vars'], entry.data.vars) : new Map(),
      overrides,
    );

  const hasSteps = source.plays.some(
    ({ entries, handlers }) => handlers.length > 0 || entries.some(({ task }) => !task),
  );
  const steps = hasSteps
    ? (await import('../playbook/runner/steps.ts')).stepCompiler({ inventory, secrets: keys.secrets, variablesIn })
    : undefined;
  const stepTasks: Task[] = [];
  const plays = source.plays.map((play): Play => {
    checkPlay(play, inventory, tasks.all);
    const parts = steps?.compile(play, (entry) => !only && isWanted(entry)) ?? play.entries;
    const names = parts.flatMap((part) => {
      if ('describe' in part) return stepTasks.push(part) ? part.name : [];
      return part.task && isWanted(part) ? part.task : [];
    });
    return { name: play.name, hosts: play.hosts, serial: play.serial, tasks: names };
  });
  source.finish();
  steps?.rehearse();
  for (const { name } of stepTasks) inventory.settings.set(name, {});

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
      rollout: named ? withSiteGroups(source.rollout, tasks) : source.rollout,
      plays: [...plays, playOf(added.filter((task) => !isInPlaybook(task)))],
    },
    tasks: [...tasks.all.map((task) => withVariables(task, (node) => variablesFor(task, node))), ...stepTasks],
    only: chosen && namesOf(chosen),
    choice: { ...choice, ...(only && { only: only.filter((task) => typeof task === 'string') }) },
  };
}

// A mistake in a playbook must not keep anyone from `maintenance` or `rollback`.
function groupsIn(file: string | undefined): Playbook['rollout'] {
  try {
    return file === undefined ? [] : readPlaybook(file, []).rollout;
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}

function sitePlaybook(tasks: TaskList): Playbook {
  return loadPlaybook(SITE_PLAYBOOK, namesOf(tasks.all));
}

// No playbook restarts all control planes at once by saying nothing.
function withSiteGroups(own: Playbook['rollout'], tasks: TaskList): Playbook['rollout'] {
  return uniqueBy([...own, ...sitePlaybook(tasks).rollout], ({ name }) => name);
}

function checkPlay(
  { hosts, serial, entries, path, playbook: { findings } }: SourcePlay,
  inventory: Inventory,
  tasks: Task[],
): void {
  for (const { message, remedy } of evaluateSelector(hosts, inventory.allNodes).problems)
    findings.error([...path, 'hosts'], message, remedy);
  const rolling = entries.find((entry) => tasks.some((task) => task.name === entry.task && task.rollout !== undefined));
  if (serial && rolling)
    findings.error(
      [...path, 'serial'],
      `${rolling.task} has an order of its own among its nodes`,
      'Move it to a play without `serial`.',
    );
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
    vars: Object.fromEntries([...variablesOf(context.node)].map(([name, { value }]) => [name, value])),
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
