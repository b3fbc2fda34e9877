import { unique, uniqueBy } from '../../collections.ts';
import { contextsOf } from '../../engine/cluster/context.ts';
import type { Claim } from '../../engine/model.ts';
import type { Fact } from '../../engine/task.ts';
import { InputError, NodeError, type Problem } from '../../errors.ts';
import type { Node } from '../../inventory/inventory.ts';
import { placeholderFor } from '../../inventory/secrets.ts';
import { editedBy, isFileResource } from '../../resources/file-part.ts';
import type { Resource } from '../../resources/resource.ts';
import { asNodeError } from './answers.ts';
import { desiredOf } from './desired.ts';
import { factsNeeded } from './needs.ts';
import { walkOffline } from './offline.ts';
import type { RunRequest } from './request.ts';
import { type Schedule, scheduleOf } from './schedule.ts';
import type { Access } from './state.ts';
import { TriedSteps } from './tried-steps.ts';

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
  return [...renderEach(request, scheduleOf(request), given)];
}

/** The same, for a caller that wants only the problems and the warnings. */
export function checkRun(request: RunRequest): Pick<RenderedNode, 'node' | 'warnings'>[] {
  const schedule = scheduleOf(request);
  const checked = renderEach(request, schedule, new Map(), new TriedSteps(schedule));
  return Array.from(checked, ({ node, warnings }) => ({ node, warnings }));
}

/** Problems are thrown at the end. */
function* renderEach(
  request: RunRequest,
  schedule: Schedule,
  given: Map<string, Record<string, unknown>>,
  tried?: TriedSteps,
): Generator<RenderedNode> {
  const known = [...factsNeeded(request, schedule)].map(([node, needed]) => {
    const real = given.get(node.name) ?? {};
    const missing = needed.filter(({ name }) => real[name] === undefined);
    const assumed = Object.fromEntries(missing.map((fact) => [fact.name, fact.assume(node)]));
    return [node, { assumed, facts: new Map(Object.entries({ ...real, ...assumed })) }] as const;
  });
  const sessions = new Map(known);
  const contexts = contextsOf(request, { sessions, secrets: new Map() });

  const access: Access = {
    fact: (node, fact) => contexts.ofNode(node).factOf(node, fact) ?? fact.assume(node),
    secret: placeholderFor,
    hide() {},
    isTried: tried?.covers.bind(tried),
  };
  const problems: Problem[] = [];
  for (const [node, walk] of walkOffline(schedule, request.hosts, 'offline', access, contexts)) {
    problems.push(...walk.problems.splice(0));
    try {
      const { failure } = walk.hostOf(node);
      if (failure) throw asNodeError(failure.error);
      const { segments, warnings } = desiredOf(walk, node, walk.queueOf(node), true);
      warnings.push(...unique(walk.warnings.flatMap((one) => (one.node === node ? one.message : []))));
      const files = filesOf(segments.flatMap(({ claims }) => claims));
      yield { node, files, assumed: sessions.get(node)?.assumed ?? {}, warnings };
    } catch (error) {
      if (!(error instanceof NodeError)) throw error;
      problems.push({ place: node.name, message: error.message, remedy: error.remedy });
    }
  }
  if (problems.length > 0) throw new InputError(...uniqueBy(problems, ({ place, message }) => `${place} ${message}`));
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
