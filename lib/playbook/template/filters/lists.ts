import { fail } from '../error.ts';
import { isAnsible, joined, spend } from '../rendering.ts';
import { attributeOf, orElse } from '../values/access.ts';
import { calculate } from '../values/arithmetic.ts';
import { compare, equals } from '../values/compare.ts';
import { dictOf } from '../values/methods.ts';
import { textOf } from '../values/print.ts';
import { type Library, takes } from '../values/signature.ts';
import { reversed } from '../values/text-methods.ts';
import {
  asInteger,
  blankAsNone,
  type Callable,
  defined,
  Holder,
  isTruthy,
  itemsOf,
  mismatch,
  pairsOf,
  tuple,
  Undefined,
  type Value,
  withFields,
} from '../values/value.ts';

const length = takes('value', (value) => {
  if (value instanceof Holder || value === null) return mismatch('a list', value);
  return BigInt(Array.isArray(value) ? value.length : itemsOf(value).length);
});

export const LIST_FILTERS: Library = {
  length,
  count: length,
  list: takes('value', itemsOf),
  first: takes('value', (value) =>
    orElse((Array.isArray(value) ? value : itemsOf(value))[0], () => new Undefined('the first item')),
  ),
  last: takes('value', (value) =>
    orElse((Array.isArray(value) ? value : itemsOf(value)).at(-1), () => new Undefined('the last item')),
  ),
  reverse: takes('value', (value) => (typeof value === 'string' ? reversed(value) : itemsOf(value).toReversed())),
  join: takes('value d? attribute?', (value, separator = '', path = null) =>
    joined(
      itemsOf(value).map((item) => textOf(attributeOf(item, path))),
      textOf(separator),
    ),
  ),
  sum: takes('value attribute? start?', (value, path = null, start = 0n) =>
    itemsOf(value).reduce((sum, item) => calculate('+', sum, defined(attributeOf(item, path))), start),
  ),
  min: extreme(-1),
  max: extreme(1),
  sort: takes(
    'value reverse? case_sensitive? attribute?',
    (value, isReversed = false, hasCase = false, path = null) => {
      const paths = typeof path === 'string' ? path.split(',') : [path];
      return sorted(itemsOf(value), (item) => paths.map((one) => sortKey(item, hasCase, one)), isReversed);
    },
  ),
  unique: takes('value case_sensitive? attribute?', (value, hasCase = false, path = null) =>
    distinct(itemsOf(value), (item) => sortKey(item, hasCase, path)),
  ),
  groupby: takes('value attribute default? case_sensitive?', (value, path, other = null, hasCase = false) => {
    const nameOf = (item: Value): Value => {
      const name = attributeOf(item, path);
      return name instanceof Undefined && other !== null ? other : name;
    };
    const groups: [Value, Value[]][] = [];
    for (const item of sorted(itemsOf(value), (one) => sortKey(nameOf(one), hasCase), false)) {
      const last = groups.at(-1);
      if (last && equals(sortKey(last[0], hasCase), sortKey(nameOf(item), hasCase))) last[1].push(item);
      else groups.push([nameOf(item), [item]]);
    }
    return groups.map((group) => withFields(group, ['grouper', 'list']));
  }),
  batch: takes('value linecount fill_with?', (value, count, filler = null) => {
    const [items, size] = [itemsOf(value), positive(count)];
    return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
      filled(items.slice(index * size, (index + 1) * size), size, filler),
    );
  }),
  slice: takes('value slices fill_with?', (value, count, filler = null) => {
    const [items, slices] = [itemsOf(value), positive(count)];
    const size = Math.floor(items.length / slices);
    const start = (index: number): number => index * size + Math.min(index, items.length % slices);
    return Array.from({ length: slices }, (_, index) =>
      filled(items.slice(start(index), start(index + 1)), size + 1, filler),
    );
  }),
  flatten: takes('value levels? skip_nulls?', (value, levels = null, skipsNulls = true) =>
    flattened(value, levels === null ? Infinity : asInteger(levels), isTruthy(skipsNulls)),
  ),
  chain: (all) =>
    all.every((one) => one instanceof Map) ? dictOf([all.flatMap(pairsOf)], new Map()) : all.flatMap(itemsOf),
  zip: (lists) => zipped(lists, Math.min, null),
  zip_longest: (lists, named) => zipped(lists, Math.max, named.get('fillvalue') ?? null),
  permutations: takes('value r?', (value, count = null) =>
    picks(itemsOf(value), count === null ? itemsOf(value).length : asInteger(count), true).map(tuple),
  ),
  combinations: takes('value r', (value, count) => picks(itemsOf(value), asInteger(count), false).map(tuple)),
  product: (lists, named) =>
    Array.from({ length: positive(named.get('repeat') ?? 1n) }, () => lists)
      .flat()
      .reduce<Value[][]>(
        (rows, list) => rows.flatMap((row) => itemsOf(list).map((item) => [...itemsOf(row), item])),
        [[]],
      )
      .map(tuple),
};

export function sortKey(item: Value, hasCase: Value, path: Value = null): Value {
  const key = defined(blankAsNone(attributeOf(item, path)));
  return typeof key === 'string' && !isTruthy(hasCase) ? key.toLowerCase() : key;
}

export function sorted(items: Value[], keyOf: (item: Value) => Value, isReversed: Value): Value[] {
  const sign = isTruthy(isReversed) ? -1 : 1;
  return items
    .map((item) => ({ item, key: keyOf(item) }))
    .sort((a, b) => sign * compare(a.key, b.key, true))
    .map(({ item }) => item);
}

export function distinct(items: Value[], keyOf: (item: Value) => Value = defined): Value[] {
  const [texts, others] = [new Set<string>(), [] as Value[]];
  return items.filter((item) => {
    const key = keyOf(item);
    if (typeof key === 'string') return !texts.has(key) && texts.add(key);
    return !others.some((other) => equals(other, key)) && others.push(key);
  });
}

function extreme(sign: number): Callable {
  return takes('value case_sensitive? attribute?', (value, hasCase = !isAnsible(), path = null) =>
    orElse(
      sorted(itemsOf(value), (item) => sortKey(item, hasCase, path), sign > 0)[0],
      () => new Undefined('the first item'),
    ),
  );
}

function positive(count: Value): number {
  if (asInteger(count) < 1) fail('expected a count above 0');
  spend(asInteger(count));
  return asInteger(count);
}

function filled(items: Value[], size: number, filler: Value): Value[] {
  return filler === null ? items : Array.from({ length: size }, (_, index) => orElse(items[index], () => filler));
}

function flattened(list: Value, levels: number, skipsNulls: boolean): Value[] {
  return itemsOf(list).flatMap((item) => {
    if (skipsNulls && (defined(item) === null || item === 'None' || item === 'null')) return [];
    return Array.isArray(item) && levels > 0 ? flattened(item, levels - 1, skipsNulls) : [item];
  });
}

function picks(items: Value[], count: number, isOrdered: boolean): Value[][] {
  if (count === 0) return [[]];
  return items.flatMap((item, index) => {
    spend(items.length);
    const others = isOrdered ? items.toSpliced(index, 1) : items.slice(index + 1);
    return picks(others, count - 1, isOrdered).map((rest) => [item, ...itemsOf(rest)]);
  });
}

function zipped(values: Value[], pick: (...lengths: number[]) => number, filler: Value): Value[] {
  const lists = values.map(itemsOf);
  const rows = pick(...lists.map((list) => list.length));
  spend(rows * lists.length);
  return Array.from({ length: rows }, (_, index) => tuple(lists.map((list) => orElse(list[index], () => filler))));
}
