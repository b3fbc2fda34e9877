import { uniqueBy } from '../collections.ts';
import type { Task } from '../engine/task.ts';
import { InputError } from '../errors.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { evaluateSelector } from '../inventory/select.ts';
import type { Play, StepEnvironment, StepGroup } from './playbook.ts';
import { checkNotify, parseHandlers } from './read/handlers.ts';
import type { Entry, PlaybookSource, SourcePlay } from './read/playbook.ts';
import { parseStep } from './read/step.ts';
import { precheck } from './runner/precheck.ts';

/** The plays with their chosen entries. Throws all that is wrong with them, as far as that shows without a node. */
export function playsOf(
  source: PlaybookSource,
  tasks: Task[],
  isChosen: (entry: Entry) => boolean,
  environment: StepEnvironment,
): Play[] {
  const groups: StepGroup[] = [];
  const plays = source.plays.map((play): Play => {
    checkPlay(play, environment.inventory, tasks);
    const handlers = parseHandlers(play);
    const chosen: Play['tasks'] = [];
    let group: StepGroup | undefined;
    for (const entry of play.entries) {
      if (entry.task) {
        group = undefined;
        if (isChosen(entry)) chosen.push(entry.task);
        continue;
      }
      const step = parseStep(entry, play.playbook.findings);
      if (step) checkNotify(step, handlers, play);
      if (!step || !isChosen(entry)) continue;
      if (!group) {
        const name = `steps ${groups.length + 1}`;
        group = { ...environment, name, play, handlers, steps: [], secretsUsed: new Set(), removedPackages: new Set() };
        groups.push(group);
        chosen.push(group);
      }
      group.steps.push(step);
    }
    return { name: play.name, hosts: play.hosts, serial: play.serial, tasks: chosen };
  });
  source.finish();
  const problems = uniqueBy(groups.flatMap(precheck), ({ place = '' }) => place);
  if (problems.length > 0) throw new InputError(...problems);
  return plays;
}

function checkPlay(
  { hosts, serial, entries, path, playbook }: SourcePlay,
  { allNodes }: Inventory,
  tasks: Task[],
): void {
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
