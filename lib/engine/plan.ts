import { groupBy } from '../collections.ts';
import { NodeError } from '../errors.ts';
import type { Node } from '../inventory/inventory.ts';
import { ask } from '../remote/probe.ts';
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
import { refuseRiskyRestarts } from './health.ts';
import { holdsPlaceholder, type Item, itemsFor, observe, unitsAtStake } from './observe.ts';
import { isPlaybook } from './ownership.ts';
import { phaser } from './phases.ts';
import { activeTasks, type RunRequest } from './request.ts';
import { historyFact, rollbackEvaluator } from './rollback.ts';
import { refuseInterruptions, settle, unknownItems } from './sequence.ts';
import type { NodeState } from './state.ts';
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
}

/** Reads the nodes and works out every change. It writes nothing; with `takesLocks` the plan stays true for `apply`. */
export async function makePlan(request: RunRequest, fleet: Fleet, takesLocks: boolean): Promise<Plan> {
  const active = activeTasks(request);
  const { hosts, rollback, skipSecrets } = request;
  const needed = factsNeeded(request, active);
  if (rollback) for (const node of hosts) needed.get(node)?.push(historyFact);
  await fleet.enter(needed, new Set(takesLocks ? hosts : []), skipSecrets || rollback ? [] : secretsNeeded(active));
  const knowledge = knowledgeOf(fleet);
  const evaluate = rollback
    ? rollbackEvaluator(request, active, fleet, contextFactory(request, knowledge))
    : evaluator(request, active, knowledge);

  const surveyed = new Map<Node, Omit<NodePlan, 'turns'>>();
  await fleet.each(
    { title: 'Compare', nodes: request.hosts.filter((node) => fleet.visits.has(node)) },
    async (node) => {
      const { shell, state } = fleet.visitOf(node);
      const renaming = renamingOf(state, request);
      const wanted = await evaluate(node);
      const all = [...renaming, ...itemsFor(wanted, state, node.retired)];
      const unchecked = request.skipSecrets ? all.filter(holdsPlaceholder) : [];
      const items = all.filter((item) => !unchecked.includes(item));
      const differences = await ask(shell, observe(items));
      const foreign = settle(items, differences, state, wanted.owners);
      const playbooks = [...(wanted.ranks?.keys() ?? [])].filter(isPlaybook);
      const changing = [...differences.keys(), ...unknownItems({ items, differences })];
      const observation = { differences, running: await ask(shell, unitsAtStake(changing, state)) };
      surveyed.set(node, {
        node,
        wanted,
        unchecked,
        survey: { ...observation, items, owners: wanted.owners, playbooks, state },
      });
      // The node keeps its plan, so that the diff shows what --adopt would replace.
      if (foreign && !request.adopt) throw foreign;
      if (request.noRestart) refuseInterruptions({ ...observation, items });
    },
  );

  const inOrder = request.hosts.flatMap((node) => surveyed.get(node) ?? []);
  const phaseOf = phaser(
    inOrder.flatMap(({ survey }) => [...survey.differences.keys()]),
    inOrder.flatMap(({ survey }) => unknownItems(survey)),
  );
  const nodes = new Map(
    inOrder.map((entry) => [entry.node, { ...entry, turns: planTurns(entry.survey, phaseOf, request.noRestart) }]),
  );
  const groups = rolloutGroups(request, active, knowledge);
  if (!request.force) {
    await refuseRiskyRestarts(
      [...nodes.values()].flatMap(({ node, turns }) => turns.map((turn): [Node, Turn] => [node, turn])),
      groups,
      fleet,
    );
  }
  return { nodes, groups, phases: arrangePhases([...nodes.values()], groups) };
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
function renamingOf(state: NodeState, { inventory, adopt }: RunRequest): Item[] {
  const { name } = inventory.cluster;
  if (name === undefined || name === state.cluster || state.resources.length === 0) return [];
  if (state.cluster !== undefined && !adopt) {
    throw new NodeError(`it belongs to the cluster "${state.cluster}", not to "${name}"`, {
      remedy: 'Check that this is the right inventory. If the cluster was renamed or the node has moved, pass --adopt.',
    });
  }
  const difference = { action: 'set', summary: name, operations: [] };
  const look = { scripts: [], parse: () => difference };
  return [
    {
      id: 'cluster',
      name: 'cluster name',
      owner: 'provision',
      resource: undefined,
      needs: [],
      provides: [],
      goesLast: false,
      notify: [],
      look,
    },
  ];
}
