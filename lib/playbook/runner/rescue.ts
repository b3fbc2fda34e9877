// A block with `rescue` or `always`.
import type { Block } from '../read/model.ts';
import { fixed } from '../read/variables.ts';
import type { WalkItems } from './handlers.ts';
import type { Failure, Host, Member, PlayState } from './model.ts';
import type { Walk } from './state.ts';
import type { Walking } from './waiting.ts';

export function* walkGuarded(
  { steps, rescue = [], always = [] }: Block,
  members: Member[],
  play: PlayState,
  walk: Walk,
  walkItems: WalkItems,
): Walking {
  const guarded = (some: Member[], isGuarded: boolean, hasRescue = false): Member[] =>
    some.map(({ host, frame }) => ({
      host,
      frame: { ...frame, isGuarded: frame.isGuarded || isGuarded, hasRescue: frame.hasRescue || hasRescue },
    }));
  // A failure of the node itself, or of a step before the block, is not the block's.
  const takeFailure = (host: Host): Failure | undefined => {
    const { failure } = host;
    if (!failure?.isGuarded || walk.access.hasFailed?.(host.node)) return undefined;
    host.failure = undefined;
    return failure;
  };
  const outerDoubts = members.map(({ host }) => host.mayFail);
  for (const { host } of members) host.mayFail = undefined;
  yield* walkItems(steps, guarded(members, true, rescue.length > 0), play, walk);

  const rescued = members.flatMap(({ host, frame }, index) => {
    if (rescue.length === 0) {
      host.mayFail ??= outerDoubts[index];
      return [];
    }
    const [failure, doubt] = [takeFailure(host), host.mayFail];
    host.mayFail = outerDoubts[index];
    if (!failure) return doubt ? { host, frame: { ...frame, doubt: frame.doubt ?? doubt } } : [];
    const task = { name: failure.step?.data.name ?? '', action: failure.step?.module.name };
    host.variables.set
      .set('ansible_failed_task', fixed(task))
      .set('ansible_failed_result', fixed(failure.result ?? {}, failure.isSecret));
    return { host, frame };
  });
  yield* walkItems(rescue, guarded(rescued, always.length > 0), play, walk);

  const failures = members.map(({ host }) => takeFailure(host));
  yield* walkItems(always, members, play, walk);
  // What `always` has asked for must be done before the failure stops the node.
  if (walk.isApplying && failures.some(Boolean)) yield ['commit'];
  for (const [index, { host, frame }] of members.entries()) {
    const failure = failures[index];
    if (failure && frame.isGuarded) host.failure ??= failure;
    else if (failure) walk.fail(host, { ...failure, isGuarded: false });
  }
}
