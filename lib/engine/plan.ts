import { groupBy, uniqueBy } from '../collections.ts';
import { NodeError } from '../errors.ts';
import type { Node } from '../inventory/inventory.ts';
import type { PlaybookGroup } from '../playbook/playbook.ts';
import { allProbes, ask } from '../remote/probe.ts';
import {
  contextFactory,
  evaluator,
  factsNeeded,
  knowledgeOf,
  rolloutGroups,
  secretsNeeded,
  type Wanted,
} from './evaluate.ts';
import type { Fleet } from './fleet.ts';
import type { RolloutGroup } from './groups.ts';
import { refuseInterruptions, refuseRiskyPlan } from './health.ts';
import { refuseForeignLinks } from './links.ts';
import { holdsPlaceholder, type Item, itemsFor, observe, ownItem, unitsAtStake } from './observe.ts';
import { isPlaybook } from './ownership.ts';
import { phaser } from './phases.ts';
import { activeTasks, type RunRequest } from './request.ts';
import { retirementItems } from './retirement.ts';
import { rollbackEvaluator } from './rollback/evaluate.ts';
import { settle, unknownItems } from './sequence.ts';
import { hiddenNames, type NodeState } from './state.ts';
import { type NodeSurvey, planTurns, type Turn } from './turns.ts';
import { planWaves } from './waves.ts';

export interface NodePlan {
  node: Node;
  wanted: Wanted;
  survey: NodeSurvey;
  /** Not compared, because their secrets were skipped. */
  unchecked: Item[];
  turns: Turn[];
}

export interface Phase {
  turns: Map<Node, Turn>;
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
export async function makePlan(request: RunRequest, fleet: Fleet, takesLocks: boolean): Promise<Plan> {
  const active = activeTasks(request);
  const { hosts, lockedPeers = [], rollback, skipSecrets } = request;
  await fleet.enter(
    factsNeeded(request, active),
    new Set(takesLocks ? [...hosts, ...lockedPeers] : []),
    skipSecrets || rollback ? [] : secretsNeeded(active),
  );
  const knowledge = knowledgeOf(fleet);
  let evaluate: (node: Node) => Wanted | Promise<Wanted>;
  try {
    evaluate = rollback
      ? await rollbackEvaluator(request, active, fleet, contextFactory(request, knowledge))
      : evaluator(request, active, knowledge);
  } catch (refusal) {
    if (!(refusal instanceof NodeError)) throw refusal;
    return { nodes: new Map(), phases: [], groups: [], listedGroups: [], refusal };
  }

  const surveyed = new Map<Node, Omit<NodePlan, 'turns'>>();
  const entered = hosts.filter((node) => !fleet.failures.has(node));
  await fleet.each({ title: 'Compare', nodes: entered }, async (node) => {
    const { shell, state } = fleet.visitOf(node);
    if (rollback) fleet.mask.add(hiddenNames(state.resources));
    const wanted = await evaluate(node);
    // A run that wants a resource knows the secrets in its name.
    const claimed = new Set(wanted.claims.map(({ resource }) => resource.id));
    fleet.mask.add(hiddenNames(state.resources.filter(({ id }) => !claimed.has(id))));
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
    inOrder.map((entry) => [entry.node, { ...entry, turns: planTurns(entry.survey, phaseOf, request.noRestart) }]),
  );
  const listedGroups = uniqueBy(
    [...request.playbook.rollout, ...inOrder.flatMap(({ wanted }) => wanted.groups ?? [])],
    (group) => JSON.stringify(group),
  );
  const groups = rolloutGroups(request, active, knowledge, listedGroups);
  if (!request.force)
    await refuseRiskyPlan(new Map([...nodes].map(([node, { turns }]) => [node, turns])), groups, fleet);
  return { nodes, groups, listedGroups, phases: arrangePhases([...nodes.values()], groups) };
}

function arrangePhases(plans: NodePlan[], groups: RolloutGroup[]): Phase[] {
  const byPhase = groupBy(
    plans.flatMap(({ node, turns }) => turns.map((turn) => [node, turn] as const)),
    ([, { phase }]) => phase,
  );
  return [...byPhase]
    .toSorted(([a], [b]) => a - b)
    .map(([, entries]) => {
      const nodesWhere = (disruptive: boolean): Node[] =>
        entries.filter(([, turn]) => turn.disruptive === disruptive).map(([node]) => node);
      return { turns: new Map(entries), quiet: nodesWhere(false), waves: planWaves(nodesWhere(true), groups) };
    });
}

// Every turn records the cluster's name, so this change needs no operation of its own.
function renamingOf(state: NodeState, { inventory }: RunRequest): Item[] {
  const { name } = inventory.cluster;
  if (name === undefined || name === state.cluster || (state.cluster ?? state.resources[0]) === undefined) return [];
  const difference = { action: 'set', summary: name, operations: [] };
  return [ownItem('cluster', 'cluster name', { scripts: [], parse: () => difference })];
}
