// The guards on changes that take something down.
import { NodeError } from '../../errors.ts';
import type { Node } from '../../inventory/inventory.ts';
import { ask, probe } from '../../remote/probe.ts';
import { actionName } from '../../resources/resource.ts';
import type { Connections } from '../cluster/connections.ts';
import { IS_GROUP_LOCKED } from './group-lock.ts';
import type { RolloutGroup } from './groups.ts';
import type { PlannedResource, Comparison } from '../plan/observe.ts';
import { type Change, interrupts, type Changeset } from '../plan/changesets.ts';

type Minimum = NonNullable<RolloutGroup['minimum']>;

/** Fails the nodes whose plan would take their group's quorum, or its last healthy member. */
export function refuseRiskyPlan(
  plans: Map<Node, Changeset[]>,
  groups: RolloutGroup[],
  connections: Connections,
): Promise<void> {
  return refuseLosses(plans, groups, connections, false);
}

/** The same for nodes that are about to go together. */
export function refuseRiskyWave(
  wave: Map<Node, Changeset>,
  groups: RolloutGroup[],
  connections: Connections,
): Promise<void> {
  return refuseLosses(new Map([...wave].map(([node, changeset]) => [node, [changeset]])), groups, connections, true);
}

/** Under `--no-restart` a handler can stay owed, but a step cannot, since later steps may count on it. */
export function refuseInterruptions(changing: PlannedResource[], { differences, running }: Comparison): void {
  const item = changing.find(
    (candidate) =>
      interrupts({ item: candidate, difference: differences.get(candidate) }) ||
      candidate.notify.some(({ inevitable, unit = '' }) => inevitable && running.has(unit)),
  );
  if (!item) return;
  throw new NodeError(
    `a step would ${differences.get(item)?.action ?? 'interrupt'} ${item.name}, and --no-restart is given`,
    { remedy: 'Leave out --no-restart, or the step with --skip-tags.' },
  );
}

/** What is lost when some of the healthy members go. */
export function lossByRestart(keep: 'quorum' | 'one', members: number, healthy: number, going = 1): string | undefined {
  if (healthy === going) return 'the last healthy one';
  const quorum = Math.floor(members / 2) + 1;
  return keep === 'quorum' && healthy >= quorum && healthy - going < quorum ? 'the quorum' : undefined;
}

async function refuseLosses(
  plans: Map<Node, Changeset[]>,
  groups: RolloutGroup[],
  connections: Connections,
  areTogether: boolean,
): Promise<void> {
  const interruptions = [...plans].flatMap(([node, changesets]) => {
    const name = interruptionIn(changesets);
    return name && !connections.failures.has(node) ? [{ node, name, changesets }] : [];
  });
  for (const { name: group, members, minimum } of groups) {
    if (!minimum) continue;
    const own = interruptions
      .filter(({ node }) => members.includes(node) && !connections.failures.has(node))
      .map(({ node, name, changesets }) => ({ node, name, stop: lastingStopIn(changesets, minimum) }));
    // The only member has to restart some time, but it need not be left stopped.
    if (own.length === 0 || (members.length < 2 && (areTogether || !own[0]?.stop))) continue;
    await connections.connectPeers(members);
    const answers = await Promise.all(members.map((node) => isServing(node, minimum, connections, !areTogether)));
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
      connections.fail(
        node,
        new NodeError(`"${stop ?? name}" would take ${loss} of the ${group}: ${cause}`, { remedy }),
      );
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
  const plain = (unit: string): string => unit.replace(/\.service$/, '');
  const index = changes.findLastIndex(({ difference }) => units.map(plain).includes(plain(difference?.stops ?? '')));
  const stop = changes[index];
  const mayStart = ({ item, difference }: Change): boolean => item.resource?.kind === 'command' && !difference?.stops;
  return stop?.item.resource && changes.slice(index + 1).some(mayStart) ? undefined : stop && nameOf(stop);
}

function nameOf({ item, difference }: Change): string {
  return `${difference?.action ?? 'change'} ${item.name}`;
}

// A plan need not refuse for what another run is doing right now, since each wave waits for that run and asks again.
async function isServing(
  node: Node,
  { servingScript }: Minimum,
  connections: Connections,
  isPlan: boolean,
): Promise<boolean> {
  const shell = connections.sessions.get(node)?.shell;
  const test = `(\n${servingScript(node)}\n)${isPlan ? ` || { ${IS_GROUP_LOCKED}; }` : ''}`;
  const question = probe(`if { ${test}; } >/dev/null 2>&1; then echo yes; fi`, (output) => output.trim() === 'yes');
  return shell ? ask(shell, question).catch(() => false) : false;
}
