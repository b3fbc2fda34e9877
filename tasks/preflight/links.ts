import { type Finding, failed, groupBy, type Node, passed, skipped } from '../../lib/task-api.ts';
import type { Packet } from './packets.ts';
import type { Port } from './sockets.ts';
import { type NodeFinding, namesOf } from './survey.ts';

/** One way from one node to another, and how to try it. */
export interface Link {
  check: string;
  from: Node;
  to: Node;
  over: Port | Packet;
  remedy: string;
  /** Why no listener may be started for it. */
  obstacle?: string;
  /** If that one is lost too, this one proves nothing. */
  baseline?: Link;
}

export type Outcome = { status: 'ok' } | { status: 'failed' | 'skipped'; cause: string };

/** Enough for every pair of a usual cluster's control planes and balancers. */
const PARTNERS = 3;

/**
 * Each node of the larger side gets up to three partners, in turn. So every node is tried as what it is, source or
 * target, and the pairs grow only as fast as the nodes.
 */
export function pairUp(sources: Node[], targets: Node[]): { from: Node; to: Node }[] {
  const isBySource = sources.length >= targets.length;
  const [larger, smaller] = isBySource ? [sources, targets] : [targets, sources];
  return larger.flatMap((node, index) =>
    Array.from(
      { length: Math.min(PARTNERS + 1, smaller.length) },
      (_, step) => smaller[(index + step) % smaller.length],
    )
      .flatMap((other) => (other && other !== node ? other : []))
      .slice(0, PARTNERS)
      .map((other) => (isBySource ? { from: node, to: other } : { from: other, to: node })),
  );
}

/** The findings belong to the targets, and name the sources. */
export function linkFindings(outcomes: Map<Link, Outcome>): NodeFinding[] {
  return [...groupBy(outcomes, ([{ check, to }]) => `${check} ${to.name}`).values()].flatMap((all) => {
    const [[{ check, to, remedy }]] = all;
    const troubles = all.flatMap(([{ from }, outcome]) => (outcome.status === 'ok' ? [] : { from, ...outcome }));
    const findings = [...groupBy(troubles, ({ cause }) => cause).values()].map((same): Finding => {
      const [{ status, cause }] = same;
      const sources = namesOf(same.map(({ from }) => from));
      return status === 'failed' ? failed(check, `${cause} from ${sources}`, remedy) : skipped(check, cause);
    });
    return (findings.length > 0 ? findings : [passed(check, 'open')]).map((finding) => ({ node: to, finding }));
  });
}
