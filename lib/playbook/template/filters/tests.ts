import { isAnsible } from '../rendering.ts';
import { calculate } from '../values/arithmetic.ts';
import { COMPARISONS, contains, equals } from '../values/compare.ts';
import { textOf } from '../values/print.ts';
import { type Library, takes } from '../values/signature.ts';
import { isLower, isUpper } from '../values/text-methods.ts';
import { type Callable, isNumber, isTruthy, itemsOf, Undefined, type Value } from '../values/value.ts';

const OTHER_NAMES = {
  '==': 'eq equalto',
  '!=': 'ne',
  '<': 'lt lessthan',
  '<=': 'le',
  '>': 'gt greaterthan',
  '>=': 'ge',
  in: 'in',
};

const integer = is((value) => typeof value === 'bigint');

export const VALUE_TESTS: Library = {
  ...Object.fromEntries(
    Object.entries(OTHER_NAMES).flatMap(([sign, names]) =>
      [sign, ...names.split(' ')].map((name) => [
        name,
        takes('value other', (value, other) => COMPARISONS[sign]?.(value, other) ?? false),
      ]),
    ),
  ),
  defined: is((value) => !(value instanceof Undefined)),
  undefined: is((value) => value instanceof Undefined),
  none: is((value) => value === null),
  true: is((value) => value === true),
  false: is((value) => value === false),
  boolean: is((value) => typeof value === 'boolean'),
  integer,
  int: integer,
  float: is((value) => typeof value === 'number'),
  nan: is((value) => Number.isNaN(value)),
  // For Python a boolean is a number too, and text and mappings are sequences.
  number: is((value) => isNumber(value) && (isAnsible() || typeof value !== 'boolean')),
  sequence: is((value) => (isAnsible() ? isIterable(value) : Array.isArray(value))),
  iterable: is((value) => isIterable(value) || (value === null && !isAnsible())),
  // The parser answers for a value that comes straight from `safe` or `escape`.
  safe: is(() => false),
  escaped: is(() => false),
  string: is((value) => typeof value === 'string'),
  mapping: is((value) => value instanceof Map),
  callable: is((value) => typeof value === 'function'),
  lower: is((value) => isLower(textOf(value))),
  upper: is((value) => isUpper(textOf(value))),
  odd: is((value) => leaves(value, 2n, 1n)),
  even: is((value) => leaves(value, 2n, 0n)),
  divisibleby: takes('value num', (value, divisor) => leaves(value, divisor, 0n)),
  sameas: takes('value other', (value, other) => value === other),
  contains: takes('value item', contains),
  startingwith: takes('value prefix', (value, prefix) => textOf(value).startsWith(textOf(prefix))),
  endingwith: takes('value suffix', (value, suffix) => textOf(value).endsWith(textOf(suffix))),
  truthy: takes('value convert_bool?', truthy),
  falsy: takes('value convert_bool?', (value, readsWords) => !truthy(value, readsWords)),
  all: is((value) => itemsOf(value).every(isTruthy)),
  any: is((value) => itemsOf(value).some(isTruthy)),
};

function is(holds: (value: Value) => boolean): Callable {
  return takes('value', holds);
}

function isIterable(value: Value): boolean {
  return typeof value === 'string' || Array.isArray(value) || value instanceof Map;
}

function leaves(value: Value, divisor: Value, rest: bigint): boolean {
  return (isAnsible() || isNumber(value)) && equals(calculate('%', value, divisor), rest);
}

function truthy(value: Value, readsWords: Value = false): boolean {
  const meansNo = typeof value === 'string' && /^(n|no|off|0|false|f)$/i.test(value.trim());
  return isTruthy(value) && !(meansNo && isTruthy(readsWords));
}
