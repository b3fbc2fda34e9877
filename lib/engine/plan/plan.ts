import { groupBy, uniqueBy } from '../../collections.ts';
import type { Node } from '../../inventory/inventory.ts';
import { allProbes, ask, known, remembering } from '../../remote/probe.ts';
import type { Connections } from '../cluster/connections.ts';
import type { Comparison, DesiredState, NodePlan, Phase, Plan, PlannedResource } from '../model.ts';
import type { RunSettings } from '../request.ts';
import {
  type GroupCommands,
  hooksAndPace,
  type ListedGroup,
  type RolloutGroup,
  resolveGroup,
} from '../rollout/groups.ts';
import { refuseInterruptions, refuseRisky } from '../rollout/quorum.ts';
import { planWaves } from '../rollout/waves.ts';
import { hiddenNames, type NodeState } from '../state/state.ts';
import { planChangesets } from './changesets.ts';
import { compare, hideSecretDiffs, markUnknownByTags, refuseUnmet, unitsAtStake } from './compare.ts';
import { containersAtStake, objectionToStopping } from './containers.ts';
import { nameDroppedCertificates } from './dropped-certificates.ts';
import { pendingHooksOf, refuseWithoutHooks, warnOfWindows } from './group-rules.ts';
import { refuseForeignLinks } from './links.ts';
import { refuseRivals } from './ownership.ts';
import { phaser } from './phases.ts';
import { holdsPlaceholder, ownResource, resourcesFor } from './resources.ts';
import { retirementOf } from './retirement.ts';

/** What a run is to do. */
export interface Work {
  /** It throws a NodeError to refuse the node. */
  desiredOn: (node: Node) => DesiredState | Promise<DesiredState>;
  listedGroups: ListedGroup[];
  /** By name, for those of the groups that have commands. */
  commands?: Map<string, (node: Node) => GroupCommands>;
  /** Asked once the nodes are compared. */
  otherGroups: () => RolloutGroup[];
  /** It is one of several in a run, and shows no progress of its own. */
  isPart?: boolean;
}

type Observed = Omit<NodePlan, 'changesets'>;

/** Compares the connected nodes and works out every change. It writes nothing. */
export async function makePlan(work: Work, settings: RunSettings, connections: Connections): Promise<Plan> {
  const { hosts, inventory, batch, shard, noRestart, force, isSwitch } = settings;
  const observed = new Map<Node, Observed>();
  const title = work.isPart ? undefined : 'Compare';
  await connections.each({ title, nodes: connections.withoutFailed(hosts) }, async (node) => {
    const { refuse, ...entry } = await observe(node, await work.desiredOn(node), settings, connections);
    // From here on the node keeps its plan, so that the diff shows what --adopt or --force would replace.
    observed.set(node, entry);
    refuse();
  });

  const inOrder = hosts.flatMap((node) => observed.get(node) ?? []);
  const phaseOf = phaser(
    inOrder.flatMap(({ observation }) => [...observation.differences.keys()]),
    inOrder.flatMap(({ observation }) => [...observation.unknown]),
  );
  const plans = inOrder.map((entry) => ({
    ...entry,
    changesets: planChangesets(entry.observation, phaseOf, noRestart),
  }));
  const listedGroups = uniqueBy(
    [...work.listedGroups, ...plans.flatMap(({ desired }) => desired.rollback?.groups ?? [])],
    (group) => JSON.stringify(group),
  );
  const isUrgent = isSwitch || plans.some(({ desired }) => desired.rollback);
  const groups = [
    ...listedGroups.map((group) => ({
      ...resolveGroup(group, inventory.nodes, batch, shard),
      // What a node has recorded gives no commands, since root there could have written it.
      ...(work.listedGroups.includes(group) &&
        hooksAndPace(group, isSwitch ? undefined : work.commands?.get(group.name), isUrgent)),
    })),
    ...work.otherGroups(),
  ];
  if (!force) refuseWithoutHooks(plans, groups, settings, connections);
  const pendingHooks = work.isPart || isSwitch ? undefined : pendingHooksOf(plans, groups, connections);
  if (!force)
    await refuseRisky('plan', new Map(plans.map((plan) => [plan.node, plan.changesets])), groups, connections);
  const phases = phasesOf(plans, groups, [...(pendingHooks?.keys() ?? [])]);
  if (!work.isPart) warnOfWindows(plans, groups, settings);
  return {
    nodes: new Map(plans.map((plan) => [plan.node, plan])),
    groups,
    listedGroups,
    pendingHooks,
    phases,
  };
}

/** One exchange. `unchecked` is what could not be compared, since its secrets were skipped. */
export async function compareNode(
  node: Node,
  desired: DesiredState,
  settings: RunSettings,
  connections: Connections,
): Promise<Comparison & Pick<NodePlan, 'unchecked'>> {
  const { shell, state, answers } = connections.sessionOf(node);
  // A run that claims a resource knows the secrets in its name.
  const claimed = new Set(desired.segments.flatMap(({ claims }) => claims.map(({ resource }) => resource.id)));
  connections.mask.add(hiddenNames(state.resources.filter(({ id }) => !claimed.has(id))));
  const all = [
    ...renamingOf(state, settings),
    ...resourcesFor(desired, state, node.retired),
    ...(node.retired ? retirementOf(desired, state, settings) : []),
  ];
  const skipped = settings.skipSecrets ? all.filter(holdsPlaceholder) : [];
  const unchecked = all.filter((planned) =>
    skipped.some((other) => other === planned || (planned.isRepeat && other.name === planned.name)),
  );
  const resources = all.filter((planned) => !unchecked.includes(planned));
  const differences = await ask(shell, remembering(compare(resources, state), answers));
  const comparison = { resources, differences, unknown: new Set<PlannedResource>() };
  desired.review?.(comparison);
  markUnknownByTags(comparison);
  return { ...comparison, unchecked };
}

/** `refuse` throws what the operator may overrule. */
async function observe(
  node: Node,
  desired: DesiredState,
  settings: RunSettings,
  connections: Connections,
): Promise<Observed & { refuse: () => void }> {
  const { shell, state } = connections.sessionOf(node);
  const { unchecked, ...comparison } = await compareNode(node, desired, settings, connections);
  const { resources, differences } = comparison;
  refuseUnmet(comparison);
  hideSecretDiffs(differences, resources, state);
  desired.notes.push(...nameDroppedCertificates(comparison, state));
  const foreign = refuseRivals(differences, state, desired);

  const changing = [...differences.keys(), ...comparison.unknown];
  // A refused link leaves no plan, since its diff would show a file that the link's owner may not read.
  const [running, containers] = await ask(
    shell,
    allProbes([
      unitsAtStake(changing, state),
      containersAtStake(comparison, state),
      refuseForeignLinks([...differences.values()]),
    ]),
  );
  const observation = { ...comparison, running, owners: desired.owners, state };
  const refuse = (): void => {
    if (foreign && !settings.adopt) throw foreign;
    const objections = [
      ...[...differences.values()].map(({ objection }) => objection),
      containers && objectionToStopping(containers, observation, settings.noRestart),
    ].filter((objection) => objection !== undefined);
    if (objections[0] && !settings.force) throw objections[0];
    desired.warnings.push(...objections.map(({ message }) => message));
    if (settings.noRestart) refuseInterruptions(changing, observation);
  };
  return { node, desired, unchecked, observation, refuse };
}

function phasesOf(plans: NodePlan[], groups: RolloutGroup[], unfinished: Node[]): Phase[] {
  const all = plans.flatMap(({ node, changesets }) =>
    [...groupBy(changesets, ({ phase }) => phase)].map(([phase, own]) => ({ node, phase, own })),
  );
  return [...groupBy(all, ({ phase }) => phase)]
    .toSorted(([a], [b]) => a - b)
    .map(([, entries]) => {
      const nodesWhere = (isDisturbed: boolean): Node[] =>
        entries.filter(({ own }) => own.some(({ disruptive }) => disruptive) === isDisturbed).map(({ node }) => node);
      return {
        changesets: new Map(entries.map(({ node, own }) => [node, own])),
        quiet: nodesWhere(false),
        waves: planWaves(nodesWhere(true), groups, unfinished),
      };
    });
}

// Every transaction records the cluster's name, so this change needs no operation of its own.
function renamingOf(state: NodeState, { inventory }: RunSettings): PlannedResource[] {
  const { name } = inventory.cluster;
  if (name === undefined || name === state.cluster || (state.cluster ?? state.resources[0]) === undefined) return [];
  return [ownResource('cluster', 'cluster name', known({ action: 'set', summary: name, operations: [] }))];
}
