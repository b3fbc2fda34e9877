import { InputError, type Problem } from '../errors.ts';
import type { Node } from '../inventory/inventory.ts';
import { evaluateSelector } from '../inventory/select.ts';
import { inShard, isSharded, type Shard, shardName } from '../inventory/shard.ts';
import type { Composition } from '../project/compose.ts';
import { printError } from './output.ts';
import { problemLines } from './views/problems.ts';
import { count, listNames } from './views/words.ts';

/** The selected nodes that are in the shard. Says which are in none, and which rollout rules cannot hold across runners. */
export function narrowToShard(
  selected: Node[],
  shard: Shard,
  composition: Composition,
  selector: string | undefined,
): Node[] {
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
  printError([
    ...problemLines('note', {
      message: outside.length > 0 ? `${share}; in no shard: ${listNames(outside, 5)}` : share,
    }),
    ...splitGroups(composition, shard).flatMap((warning) => problemLines('warning', warning)),
  ]);
  return own;
}

// A share can be divided among the runners, but a fixed width or a quorum cannot.
function splitGroups({ playbook, inventory }: Composition, shard: Shard): Problem[] {
  return playbook.rollout.flatMap(({ name, hosts, width, keep }) => {
    const members = evaluateSelector(hosts, inventory.nodes).nodes.filter(isSharded);
    const own = inShard(members, shard).length;
    if ((typeof width !== 'number' && !keep) || own === 0 || own === members.length) return [];
    return {
      message: `the rollout group "${name}" has members in other shards, whose runners may restart them at the same time`,
      remedy: 'Run the shards one after another, or set these nodes up first, without --shard.',
    };
  });
}
