import { fail } from '../error.ts';
import { surroundings } from '../rendering.ts';
import { type Draw, seeded } from '../values/random.ts';
import { type Library, takes } from '../values/signature.ts';
import { asInteger, isNumber, isTruthy, itemsOf, type Value } from '../values/value.ts';

/** Enough for a minute, a delay or a mirror, and too few for anyone to take the result for a secret. */
const MOST_OUTCOMES = 2 ** 32;

export const RANDOM_FILTERS: Library = {
  random: takes('end start? step? seed?', (end, start = null, step = null, seed = null) => {
    const draw = seed === null ? derived() : seeded(seed);
    if (typeof end !== 'bigint') {
      if (isTruthy(start) || isTruthy(step)) fail('start and step go only with a number');
      const items = itemsOf(end);
      return items.length > 0 ? (items[Number(draw(BigInt(items.length)))] as Value) : fail('the list is empty');
    }
    const [from, stride] = [BigInt(asInteger(start ?? 0n)), BigInt(asInteger(step ?? 1n) || 1)];
    const count = (end - from + stride - (stride > 0n ? 1n : -1n)) / stride;
    return count > 0n ? from + stride * draw(count) : fail('the range is empty');
  }),
  shuffle: takes('value seed?', (value, seed = null) => {
    if (value === null || isNumber(value)) return value;
    const [items, draw] = [itemsOf(value), isTruthy(seed) ? seeded(seed) : derived()];
    for (let last = items.length - 1; last > 0; last--) {
      const other = Number(draw(BigInt(last + 1)));
      [items[last], items[other]] = [items[other] as Value, items[last] as Value];
    }
    return items;
  }),
};

/** Without a seed, the node and the template make one, so that an apply does what its plan said. */
function derived(): Draw {
  const around = surroundings();
  const draw = seeded(`${around.nodeName()} ${around.outcomes} ${around.source}`);
  return (limit) => {
    around.outcomes *= Number(limit);
    if (around.outcomes <= MOST_OUTCOMES) return draw(limit);
    return fail(
      "without a seed the result follows from the node's name, and this one is large enough to be meant as a secret",
      'For a secret, use the lookup `password`. Otherwise add seed=inventory_hostname.',
    );
  };
}
