import { fail } from '../error.ts';
import { isAnsible } from '../rendering.ts';
import { textOf } from '../values/print.ts';
import { type Library, takes } from '../values/signature.ts';
import { Time } from '../values/time.ts';
import { defined, isNumber, isTruthy, isTuple, Undefined, type Value } from '../values/value.ts';

const withDefault = takes('value default_value? boolean?', (value, other = '', alsoIfEmpty = false) =>
  value instanceof Undefined || (isTruthy(alsoIfEmpty) && !isTruthy(value)) ? other : value,
);

export const CHOICE_FILTERS: Library = {
  default: withDefault,
  d: withDefault,
  mandatory: takes('value msg?', (value, message = null) => {
    if (!(value instanceof Undefined && value.name)) return value;
    return fail(message === null ? `"${value.name}" is undefined` : textOf(message), 'Set it in `vars` or with --var.');
  }),
  bool: takes('value', (value) => {
    if (typeof value === 'string') return /^(true|yes|on|1)$/i.test(value);
    return isAnsible() ? isNumber(value) && Number(value) === 1 : isTruthy(value);
  }),
  ternary: takes('value true_val false_val? none_val?', (value, yes, no, empty = null) => {
    if (no === undefined && isAnsible()) fail('the argument "false_val" is missing');
    if (value === null && empty !== null) return empty;
    return isTruthy(value) && (isAnsible() || !meansNo(value)) ? yes : (no ?? null);
  }),
  type_debug: takes('value', (value) => {
    if (value === null) return 'NoneType';
    if (value instanceof Time) return value.kind;
    if (typeof value === 'object') return Array.isArray(value) ? (isTuple(value) ? 'tuple' : 'list') : 'dict';
    return { string: 'str', bigint: 'int', number: 'float', boolean: 'bool' }[typeof value as string] ?? 'function';
  }),
};

/** In provision's dialect, these words are false in a condition and for `ternary`. */
export function meansNo(value: Value): boolean {
  const word = defined(value);
  return typeof word === 'string' && /^(false|no|off|0)$/i.test(word);
}
