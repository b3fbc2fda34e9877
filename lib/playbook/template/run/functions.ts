import { fail } from '../error.ts';
import { spreadOut } from '../filters/text.ts';
import { isAnsible, spend } from '../rendering.ts';
import { dictOf } from '../values/methods.ts';
import { type Library, takes } from '../values/signature.ts';
import { clockAt, dateTime, formatTime } from '../values/time.ts';
import { asInteger, asText, Holder, isTruthy, itemsOf, mappingOf, Undefined, type Value } from '../values/value.ts';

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
  now: takes('utc? fmt?', (isUtc = false, format = null) => {
    const clock = isTruthy(isUtc) ? Date.now() : clockAt(Date.now());
    return isTruthy(format) ? formatTime(asText(format), clock) : dateTime(clock);
  }),
  undef: takes('hint?', (hint = '') => new Undefined(`undef(${asText(hint ?? '')})`)),
  // It shows only its arguments: the other variables may be secrets.
  debug: (args) => spreadOut(args.length === 1 ? (args[0] as Value) : args),
  cycler(args) {
    const items = isAnsible() || args.length !== 1 ? args : itemsOf(args[0] as Value);
    let calls = 0;
    const attributes = mappingOf({ current: items[0] ?? null });
    const next = (): Value => {
      attributes.set('current', items[++calls % items.length] ?? null);
      return items[(calls - 1) % items.length] ?? null;
    };
    return new Holder(attributes.set('next', next));
  },
  joiner: takes('sep?', (separator = ', ') => {
    let calls = 0;
    return (): Value => (calls++ === 0 ? '' : separator);
  }),
};
