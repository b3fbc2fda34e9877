import { createHash } from 'node:crypto';
import type { Node } from '../inventory/inventory.ts';

export interface Shard {
  /** Counted from 1. */
  index: number;
  count: number;
}

/**
 * The workers of one slice. A name alone decides it, so adding a node moves no other. A worker with a second role is
 * in none: runners do not see each other, and could restart two control planes at once.
 */
export function inShard(nodes: Node[], shard: Shard | undefined): Node[] {
  if (!shard) return nodes;
  return nodes.filter(
    ({ name, roles }) =>
      roles.length === 1 &&
      roles[0] === 'worker' &&
      createHash('sha256').update(name).digest().readUInt32BE() % shard.count === shard.index - 1,
  );
}
