// The lookups that only rearrange their terms.
import { objectInOrder } from '../../document/key-order.ts';
import { fail } from '../template/error.ts';
import { spend } from '../template/rendering.ts';
import { fromData, toData } from '../template/values/data.ts';
import { itemsOf } from '../template/values/value.ts';
import type { LookupPlugin } from './lookup.ts';
import { entriesIn, isMapping, isYes, optionsOf, textIn } from './terms.ts';

export const LIST_LOOKUPS: Record<string, LookupPlugin> = {
  list: (terms) => terms,
  items: (terms) => terms.flat(),
  indexed_items: (terms) => terms.flat().map((item, index) => [index, item]),
  flattened: (terms) => terms.flat(Infinity).filter((item) => item !== null && item !== 'None' && item !== 'null'),
  dict: (terms) => terms.flatMap(entriesIn).map(([key, value]) => ({ key, value })),
  nested(terms) {
    const [first = [], ...others] = listsIn(terms);
    const rows = others.reduce(
      (all, list) => {
        spend(all.length * list.length);
        return all.flatMap((row) => list.map((item) => [row, item].flat()));
      },
      others.length > 0 ? first : first.map(listIn),
    );
    return rows.map((row) => [row].flat(2));
  },
  together(terms) {
    const lists = listsIn(terms);
    const length = Math.max(...lists.map((list) => list.length));
    return Array.from({ length }, (_, index) => lists.flatMap((list) => list[index] ?? null));
  },
  subelements([parents, path, flags = {}, ...more]) {
    if (path === undefined || more.length > 0) fail('expected a list, the name of a key, and perhaps options');
    const { skip_missing } = optionsOf({ skip_missing: false }, Object.fromEntries(entriesIn(flags)));
    if (isSkipped(parents)) return [];
    const all = Array.isArray(parents) ? parents : entriesIn(parents).map(([, parent]) => parent);
    return all.flatMap((parent) => {
      if (isSkipped(parent)) return [];
      const [rest, children] = takeOut(parent, textIn(path).split('.'));
      if (children === undefined && isYes(skip_missing)) return [];
      if (children === undefined) fail('an item lacks that key', 'Add { skip_missing: true } as a third term.');
      return Array.isArray(children) ? children.map((child) => [rest, child]) : fail('that key must hold a list');
    });
  },
};

function listsIn(terms: unknown[]): unknown[][] {
  return terms.length > 0 ? terms.map(listIn) : fail('expected at least one list');
}

function listIn(term: unknown): unknown[] {
  return Array.isArray(term) ? term : itemsOf(fromData(term)).map(toData);
}

function isSkipped(result: unknown): boolean {
  return isMapping(result) && entriesIn(result).some(([key, value]) => key === 'skipped' && value !== false);
}

/** As in Ansible, the parent that comes with each child no longer has the list. */
function takeOut(parent: unknown, [key, ...deeper]: string[]): [rest: unknown, taken: unknown] {
  const entries = new Map(entriesIn(parent));
  const inner = entries.get(key as string);
  if (deeper.length === 0) return [objectInOrder([...entries].filter(([name]) => name !== key)), inner];
  if (!isMapping(inner)) return [parent, undefined];
  const [rest, taken] = takeOut(inner, deeper);
  return [objectInOrder([...entries.set(key as string, rest)]), taken];
}
