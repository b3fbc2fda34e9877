import { createHash } from 'node:crypto';
import type { Node } from './inventory.ts';

export interface Shard {
  /** Counted from 1. */
  index: number;
  count: number;
}

/** A worker with a second role is in no shard: runners do not see each other, and could restart two control planes at once. */
export function isSharded({ roles }: Node): boolean {
  return roles.length === 1 && roles[0] === 'worker';
}

/** The workers of one slice. A name alone decides it, so adding a node moves no other. */
export function inShard(nodes: Node[], shard: Shard | undefined): Node[] {
  if (!shard) return nodes;
  const sliceOf = ({ name }: Node): number => createHash('sha256').update(name).digest().readUInt32BE() % shard.count;
  return nodes.filter((node) => isSharded(node) && sliceOf(node) === shard.index - 1);
}

export function shardName({ index, count }: Shard): string {
  return `${index}/${count}`;
}
