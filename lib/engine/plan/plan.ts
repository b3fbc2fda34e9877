import { groupBy, uniqueBy } from '../../collections.ts';
import { NodeError } from '../../errors.ts';
import type { Node } from '../../inventory/inventory.ts';
import type { PlaybookGroup } from '../../playbook/playbook.ts';
import { allProbes, ask } from '../../remote/probe.ts';
import {
  contextFactory,
  evaluator,
  factsNeeded,
  knowledgeOf,
  rolloutGroups,
  secretsNeeded,
  type DesiredState,
} from './evaluate.ts';
import type { Connections } from '../cluster/connections.ts';
import type { RolloutGroup } from '../rollout/groups.ts';
import { refuseInterruptions, refuseRiskyPlan } from '../rollout/quorum.ts';
import { refuseForeignLinks } from './links.ts';
import { holdsPlaceholder, type PlannedResource, itemsFor, observe, ownItem, unitsAtStake } from './observe.ts';
import { isPlaybook } from './ownership.ts';
import { phaser } from './phases.ts';
import { activeTasks, type RunRequest } from '../request.ts';
import { retirementItems } from './retirement.ts';
import { rollbackEvaluator } from '../rollback/evaluate.ts';
import { settle, unknownItems } from '../../playbook/runner/unknowns.ts';
import { hiddenNames, type NodeState } from '../state/state.ts';
import { type Observation, planChangesets, type Changeset } from './changesets.ts';
import { planWaves } from '../rollout/waves.ts';

export interface NodePlan {
  node: Node;
  wanted: DesiredState;
  survey: Observation;
  /** Not compared, because their secrets were skipped. */
  unchecked: PlannedResource[];
  changesets: Changeset[];
}

export interface Phase {
  changesets: Map<Node, Changeset>;
  /** Nodes on which nothing running is disturbed. They change first, all at once. */
  quiet: Node[];
  waves: Node[][];
}

export interface Plan {
  nodes: Map<Node, NodePlan>;
  phases: Phase[];
  groups: RolloutGroup[];
  /** Those of the groups that playbooks list, for the nodes' record of the run. */
  listedGroups: PlaybookGroup[];
  /** Why no node could be planned. */
  refusal?: NodeError;
}

/** Reads the nodes and works out every change. It writes nothing; with `takesLocks` the plan stays true for `apply`. */
export async function makePlan(request: RunRequest, connections: Connections, takesLocks: boolean): Promise<Plan> {
  const active = activeTasks(request);
  const { hosts, lockedPeers = [], rollback, skipSecrets } = request;
  await connections.connect(
    factsNeeded(request, active),
    new Set(takesLocks ? [...hosts, ...lockedPeers] : []),
    skipSecrets || rollback ? [] : secretsNeeded(active),
  );
  const knowledge = knowledgeOf(connections);
  let evaluate: (node: Node) => DesiredState | Promise<DesiredState>;
  try {
    evaluate = rollback
      ? await rollbackEvaluator(request, active, connections, contextFactory(request, knowledge))
      : evaluator(request, active, knowledge);
  } catch (refusal) {
    if (!(refusal instanceof NodeError)) throw refusal;
    return { nodes: new Map(), phases: [], groups: [], listedGroups: [], refusal };
  }

  const surveyed = new Map<Node, Omit<NodePlan, 'changesets'>>();
  const connected = hosts.filter((node) => !connections.failures.has(node));
  await connections.each({ title: 'Compare', nodes: connected }, async (node) => {
    const { shell, state } = connections.sessionOf(node);
    if (rollback) connections.mask.add(hiddenNames(state.resources));
    const wanted = await evaluate(node);
    // A run that wants a resource knows the secrets in its name.
    const claimed = new Set(wanted.claims.map(({ resource }) => resource.id));
    connections.mask.add(hiddenNames(state.resources.filter(({ id }) => !claimed.has(id))));
    const all = [
      ...renamingOf(state, request),
      ...itemsFor(wanted, state, node.retired),
      ...(node.retired ? retirementItems(wanted, state, request) : []),
    ];
    const unchecked = skipSecrets ? all.filter(holdsPlaceholder) : [];
    const items = all.filter((item) => !unchecked.includes(item));
    const differences = await ask(shell, observe(items));
    const foreign = settle(items, differences, state, wanted.owners);
    for (const [item, difference] of differences)
      differences.set(item, wanted.review?.(item, difference) ?? difference);
    const playbooks = [...(wanted.ranks?.keys() ?? [])].filter(isPlaybook);
    const changing = [...differences.keys(), ...unknownItems({ items, differences })];
    // A refused link leaves no plan, since its diff would show a file that the link's owner may not read.
    const [running] = await ask(
      shell,
      allProbes([unitsAtStake(changing, state), refuseForeignLinks([...differences.values()])]),
    );
    const survey = { differences, running, items, owners: wanted.owners, playbooks, state };
    surveyed.set(node, { node, wanted, unchecked, survey });
    // From here on the node keeps its plan, so that the diff shows what --adopt or --force would replace.
    if (foreign && !request.adopt) throw foreign;
    const objections = [...differences.values()].flatMap(({ objection }) => objection ?? []);
    if (objections[0] && !request.force) throw objections[0];
    wanted.warnings.push(...objections.map(({ message }) => message));
    if (request.noRestart) refuseInterruptions(changing, survey);
  });

  const inOrder = request.hosts.flatMap((node) => surveyed.get(node) ?? []);
  const phaseOf = phaser(
    inOrder.flatMap(({ survey }) => [...survey.differences.keys()]),
    inOrder.flatMap(({ survey }) => unknownItems(survey)),
  );
  const nodes = new Map(
    inOrder.map((entry) => [
      entry.node,
      { ...entry, changesets: planChangesets(entry.survey, phaseOf, request.noRestart) },
    ]),
  );
  const listedGroups = uniqueBy(
    [...request.playbook.rollout, ...inOrder.flatMap(({ wanted }) => wanted.groups ?? [])],
    (group) => JSON.stringify(group),
  );
  const groups = rolloutGroups(request, active, knowledge, listedGroups);
  if (!request.force)
    await refuseRiskyPlan(new Map([...nodes].map(([node, { changesets }]) => [node, changesets])), groups, connections);
  return { nodes, groups, listedGroups, phases: arrangePhases([...nodes.values()], groups) };
}

function arrangePhases(plans: NodePlan[], groups: RolloutGroup[]): Phase[] {
  const byPhase = groupBy(
    plans.flatMap(({ node, changesets }) => changesets.map((changeset) => [node, changeset] as const)),
    ([, { phase }]) => phase,
  );
  return [...byPhase]
    .toSorted(([a], [b]) => a - b)
    .map(([, entries]) => {
      const nodesWhere = (disruptive: boolean): Node[] =>
        entries.filter(([, changeset]) => changeset.disruptive === disruptive).map(([node]) => node);
      return { changesets: new Map(entries), quiet: nodesWhere(false), waves: planWaves(nodesWhere(true), groups) };
    });
}

// Every changeset records the cluster's name, so this change needs no operation of its own.
function renamingOf(state: NodeState, { inventory }: RunRequest): PlannedResource[] {
  const { name } = inventory.cluster;
  if (name === undefined || name === state.cluster || (state.cluster ?? state.resources[0]) === undefined) return [];
  const difference = { action: 'set', summary: name, operations: [] };
  return [ownItem('cluster', 'cluster name', { scripts: [], parse: () => difference })];
}
