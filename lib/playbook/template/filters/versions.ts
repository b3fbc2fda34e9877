import { fail } from '../error.ts';
import { COMPARISONS, compare } from '../values/compare.ts';
import { textOf } from '../values/print.ts';
import { type Library, takes } from '../values/signature.ts';
import { asText, isTruthy, itemsOf, type Value } from '../values/value.ts';
import { sorted } from './lists.ts';

const OPERATORS = new Map(
  Object.entries({ eq: '==', '=': '==', ne: '!=', '<>': '!=', lt: '<', le: '<=', gt: '>', ge: '>=' }),
);

/** Each makes of a version a list that sorts as the version does. */
const KINDS: Record<string, (text: string) => Value | undefined> = {
  loose: (text) =>
    text
      .split(/(\d+|[a-z]+|\.)/)
      .filter((part) => part && part !== '.')
      .map((part) => (/^\d/.test(part) ? BigInt(part) : part)),
  strict(text) {
    const [found, major = '', minor = '', patch = '0', stage = 'final', number = '0'] =
      /^(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?$/.exec(text) ?? [];
    return found && [BigInt(major), BigInt(minor), BigInt(patch), stage, BigInt(number)];
  },
  semver: semantic,
  semantic,
};

const version = takes(
  'value version operator? strict? version_type?',
  (value, other, operator = 'eq', isStrict = null, type = null) => {
    if (isStrict !== null && type !== null) fail('expected only one of strict and version_type');
    const kind = asText(type ?? (isTruthy(isStrict) ? 'strict' : 'loose'));
    if (!Object.hasOwn(KINDS, kind)) fail(`expected one of ${Object.keys(KINDS).join(', ')} as version_type`);
    const sign = OPERATORS.get(asText(operator)) ?? asText(operator);
    if (![...OPERATORS.values()].includes(sign)) fail('expected an operator such as >= or ge');
    const read = (one: Value): Value =>
      (isTruthy(one) && KINDS[kind]?.(textOf(one))) || fail(`expected a ${kind} version`, 'Check both versions.');
    return COMPARISONS[sign]?.(compare(read(value), read(other)), 0) ?? false;
  },
);

export const VERSION_TESTS: Library = { version, version_compare: version };

export const VERSION_FILTERS: Library = {
  version_sort: takes('value reverse?', (value, isReversed = false) =>
    sorted(itemsOf(value), (item) => KINDS.loose?.(asText(item)) ?? null, isReversed),
  ),
};

function semantic(text: string): Value | undefined {
  const [, core, early] =
    /^((?:(?:0|[1-9]\d*)\.){2}(?:0|[1-9]\d*))(?:-([\da-z.-]+))?(?:\+[\da-z.-]+)?$/i.exec(text) ?? [];
  const stage = early?.split('.').map((part) => (/^\d+$/.test(part) ? [0n, BigInt(part)] : [1n, part]));
  return core && [...core.split('.').map(BigInt), stage ?? [[2n]]];
}
