// The results keep the order of their lists. Ansible's have no order that one could rely on.
import { contains } from '../values/compare.ts';
import { type Library, takes } from '../values/signature.ts';
import { itemsOf, type Value } from '../values/value.ts';
import { distinct } from './lists.ts';

export const SET_FILTERS: Library = {
  union: takes('a b', (a, b) => distinct([...itemsOf(a), ...itemsOf(b)])),
  intersect: takes('a b', (a, b) => distinct(itemsOf(a).filter(isIn(b)))),
  difference: takes('a b', without),
  symmetric_difference: takes('a b', (a, b) => [...without(a, b), ...without(b, a)]),
};

const subset = takes('a b', (a, b) => itemsOf(a).every(isIn(b)));
const superset = takes('a b', (a, b) => itemsOf(b).every(isIn(a)));

export const SET_TESTS: Library = { subset, issubset: subset, superset, issuperset: superset };

function without(a: Value, b: Value): Value[] {
  const isInOther = isIn(b);
  return distinct(itemsOf(a).filter((item) => !isInOther(item)));
}

function isIn(list: Value): (item: Value) => boolean {
  const items = itemsOf(list);
  const same = new Set(items);
  return (item) => same.has(item) || (typeof item !== 'string' && contains(items, item));
}
