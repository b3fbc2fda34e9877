import { InputError } from '../errors.ts';
import type { Node } from '../inventory/inventory.ts';
import { inShard, isSharded, type Shard, shardName } from '../inventory/shard.ts';
import { printProblems } from './views/problems.ts';
import { count, listNames } from './views/words.ts';

/** The selected nodes that are in the shard. Says which are in none. */
export function narrowToShard(selected: Node[], shard: Shard, selector: string | undefined): Node[] {
  const outside = selected.filter((node) => !isSharded(node)).map(({ name }) => name);
  if (selector !== undefined && outside.length === selected.length) {
    throw new InputError({
      place: '--shard',
      message: `"${selector}" matches no node whose only role is worker, and shards hold no others`,
      remedy: 'Leave out --shard.',
    });
  }
  const own = inShard(selected, shard);
  const share = `shard ${shardName(shard)} has ${own.length} of ${count(selected.length - outside.length, 'worker')}`;
  printProblems('note', { message: outside.length > 0 ? `${share}; in no shard: ${listNames(outside, 5)}` : share });
  return own;
}
