import { NodeError } from '../errors.ts';
import type { Node } from '../inventory/inventory.ts';
import { ask, probe } from '../remote/probe.ts';
import { actionName } from '../resources/resource.ts';
import type { Fleet } from './fleet.ts';
import type { RolloutGroup } from './groups.ts';
import type { Turn } from './turns.ts';

/** Fails the nodes whose restart would take their group's quorum, or its last healthy member. */
export async function refuseRiskyRestarts(
  turns: [Node, Turn][],
  groups: RolloutGroup[],
  fleet: Fleet,
  areTogether = false,
): Promise<void> {
  const restarts = turns.flatMap(([node, { actions, changes }]) => {
    const restart = actions.find(({ action }) => action.disruptive && !action.hitless);
    const step = changes.find(({ item }) => item.resource?.interrupts);
    const name = restart
      ? actionName(restart.action)
      : step && `${step.difference?.action ?? 'change'} ${step.item.name}`;
    return name && !fleet.failures.has(node) ? [{ node, name }] : [];
  });
  for (const { name: group, members, minimum } of groups) {
    const own = restarts.filter(({ node }) => members.includes(node));
    if (!minimum || members.length < 2 || own.length === 0) continue;
    const answers = await Promise.all(members.map((node) => isServing(node, minimum.servingScript(node), fleet)));
    const healthy = members.filter((_, index) => answers[index]);
    const atOnce = areTogether ? own.filter(({ node }) => healthy.includes(node)).length : 1;
    const loss = lossByRestart(minimum.keep, members.length, healthy.length, atOnce);
    const others = members.filter((node) => !healthy.includes(node)).map(({ name }) => name);
    for (const { node, name } of own.filter((restart) => loss && healthy.includes(restart.node))) {
      const cause =
        others.length > 0
          ? `${others.join(', ')} ${others.length === 1 ? 'is' : 'are'} not healthy`
          : `there are only ${members.length}${atOnce > 1 ? `, and ${atOnce} would go at once` : ''}`;
      fleet.fail(
        node,
        new NodeError(`"${name}" would take ${loss} of the ${group}: ${cause}`, {
          remedy: `${others.length > 0 ? 'Bring them back first, or pass' : 'Pass'} --force to restart anyway, or --no-restart to leave the restart pending.`,
        }),
      );
    }
  }
}

/** What is lost when some of the healthy members go. */
export function lossByRestart(keep: 'quorum' | 'one', members: number, healthy: number, going = 1): string | undefined {
  if (healthy === going) return 'the last healthy one';
  const quorum = Math.floor(members / 2) + 1;
  return keep === 'quorum' && healthy >= quorum && healthy - going < quorum ? 'the quorum' : undefined;
}

async function isServing(node: Node, script: string, fleet: Fleet): Promise<boolean> {
  const shell = fleet.visits.get(node)?.shell;
  const question = probe(`if (\n${script}\n) >/dev/null 2>&1; then echo yes; fi`, (output) => output.trim() === 'yes');
  return shell ? ask(shell, question).catch(() => false) : false;
}
