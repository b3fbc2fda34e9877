import { uniqueBy } from '../collections.ts';
import type { Task } from '../engine/task.ts';
import { InputError, type Problem } from '../errors.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { evaluateSelector } from '../inventory/select.ts';
import { MODULES } from './modules/index.ts';
import type { Play, StepEnvironment, StepGroup } from './playbook.ts';
import { hostsMatching } from './read/ansible/patterns.ts';
import type { AnsiblePlay } from './read/ansible/playbook.ts';
import { publicRolesIn } from './read/ansible/roles.ts';
import { checkNotify, parseHandlers } from './read/handlers.ts';
import { flatten, type Item, isBlock, stepsIn } from './read/model.ts';
import type { Entry, OwnPlay, PlaybookSource } from './read/playbook.ts';
import { RESULT_KEYS } from './read/schema.ts';
import { parseItem } from './read/step.ts';
import { CONTROLLER, nodeCalled } from './runner/controller.ts';
import { precheck } from './runner/precheck.ts';

/** A play of provision's own, with each entry read. */
export interface ParsedPlay {
  play: OwnPlay;
  roles: Item[];
  entries: [Entry, Item | undefined][];
  handlers: StepGroup['handlers'];
}

/** Throws all that is wrong with the plays as they are written. */
export function parsePlays(
  source: PlaybookSource,
  tasks: Task[],
  { inventory, files }: Pick<StepEnvironment, 'inventory' | 'files'>,
): ParsedPlay[] {
  const parsed = source.plays.map((play): ParsedPlay => {
    checkPlay(play, inventory, tasks);
    const handlers = parseHandlers(play);
    const roles = files.roles.list(play.roles, play.origin, [...play.path, 'roles']);
    const entries = play.entries.map((entry): ParsedPlay['entries'][number] => [
      entry,
      entry.task ? undefined : parseItem(entry, play, files),
    ]);
    const items = [...roles, ...entries.flatMap(([, item]) => item ?? [])];
    // A role's handlers are found when its turn comes.
    if (!hasRoles(items)) for (const step of stepsIn(items)) checkNotify(step, handlers, play);
    return { play, roles, entries, handlers };
  });
  source.finish();
  return parsed;
}

export function itemsOf({ roles, entries }: ParsedPlay): Item[] {
  return [...roles, ...entries.flatMap(([, item]) => item ?? [])];
}

/** The plays with their chosen entries. Throws all that is wrong with them, as far as that shows without a node. */
export function playsOf(
  parsed: ParsedPlay[],
  isChosen: (entry: Entry, item?: Item) => boolean,
  environment: StepEnvironment,
): Play[] {
  const all = parsed.flatMap(itemsOf);
  const groups: StepGroup[] = [];
  const shared = { ...environment, passesResults: flatten(all).some(usesResults), playHandlers: [] };
  const plays = parsed.map((one): Play => {
    const { play, handlers } = one;
    const { name, hosts, serial, origin, path, tags } = play;
    const members = evaluateSelector(hosts, environment.inventory.nodes).nodes;
    const own = {
      ...shared,
      play,
      handlers,
      members,
      roles: publicRolesIn(itemsOf(one)),
      keywords: { origin, path, data: { tags } },
    };
    const chosen: Play['tasks'] = [];
    let group: StepGroup | undefined;
    const roles = one.roles.map((role) => [{ path, tags, data: {} } as Entry, role] as const);
    for (const [entry, item] of [...roles, ...one.entries]) {
      if (entry.task) group = undefined;
      if (!isChosen(entry, item)) continue;
      if (entry.task) chosen.push(entry.task);
      if (!item) continue;
      if (!group) {
        group = { ...own, name: `steps ${groups.length + 1}`, steps: [], removedPackages: new Set() };
        groups.push(group);
        chosen.push(group);
      }
      group.steps.push(item);
    }
    return { name, hosts, serial, tasks: chosen };
  });
  // Nearly all that a role does depends on facts.
  const problems = hasRoles(all) ? [] : uniqueBy(precheck(groups, environment.inventory), ({ place = '' }) => place);
  if (problems.length > 0) throw new InputError(...problems);
  return plays;
}

export function ansiblePlaysOf(plays: AnsiblePlay[], environment: StepEnvironment): Play[] {
  const { inventory, files } = environment;
  const strangers: Problem[] = [];
  const all = plays.map(({ play, keywords, steps, handlers }, index): Play => {
    const { name, hosts, serial, path, playbook } = play;
    const { nodes, problems } =
      nodeCalled(hosts, inventory.nodes) === CONTROLLER
        ? { nodes: [CONTROLLER], problems: [] }
        : hostsMatching(hosts, inventory);
    strangers.push(
      ...problems.map((problem) => ({ ...problem, place: playbook.findings.placeOf([...path, 'hosts']) })),
    );
    const group: StepGroup = {
      ...environment,
      name: `steps ${index + 1}`,
      play,
      keywords,
      steps,
      members: nodes,
      roles: publicRolesIn(steps),
      playHandlers: handlers,
      handlers: new Map(),
      passesResults: true,
      removedPackages: new Set(),
    };
    return { name, hosts, serial, members: nodes, tasks: [group] };
  });
  // Ansible's playbooks often name groups that an inventory need not have.
  if (strangers.length > 0 && all.every(({ members }) => members?.length === 0)) throw new InputError(...strangers);
  files.warnings.push(...strangers);
  return all;
}

function hasRoles(items: Item[]): boolean {
  return flatten(items).some((item) => (isBlock(item) ? item.role : item.module.name === 'include_role'));
}

function usesResults(item: Item): boolean {
  return isBlock(item) || !MODULES.includes(item.module) || RESULT_KEYS.some((key) => key in item.data);
}

function checkPlay({ hosts, serial, entries, path, playbook }: OwnPlay, { allNodes }: Inventory, tasks: Task[]): void {
  for (const { message, remedy } of evaluateSelector(hosts, allNodes).problems)
    playbook.findings.error([...path, 'hosts'], message, remedy);
  const rolling = entries.find((entry) => tasks.some((task) => task.name === entry.task && task.rollout !== undefined));
  if (serial && rolling)
    playbook.findings.error(
      [...path, 'serial'],
      `${rolling.task} has an order of its own among its nodes`,
      'Move it to a play without `serial`.',
    );
}
