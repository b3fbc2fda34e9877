import { fail } from '../error.ts';
import { isAnsible } from '../rendering.ts';
import {
  asInteger,
  asKey,
  defined,
  fieldOf,
  Holder,
  isTuple,
  itemsOf,
  mismatch,
  tuple,
  Undefined,
  type Value,
} from './value.ts';

/** `holder[key]`, if there is one. */
export function childOf(holder: Value, given: Value): Value | undefined {
  const key = defined(given);
  if (holder instanceof Undefined) return undefined;
  if (holder instanceof Map) return holder.get(key);
  if (holder instanceof Holder) return holder.attributes.get(asKey(key));
  if (Array.isArray(holder) && typeof key === 'string') return fieldOf(holder, key);
  if (typeof key !== 'bigint' && typeof key !== 'boolean') return undefined;
  if (Array.isArray(holder)) return holder.at(Number(key));
  return typeof holder === 'string' ? itemsOf(holder).at(Number(key)) : undefined;
}

/** Follows the `attribute='a.0.b'` of a filter. In provision's dialect, an item without it is no error. */
export function attributeOf(holder: Value, path: Value): Value {
  if (path === null) return holder;
  const keys =
    typeof path === 'string' ? path.split('.').map((key) => (/^\d+$/.test(key) ? BigInt(key) : key)) : [path];
  return keys.reduce<Value>(
    (value, key) => orElse(childOf(value, key), () => new Undefined(isAnsible() ? 'the attribute of an item' : '')),
    holder,
  );
}

/** Like `??`, for which an empty value would count as missing. */
export function orElse(value: Value | undefined, other: () => Value): Value {
  return value === undefined ? other() : value;
}

export function sliceOf(value: Value, [start = null, stop = null, stride = null]: Value[]): Value {
  if (value === null && !isAnsible()) return [];
  if (typeof value !== 'string' && !Array.isArray(value)) return mismatch('a list or text', value);
  const items = itemsOf(value);
  const step = stride === null ? 1 : asInteger(stride) || fail('the step of a slice cannot be 0');
  const [low, high] = step > 0 ? [0, items.length] : [-1, items.length - 1];
  const bound = (given: Value, usual: number): number => {
    if (given === null) return usual;
    const index = asInteger(given);
    return Math.min(high, Math.max(low, index < 0 ? index + items.length : index));
  };
  const [from, to] = [bound(start, step > 0 ? low : high), bound(stop, step > 0 ? high : low)];
  const taken = Array.from(
    { length: Math.ceil((to - from) / step) },
    (_, index) => items[from + index * step] as Value,
  );
  return typeof value === 'string' ? (taken as string[]).join('') : isTuple(value) ? tuple(taken) : taken;
}
