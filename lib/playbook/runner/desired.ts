// Makes the engine's segments of what a node has in its queue.
import { groupBy } from '../../collections.ts';
import type { DesiredState } from '../../engine/model.ts';
import { PLAYBOOK_OWNER } from '../../engine/state/state.ts';
import type { Node } from '../../inventory/inventory.ts';
import type { StepResource } from '../modules/module.ts';
import { Claims } from './claims.ts';
import { joinReboots, withDowntimes } from './downtime.ts';
import { protectedResources } from './exposure.ts';
import { mergeEdits } from './merge-edits.ts';
import { isTask, type Queued, type QueuedStep, type QueuedTask } from './model.ts';
import { segmenter } from './segments.ts';
import type { Walk } from './state.ts';
import { dependsOn, reviewSteps } from './unknowns.ts';
import { warningFacts } from './warnings.ts';

interface Collection extends Required<Pick<DesiredState, 'pruning' | 'warnings' | 'notes' | 'onChange'>> {
  node: Node;
  walk: Walk;
  claims: Claims;
  owners: Set<string>;
  /** By unit, whether the steps so far leave it running. */
  units: Map<string, boolean>;
  /** How often each command has come up. */
  commands: Map<string, number>;
}

/**
 * Throws a NodeError when a task refuses the node. What a playbook has left pending is due only in the last part of a
 * run, since until then its handlers may yet come.
 */
export function desiredOf(walk: Walk, node: Node, queue: Queued[], isLast: boolean): DesiredState {
  const claims = new Claims();
  const result = { pruning: new Map(), warnings: [], notes: [], onChange: new Map() };
  const state: Collection = { ...result, node, walk, claims, owners: new Set(), units: new Map(), commands: new Map() };
  for (const same of groupBy(queue, (queued) => (isTask(queued) ? queued : queued.place)).values()) {
    if (isTask(same[0])) collectTask(same[0], state);
    else collectSteps(same as QueuedStep[], state);
  }
  const owners = new Set([...state.owners, ...((isLast && walk.owners.get(node)) || [])]);
  return { ...result, ...claims.finish(), owners: [...owners], review: reviewSteps, dependsOn };
}

function collectTask({ task, settings, place }: QueuedTask, state: Collection): void {
  const { node, claims } = state;
  const context = state.walk.contexts.ofNode(node, settings);
  const owner = task.playbook === undefined ? task.name : `${PLAYBOOK_OWNER}${task.playbook}`;
  state.owners.add(owner);
  if (task.playbook === undefined) state.pruning.set(owner, [place]);
  state.warnings.push(...(task.dependents?.warnings(context) ?? []));
  if (node.retired) return task.retire?.(context);

  const { resources, validations = [], warnings = [], notes = [], onChange } = task.describe(context);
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
  state.onChange.set(owner, onChange);
}

function collectSteps(queued: QueuedStep[], { node, walk, claims, units, commands, warnings }: Collection): void {
  const { group, place } = queued[0] as QueuedStep;
  const owner = `${PLAYBOOK_OWNER}${group.play.playbook.name}`;
  const evaluated = queued.flatMap((source) =>
    source.evaluated ? { source, ...source.evaluated, together: source.together } : [],
  );
  const positionOf = segmenter(place);
  for (const step of joinReboots(withDowntimes(mergeEdits(evaluated), units))) {
    const resources = protectedResources(step).map((resource) => {
      if (resource.kind !== 'command') return resource;
      // A file is one thing however often it is named, but a command may well run twice.
      const id = `${resource.id}:${resource.irreversible === false ? '' : group.name}`;
      return { ...resource, id: `${id}:${commands.set(id, (commands.get(id) ?? 0) + 1).get(id)}` };
    });
    const position = positionOf(step, (current) => !step.mayShare && claims.collide(resources, current));
    const { together, onRollback, isAssumed, source } = step;
    const { heading, awaits, resolves, isQuiet } = source ?? {};
    const shared = { owner, heading, isStep: true, isOrdered: true, together, onRollback, isAssumed, source };
    const own = resources.map((resource) =>
      claims.add(
        {
          resource,
          ...shared,
          resolves,
          ...((resource as StepResource).isQuiet ? { isQuiet: true } : { awaits, isQuiet }),
        },
        position,
      ),
    );
    claims.validate(owner, step.validations, own);
    warnings.push(...(step.warnings ?? []));
  }
  const { factOf } = walk.contexts.ofNode(node);
  warnings.push(...warningFacts(group).flatMap(({ fact, word }) => factOf(node, fact)?.map(word) ?? []));
}
