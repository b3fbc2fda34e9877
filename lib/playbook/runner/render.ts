import { InputError, NodeError, type Problem } from '../../errors.ts';
import type { Node } from '../../inventory/inventory.ts';
import type { Resource } from '../../resources/resource.ts';
import { evaluator, factsNeeded } from '../../engine/plan/evaluate.ts';
import { activeTasks, type RunRequest } from '../../engine/request.ts';
import type { Fact } from '../../engine/task.ts';

export interface RenderedNode {
  node: Node;
  files: NonNullable<Resource['rendered']>[];
  /** The facts that were not given, by name. */
  assumed: Record<string, unknown>;
  warnings: string[];
}

export function factsOfRun(request: RunRequest): Map<Node, Fact[]> {
  return factsNeeded(request, activeTasks(request));
}

/** What the tasks would write, without asking any node or resolving any secret. `given` holds facts by node name. */
export function renderRun(
  request: RunRequest,
  given: Map<string, Record<string, unknown>> = new Map(),
): RenderedNode[] {
  const valueOf = (node: Node, fact: Fact): unknown => given.get(node.name)?.[fact.name];
  const needed = factsOfRun(request);
  const facts = new Map(
    [...needed].map(([node, list]) => [
      node,
      new Map(list.map((fact) => [fact.name, valueOf(node, fact) ?? fact.assume(node)])),
    ]),
  );
  const evaluate = evaluator(request, activeTasks(request), { facts, secrets: new Map() });

  const problems: Problem[] = [];
  const rendered = request.hosts.flatMap((node) => {
    try {
      const { claims, warnings } = evaluate(node);
      const assumed = (needed.get(node) ?? [])
        .filter((fact) => valueOf(node, fact) === undefined)
        .map((fact) => [fact.name, fact.assume(node)]);
      return [
        {
          node,
          files: claims.flatMap(({ resource }) => resource.rendered ?? []),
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
