import { fail } from '../error.ts';
import { spend } from '../rendering.ts';
import { dictOf } from '../values/methods.ts';
import { type Library, takes } from '../values/signature.ts';
import { asInteger, Holder, type Value } from '../values/value.ts';

export const FUNCTIONS: Library = {
  dict: dictOf,
  namespace: (args, named) => new Holder(dictOf(args, named)),
  range: takes('start stop? step?', (first, second, stride = 1n) => {
    const [start, stop] = second === undefined ? [0, asInteger(first)] : [asInteger(first), asInteger(second)];
    const step = asInteger(stride) || fail('the step of a range cannot be 0');
    const length = Math.max(0, Math.ceil((stop - start) / step));
    spend(length);
    const numbers: Value[] = [];
    for (let index = 0; index < length; index++) numbers.push(BigInt(start + index * step));
    return numbers;
  }),
  joiner: takes('sep?', (separator = ', ') => {
    let calls = 0;
    return (): Value => (calls++ === 0 ? '' : separator);
  }),
};
