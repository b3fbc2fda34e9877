import { contextsOf } from '../../engine/cluster/context.ts';
import type { Claim } from '../../engine/model.ts';
import type { Fact } from '../../engine/task.ts';
import { InputError, NodeError, type Problem } from '../../errors.ts';
import type { Node } from '../../inventory/inventory.ts';
import { editedBy, isFileResource } from '../../resources/file-part.ts';
import type { Resource } from '../../resources/resource.ts';
import { factsNeeded } from './needs.ts';
import type { RunRequest } from './request.ts';
import { scheduleOf } from './schedule.ts';
import { walk } from './walk.ts';

export interface RenderedNode {
  node: Node;
  files: NonNullable<Resource['rendered']>[];
  /** The facts that were not given, by name. */
  assumed: Record<string, unknown>;
  warnings: string[];
}

export function factsOfRun(request: RunRequest): Map<Node, Fact[]> {
  return factsNeeded(request, scheduleOf(request));
}

/** What the tasks would write, without asking any node or resolving any secret. `given` holds facts by node name. */
export function renderRun(
  request: RunRequest,
  given: Map<string, Record<string, unknown>> = new Map(),
): RenderedNode[] {
  const valueOf = (node: Node, fact: Fact): unknown => given.get(node.name)?.[fact.name];
  const schedule = scheduleOf(request);
  const needed = factsNeeded(request, schedule);
  const sessions = new Map(
    [...needed].map(([node, list]) => [
      node,
      { facts: new Map(list.map((fact) => [fact.name, valueOf(node, fact) ?? fact.assume(node)])) },
    ]),
  );
  const contexts = contextsOf(request, { sessions, secrets: new Map() });

  const problems: Problem[] = [];
  const rendered = request.hosts.flatMap((node) => {
    try {
      const { segments, warnings } = walk(schedule, node, contexts);
      const assumed = (needed.get(node) ?? [])
        .filter((fact) => valueOf(node, fact) === undefined)
        .map((fact) => [fact.name, fact.assume(node)]);
      return [
        {
          node,
          files: filesOf(segments.flatMap(({ claims }) => claims)),
          assumed: Object.fromEntries(assumed),
          warnings,
        },
      ];
    } catch (error) {
      if (!(error instanceof NodeError)) throw error;
      problems.push({ place: node.name, message: error.message, remedy: error.remedy });
      return [];
    }
  });
  if (problems.length > 0) throw new InputError(...problems);
  return rendered;
}

/** A file that is touched twice is rendered as the last step leaves it. */
function filesOf(claims: Claim[]): RenderedNode['files'] {
  const repeated = new Set(claims.flatMap(({ isRepeat, resource }) => (isRepeat ? resource.name : [])));
  const files = new Map<string, RenderedNode['files'][number] | undefined>();
  for (const [index, { resource }] of claims.entries()) {
    const { name, kind, rendered } = resource;
    const earlier = files.get(name);
    if (!repeated.has(name)) files.set(String(index), rendered);
    else if (!earlier || kind === 'file' || !isFileResource(resource))
      files.set(name, rendered ?? (kind === 'file' ? undefined : earlier));
    else files.set(name, { ...earlier, ...editedBy(resource, earlier) });
  }
  return [...files.values()].filter((file) => file !== undefined);
}
