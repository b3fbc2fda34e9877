// What a schedule needs beside its own nodes' resources: facts, peers, secrets and rollout groups.
import { remember, unique, uniqueBy } from '../../collections.ts';
import type { Contexts } from '../../engine/cluster/context.ts';
import type { Work } from '../../engine/plan/plan.ts';
import type { GroupCommands, RolloutGroup } from '../../engine/rollout/groups.ts';
import { pendingHooksFact } from '../../engine/state/pending-hooks.ts';
import type { Fact } from '../../engine/task.ts';
import type { Node } from '../../inventory/inventory.ts';
import type { Secret } from '../../inventory/secrets.ts';
import { evaluateSelector } from '../../inventory/select.ts';
import { rebootRequired } from '../modules/reboot-required.ts';
import type { Playbook, StepGroup } from '../playbook.ts';
import { stepsIn } from '../read/model.ts';
import { furtherFacts } from '../template/ansible-facts.ts';
import { system } from '../template/facts.ts';
import { isController } from './controller.ts';
import type { RunRequest } from './request.ts';
import type { Schedule } from './schedule.ts';
import { warningFacts } from './warnings.ts';

/** The nodes to connect to, which are the selected ones and their peers, and the facts to read from each. */
export function factsNeeded({ inventory, hosts, playbook }: RunRequest, { tasks, steps }: Schedule): Map<Node, Fact[]> {
  const needed = new Map(hosts.map((node): [Node, Fact[]] => [node, [pendingHooksFact]]));
  const need = (nodes: Iterable<Node>, factsOf: (node: Node) => Fact[] | undefined = () => []): void => {
    for (const node of new Set(nodes)) remember(needed, node, () => []).push(...(factsOf(node) ?? []));
  };
  // Whether a member may restart depends on the health of the others.
  for (const group of playbook.rollout.filter(({ keep }) => keep)) {
    const { nodes: members } = evaluateSelector(group.hosts, inventory.nodes);
    if (members.some((node) => hosts.includes(node))) need(members);
  }
  if (playbook.commands?.size) need(hosts, () => [system]);
  for (const { task, settings, nodes } of tasks) {
    const direct = task.rollout ? hosts : [...nodes.keys()];
    const peers = direct.flatMap((node) => task.peers?.(node, settings, inventory) ?? []);
    need([...direct, ...peers], (node) => task.facts?.(node, settings, inventory));
  }
  for (const { group, nodes } of steps) {
    const facts = [
      system,
      furtherFacts,
      ...(asksAboutReboots(group) ? [rebootRequired] : []),
      ...warningFacts(group).map(({ fact }) => fact),
    ];
    need(
      [...nodes.keys()].filter((node) => !isController(node)),
      () => facts,
    );
    for (const { module, args } of stepsIn(group.steps))
      need(module.peers?.(Object.fromEntries([...args].map(([key, { value }]) => [key, value])), group) ?? []);
  }
  return new Map([...needed].map(([node, facts]) => [node, uniqueBy(facts, ({ name }) => name)]));
}

/** Adds the nodes outside the selection that may need a run because of this one. */
export function withDependents(needed: Map<Node, Fact[]>, { tasks }: Schedule): Map<Node, Fact[]> {
  const loginsOf = ({ ssh }: Node): string[] => [ssh.password, ssh.sudoPassword].flatMap((one) => one?.name ?? []);
  const logins = new Set([...needed.keys()].flatMap(loginsOf));
  const all = new Map(needed);
  for (const { task, settings, nodes } of tasks) {
    const { dependents } = task;
    if (!dependents) continue;
    for (const node of unique([...nodes.keys()].flatMap((one) => dependents.of(one, settings)))) {
      // A hint is no reason to demand a password that the run could do without.
      if (!loginsOf(node).every((name) => logins.has(name))) continue;
      all.set(
        node,
        uniqueBy([...(all.get(node) ?? []), dependents.fact(settings)], ({ name }) => name),
      );
    }
  }
  return all;
}

function asksAboutReboots({ steps, play, inventory, variablesOf, overrides }: StepGroup): boolean {
  const [node] = inventory.nodes;
  const variables = [play.defaults, play.vars, overrides, ...(node ? [variablesOf(node)] : [])];
  const values = variables.flatMap((layer) => [...layer.values()].map(({ value }) => value));
  const typed = stepsIn(steps).map(({ data, args }) => [data, [...args.values()]]);
  return JSON.stringify([typed, values]).includes('reboot_required');
}

export function secretsNeeded({ tasks, steps }: Schedule): Secret[] {
  return [
    ...tasks.flatMap(({ task, settings, nodes }) => (nodes.size > 0 ? (task.secrets?.(settings) ?? []) : [])),
    ...steps.flatMap(({ group }) => [...group.secretsUsed]),
  ];
}

export function rolloutGroups({ tasks, steps }: Schedule, contexts: Contexts): RolloutGroup[] {
  return [
    ...tasks.flatMap(({ task, settings }) => task.rollout?.(contexts.ofCluster(settings)) ?? []),
    ...steps.flatMap(({ group }) =>
      unique(stepsIn(group.steps).map(({ module }) => module)).flatMap((module) => module.rollout?.(group) ?? []),
    ),
  ];
}

export function groupCommands({ commands = new Map() }: Playbook, contexts: Contexts): Work['commands'] {
  const { factOf } = contexts.ofCluster(undefined);
  return new Map(
    [...commands].map(([name, commandsOf]) => {
      const memory = new Map<Node, GroupCommands>();
      return [name, (node: Node) => remember(memory, node, () => commandsOf(node, factOf(node, system)))];
    }),
  );
}
