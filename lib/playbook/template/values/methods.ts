import { fail } from '../error.ts';
import { orElse } from './access.ts';
import { compare, equals } from './compare.ts';
import { entryOf, type Library, takes } from './signature.ts';
import { TEXT_METHODS } from './text-methods.ts';
import {
  asInteger,
  asKey,
  asMapping,
  type Callable,
  defined,
  isTruthy,
  itemsOf,
  type Mapping,
  pairsOf,
  type Value,
} from './value.ts';

/** It takes the holder as its first argument. */
export function methodOf(holder: Value, name: string): Callable | undefined {
  if (typeof holder === 'string') return entryOf(TEXT_METHODS, name);
  if (Array.isArray(holder)) return entryOf(LIST_METHODS, name);
  return holder instanceof Map ? entryOf(MAPPING_METHODS, name) : undefined;
}

/** Python's `dict(...)`: a mapping or a list of pairs, and then arguments by name. */
export function dictOf([source = [], ...more]: Value[], named: Map<string, Value>): Mapping {
  if (more.length > 0) fail('too many arguments');
  for (const value of named.values()) defined(value);
  const pairs = source instanceof Map ? pairsOf(source) : itemsOf(source).map(itemsOf);
  if (pairs.some(({ length }) => length !== 2)) fail('expected pairs of a key and a value');
  return new Map([...pairs.map(([key = null, value = null]): [Value, Value] => [asKey(key), value]), ...named]);
}

const LIST_METHODS: Library = {
  append: change('item', (list, item) => list.push(item)),
  extend: change('items', (list, items) => itemsOf(items).map((item) => list.push(item))),
  insert: change('index item', (list, index, item) => list.splice(asInteger(index), 0, item)),
  remove: change('item', (list, item) => list.splice(indexOf(list, item), 1)),
  reverse: change('', (list) => list.reverse()),
  sort: change('reverse?', (list, isReversed = false) =>
    list.sort((a, b) => compare(a, b, true) * (isTruthy(isReversed) ? -1 : 1)),
  ),
  pop: takes('self index?', (list, index = -1n) =>
    (list as Value[]).at(asInteger(index)) === undefined
      ? fail('the list has no such item')
      : ((list as Value[]).splice(asInteger(index), 1)[0] as Value),
  ),
  copy: takes('self', itemsOf),
  index: takes('self item', (list, item) => BigInt(indexOf(itemsOf(list), item))),
  count: takes('self item', (list, item) => BigInt(itemsOf(list).filter((other) => equals(other, item)).length)),
};

const MAPPING_METHODS: Library = {
  keys: takes('self', itemsOf),
  values: takes('self', (self) => pairsOf(self).map(([, value = null]) => value)),
  items: takes('self', pairsOf),
  copy: dictOf,
  get: takes('self key default?', (self, key, other = null) => orElse(asMapping(self).get(asKey(key)), () => other)),
  setdefault: takes('self key default?', (self, key, other = null) => {
    if (!asMapping(self).has(asKey(key))) asMapping(self).set(key, other);
    return asMapping(self).get(key) as Value;
  }),
  pop: takes('self key default?', (self, key, other) => {
    const value = orElse(asMapping(self).get(asKey(key)), () =>
      orElse(other, () => fail('the mapping has no such key')),
    );
    asMapping(self).delete(key);
    return value;
  }),
  update([self = null, ...args], named) {
    for (const [key, value] of dictOf(args, named)) asMapping(self).set(key, value);
    return null;
  },
};

function change(signature: string, work: (list: Value[], ...args: Value[]) => unknown): Callable {
  return takes(`self ${signature}`, (list, ...args) => {
    work(list as Value[], ...args);
    return null;
  });
}

function indexOf(list: Value[], item: Value): number {
  const index = list.findIndex((other) => equals(other, item));
  return index < 0 ? fail('the list has no such item') : index;
}
