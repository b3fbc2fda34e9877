// The interpreter: it goes through all that one node is to take, and collects the resources into segments.
import type { ActiveTask, Contexts } from '../../engine/cluster/context.ts';
import type { DesiredState } from '../../engine/model.ts';
import { PLAYBOOK_OWNER } from '../../engine/state/state.ts';
import type { Node } from '../../inventory/inventory.ts';
import type { StepGroup } from '../playbook.ts';
import { rebootRequired } from '../modules/reboot-required.ts';
import { system } from '../template/facts.ts';
import { Claims } from './claims.ts';
import { withDowntimes } from './downtime.ts';
import { evaluateStep } from './evaluate-step.ts';
import { protectedResources } from './exposure.ts';
import { mergeEdits } from './merge-edits.ts';
import type { Schedule } from './schedule.ts';
import { segmenter } from './segments.ts';
import { dependsOn, reviewSteps } from './unknowns.ts';
import { warningFacts } from './warnings.ts';

interface Walk extends Pick<DesiredState, 'pruning' | 'warnings' | 'notes'> {
  node: Node;
  contexts: Contexts;
  claims: Claims;
  owners: Set<string>;
  /** By unit, whether the steps so far leave it running. */
  units: Map<string, boolean>;
  /** How often each command has come up. */
  commands: Map<string, number>;
}

/** Throws a NodeError when a task or a step refuses the node. */
export function walk({ tasks, steps }: Schedule, node: Node, contexts: Contexts): DesiredState {
  const claims = new Claims();
  const result = { pruning: new Map(), warnings: [], notes: [] };
  const state: Walk = { ...result, node, contexts, claims, owners: new Set(), units: new Map(), commands: new Map() };
  const entries = [...tasks, ...steps]
    .flatMap((entry) => (entry.nodes.has(node) ? { entry, place: entry.nodes.get(node) as number } : []))
    .toSorted((a, b) => a.place - b.place);
  for (const { entry, place } of entries) {
    if ('task' in entry) walkTask(entry, place, state);
    else walkSteps(entry.group, place, state);
  }
  return { ...result, ...claims.finish(), owners: [...state.owners], review: reviewSteps, dependsOn };
}

function walkTask({ task, settings }: ActiveTask, place: number, state: Walk): void {
  const { node, contexts, claims } = state;
  const owner = task.playbook === undefined ? task.name : `${PLAYBOOK_OWNER}${task.playbook}`;
  state.owners.add(owner);
  if (task.playbook === undefined) state.pruning.set(owner, [place]);
  if (node.retired) return task.retire?.(contexts.ofNode(node, settings));

  const { resources, validations = [], warnings = [], notes = [] } = task.describe(contexts.ofNode(node, settings));
  for (const given of resources) {
    // Users' tasks may set the deprecated fields.
    const { stage, volatile, wish = given.desiredKey } = given;
    const resource = task.keepsOrder
      ? { ...given, desiredKey: wish, guard: volatile ? ('script' as const) : undefined }
      : given;
    claims.add({ owner, resource, isOrdered: stage !== undefined }, [place, stage ?? 0]);
  }
  claims.validate(owner, validations);
  state.warnings.push(...warnings);
  state.notes.push(...notes);
}

function walkSteps(group: StepGroup, place: number, state: Walk): void {
  const { node, contexts, claims, owners, units, commands, warnings } = state;
  const owner = `${PLAYBOOK_OWNER}${group.play.playbook.name}`;
  owners.add(owner);
  if (node.retired) return;

  const { fact, factOf, secret } = contexts.ofNode(node);
  const facts = factOf(node, system);
  const host = {
    node,
    facts: facts && factOf(node, rebootRequired) ? { ...facts, reboot_required: true } : facts,
    secret,
  };
  const evaluated = group.steps.flatMap((step, index) => evaluateStep(step, index, group, host));
  const positionOf = segmenter(place);
  for (const step of withDowntimes(mergeEdits(evaluated), units)) {
    const resources = protectedResources(step).map((resource) => {
      if (resource.kind !== 'command') return resource;
      // A file is one thing however often it is named, but a command may well run twice.
      const id = `${resource.id}:${resource.irreversible === false ? '' : group.name}`;
      return { ...resource, id: `${id}:${commands.set(id, (commands.get(id) ?? 0) + 1).get(id)}` };
    });
    const position = positionOf(step, (current) => !step.mayShare && claims.collide(resources, current));
    const { together, onRollback, isAssumed } = step;
    const own = resources.map((resource) =>
      claims.add({ owner, resource, isStep: true, isOrdered: true, together, onRollback, isAssumed }, position),
    );
    claims.validate(owner, step.validations, own);
  }
  if (host.facts) warnings.push(...warningFacts(group).flatMap((one) => fact(one.fact).map(one.word)));
}
