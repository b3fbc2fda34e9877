import { fail } from '../error.ts';
import { isAnsible, spend } from '../rendering.ts';
import { attributeOf, childOf, orElse } from '../values/access.ts';
import { contains, equals } from '../values/compare.ts';
import { LazyMapping } from '../values/lazy.ts';
import { dictOf } from '../values/methods.ts';
import { type Library, takes } from '../values/signature.ts';
import {
  asKey,
  asMapping,
  asText,
  isTruthy,
  itemsOf,
  type Mapping,
  mismatch,
  pairsOf,
  tuple,
  Undefined,
  type Value,
} from '../values/value.ts';
import { sorted, sortKey } from './lists.ts';

const LIST_MERGES: Record<string, (old: Value[], fresh: Value[]) => Value[]> = {
  replace: (_, fresh) => fresh,
  keep: (old) => old,
  append: (old, fresh) => [...itemsOf(old), ...itemsOf(fresh)],
  prepend: (old, fresh) => [...itemsOf(fresh), ...itemsOf(old)],
  append_rp: (old, fresh) => [...old.filter((item) => !contains(fresh, item)), ...itemsOf(fresh)],
  prepend_rp: (old, fresh) => [...itemsOf(fresh), ...old.filter((item) => !contains(fresh, item))],
};

export const MAPPING_FILTERS: Library = {
  items: takes('value', pairsOf),
  dict: takes('value', (value) => dictOf([value], new Map())),
  dict_kv: takes('value key', (value, key) => new Map([[asKey(key), value]])),
  attr: takes('value name', (value, name) => orElse(childOf(value, name), () => new Undefined('the attribute'))),
  dictsort: takes('value case_sensitive? by? reverse?', (value, hasCase = false, by = 'key', isReversed = false) => {
    if (by !== 'key' && by !== 'value') fail('expected by="key" or by="value"');
    return sorted(pairsOf(value), (pair) => sortKey(pair, hasCase, by === 'key' ? 0n : 1n), isReversed);
  }),
  dict2items: takes('value key_name? value_name?', (value, keyName = 'key', valueName = 'value') => {
    // Released playbooks may give [] for no entries.
    const pairs =
      !isAnsible() && Array.isArray(value)
        ? itemsOf(value).map((item, index) => [String(index), item])
        : pairsOf(value);
    return pairs.map(([key = null, item = null]) => new Map().set(keyName, key).set(valueName, item));
  }),
  items2dict: takes('value key_name? value_name?', (value, keyName = 'key', valueName = 'value') => {
    const field = (item: Value, name: Value): Value =>
      orElse(asMapping(item).get(name), () => fail('an item lacks its key or its value'));
    return new Map(asList(value).map((item) => [asKey(field(item, keyName)), field(item, valueName)]));
  }),
  rekey_on_member: takes('value key duplicates?', (value, key, duplicates = 'error') => {
    if (duplicates !== 'error' && duplicates !== 'overwrite') fail('expected error or overwrite for duplicates');
    const result: Mapping = new Map();
    for (const item of value instanceof Map ? value.values() : asList(value)) {
      const name = asKey(orElse(asMapping(item).get(key), () => fail('an item lacks that key')));
      if (result.has(name) && duplicates === 'error')
        fail('two items have the same key', 'Add duplicates="overwrite" to keep the last.');
      result.set(name, item);
    }
    return result;
  }),
  extract: takes('item container morekeys?', (item, container, more = null) =>
    [item, ...(more === null ? [] : Array.isArray(more) ? more : [more])].reduce(
      (holder, key) => orElse(childOf(holder, key), () => new Undefined('the key to extract')),
      container,
    ),
  ),
  subelements: takes('value subelements skip_missing?', (value, path, skipsMissing = false) =>
    (value instanceof Map ? [...value.values()] : asList(value)).flatMap((item) => {
      const children = (Array.isArray(path) ? path : [path]).reduce(
        (holder, key) => attributeOf(holder, key),
        asMapping(item),
      );
      if (children instanceof Undefined && isTruthy(skipsMissing)) return [];
      return asList(children).map((child) => tuple([item, child]));
    }),
  ),
  combine: (args, named) =>
    takes('recursive? list_merge?', (isRecursive = false, lists = 'replace') => {
      if (!Object.hasOwn(LIST_MERGES, asText(lists)))
        fail(`expected one of ${Object.keys(LIST_MERGES).join(', ')} as list_merge`);
      const all = args.flatMap((one) => (Array.isArray(one) ? itemsOf(one) : [one])).filter((one) => one !== null);
      if (all.length === 1) return all[0] as Value;
      return all.reduce<Mapping>(
        (old, fresh) => merged(old, asMapping(fresh), isTruthy(isRecursive), asText(lists)),
        new Map(),
      );
    })([], named),
};

function asList(value: Value): Value[] {
  return Array.isArray(value) ? itemsOf(value) : mismatch('a list', value);
}

function merged(base: Mapping, other: Mapping, isRecursive: boolean, lists: string): Mapping {
  spend(base.size + other.size);
  if (!(base instanceof LazyMapping || other instanceof LazyMapping) && equals(base, other)) return other;
  const result = new Map(base);
  for (const [key, fresh] of other) {
    const old = base.get(key);
    if (old instanceof Map && fresh instanceof Map && isRecursive)
      result.set(key, merged(old, fresh, isRecursive, lists));
    else
      result.set(key, Array.isArray(old) && Array.isArray(fresh) ? (LIST_MERGES[lists]?.(old, fresh) ?? fresh) : fresh);
  }
  return result;
}
