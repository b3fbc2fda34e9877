// The guards on changes that take something down.
import { NodeError } from '../../errors.ts';
import type { Node } from '../../inventory/inventory.ts';
import { ask, probe } from '../../remote/probe.ts';
import { actionName } from '../../resources/resource.ts';
import { shortName } from '../../resources/service.ts';
import type { Connections } from '../cluster/connections.ts';
import type { Change, Changeset, Observation, PlannedResource } from '../model.ts';
import { interrupts } from '../plan/changesets.ts';
import { IS_GROUP_LOCKED } from './group-lock.ts';
import type { RolloutGroup } from './groups.ts';

type Minimum = NonNullable<RolloutGroup['minimum']>;

/** Under `--no-restart` a handler can stay pending, but a step cannot, since later steps may count on it. */
export function refuseInterruptions(changing: PlannedResource[], { differences, running }: Observation): void {
  const planned = changing.find(
    (candidate) =>
      interrupts({ planned: candidate, difference: differences.get(candidate) }) ||
      candidate.notify.some(({ inevitable, unit = '' }) => inevitable && running.has(unit)),
  );
  if (!planned) return;
  throw new NodeError(
    `a step would ${differences.get(planned)?.action ?? 'interrupt'} ${planned.name}, and --no-restart is given`,
    { remedy: 'Leave out --no-restart, or the step with --skip-tags.' },
  );
}

/** What is lost when some of the healthy members go. */
export function lossByRestart(keep: 'quorum' | 'one', members: number, healthy: number, going = 1): string | undefined {
  if (healthy === going) return 'the last healthy one';
  const quorum = Math.floor(members / 2) + 1;
  return keep === 'quorum' && healthy >= quorum && healthy - going < quorum ? 'the quorum' : undefined;
}

/** Fails the nodes that would take their group's quorum, or its last healthy member. Those of a wave go together. */
export async function refuseRisky(
  scope: 'plan' | 'wave',
  plans: Map<Node, Changeset[]>,
  groups: RolloutGroup[],
  connections: Connections,
): Promise<void> {
  const areTogether = scope === 'wave';
  for (const { name: group, members, minimum } of groups) {
    if (!minimum) continue;
    const own = connections.withoutFailed(members).flatMap((node) => {
      const changesets = plans.get(node) ?? [];
      const name = interruptionIn(changesets);
      return name ? { node, name, stop: lastingStopIn(changesets, minimum) } : [];
    });
    // The only member has to restart some time, but it need not be left stopped.
    if (own.length === 0 || (members.length < 2 && (areTogether || !own[0]?.stop))) continue;
    await connections.connectPeers(members);
    const askAll = (script: Minimum['servingScript']): Promise<boolean[]> =>
      Promise.all(members.map((node) => isServing(node, script, connections, !areTogether)));
    let answers = await askAll(minimum.servingScript);
    if (minimum.fallbackScript && !answers.includes(true)) answers = await askAll(minimum.fallbackScript);
    const healthy = members.filter((_, index) => answers[index]);
    const going = own.filter(({ node }) => healthy.includes(node));
    const stopped = going.filter(({ stop }) => stop).map(({ node }) => node.name);
    const atOnce = areTogether ? going.length : Math.max(1, stopped.length);
    const loss = lossByRestart(minimum.keep, members.length, healthy.length, atOnce);
    if (!loss) continue;
    const others = members.filter((node) => !healthy.includes(node)).map(({ name }) => name);
    const cause =
      others.length > 0
        ? `${others.join(', ')} ${others.length === 1 ? 'is' : 'are'} not healthy`
        : stopped.length > 0
          ? `it would stay stopped on ${stopped.join(', ')}`
          : `there are only ${members.length}${atOnce > 1 ? `, and ${atOnce} would go at once` : ''}`;
    const pass = others.length > 0 ? 'Bring them back first, or pass' : 'Pass';
    for (const { node, name, stop } of going) {
      const remedy = stop
        ? `${pass} --force to stop it anyway.`
        : `${pass} --force to restart anyway, or --no-restart to leave the restart pending.`;
      const message = `"${stop ?? name}" would take ${loss} of the ${group}: ${cause}`;
      connections.fail(node, new NodeError(message, { remedy }));
    }
  }
}

function interruptionIn(changesets: Changeset[]): string | undefined {
  const restart = changesets
    .flatMap(({ actions }) => actions)
    .find(({ action }) => action.disruptive && !action.hitless);
  const change = changesets.flatMap(({ changes }) => changes).find(interrupts);
  return restart ? actionName(restart.action) : change && nameOf(change);
}

// A later command may start the unit again. If it does not, the next wave finds the member unhealthy.
function lastingStopIn(changesets: Changeset[], { units = [] }: Minimum): string | undefined {
  const changes = changesets.flatMap((changeset) => changeset.changes);
  const index = changes.findLastIndex(({ difference }) =>
    units.map(shortName).includes(shortName(difference?.stops ?? '')),
  );
  const stop = changes[index];
  const mayStart = ({ planned, difference }: Change): boolean =>
    planned.resource?.kind === 'command' && !difference?.stops;
  return stop?.planned.resource && changes.slice(index + 1).some(mayStart) ? undefined : stop && nameOf(stop);
}

function nameOf({ planned, difference }: Change): string {
  return `${difference?.action ?? 'change'} ${planned.name}`;
}

// A plan need not refuse for what another run is doing right now, since each wave waits for that run and asks again.
async function isServing(
  node: Node,
  servingScript: Minimum['servingScript'],
  connections: Connections,
  isPlan: boolean,
): Promise<boolean> {
  const shell = connections.sessions.get(node)?.shell;
  const test = `(\n${servingScript(node)}\n)${isPlan ? ` || { ${IS_GROUP_LOCKED}; }` : ''}`;
  const question = probe(`if { ${test}; } >/dev/null 2>&1; then echo yes; fi`, (output) => output.trim() === 'yes');
  return shell ? ask(shell, question).catch(() => false) : false;
}
