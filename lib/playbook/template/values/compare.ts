import { fail } from '../error.ts';
import { isAnsible, reserve, spend } from '../rendering.ts';
import { textOf } from './print.ts';
import { Time } from './time.ts';
import { asKey, asText, defined, isNumber, isTuple, itemsOf, kindOf, pairsOf, type Value } from './value.ts';

export const COMPARISONS: Record<string, (left: Value, right: Value) => boolean> = {
  '==': equals,
  '!=': (left, right) => !equals(left, right),
  '<': (left, right) => compare(left, right) < 0,
  '<=': (left, right) => compare(left, right) <= 0,
  '>': (left, right) => compare(left, right) > 0,
  '>=': (left, right) => compare(left, right) >= 0,
  in: (left, right) => contains(right, left),
  'not in': (left, right) => !contains(right, left),
};

/** provision's dialect reads `0.5` in YAML as text, so that `1.10` prints as typed. In a sum it is a number. */
export function decimalOf(value: Value): Value {
  return !isAnsible() && typeof value === 'string' && /^-?\d+\.\d+$/.test(value) ? Number(value) : value;
}

export function equals(first: Value, second: Value): boolean {
  spend();
  const [left, right] = [defined(first), defined(second)];
  if (typeof left === 'string' && typeof right === 'string') reserve(Math.min(left.length, right.length));
  if (isNumber(left) || isNumber(right)) {
    const [a, b] = [decimalOf(left), decimalOf(right)];
    return isNumber(a) && isNumber(b) && compare(a, b) === 0;
  }
  if (Array.isArray(left) && Array.isArray(right)) {
    if (isAnsible() && isTuple(left) !== isTuple(right)) return false;
    return left.length === right.length && left.every((item, index) => equals(item, right[index] as Value));
  }
  if (left instanceof Map && right instanceof Map)
    return (
      left.size === right.size &&
      [...left].every(([key, item]) => right.has(key) && equals(item, right.get(key) as Value))
    );
  if (left instanceof Time && right instanceof Time) return left.text === right.text;
  return left === right;
}

/** provision's dialect orders values of different kinds by their kind. Only a sort does so for text and a number. */
export function compare(left: Value, right: Value, isSorting = false): number {
  spend();
  if (Array.isArray(left) && Array.isArray(right)) {
    const index = left.findIndex((item, at) => at < right.length && !equals(item, right[at] as Value));
    return index < 0 ? left.length - right.length : compare(left[index] as Value, right[index] as Value, isSorting);
  }
  if (left instanceof Map && right instanceof Map && !isAnsible())
    return compare(sortedPairs(left), sortedPairs(right), true);
  if (left instanceof Time && right instanceof Time && left.kind === right.kind)
    return left.milliseconds - right.milliseconds;
  const [a, b] = isSorting ? [left, right] : [numberBeside(left, right), numberBeside(right, left)];
  if (isNumber(a) && isNumber(b)) return a < b ? -1 : Number(a > b);
  if (typeof left === 'string' && typeof right === 'string') return left < right ? -1 : Number(left > right);
  const isTextAndNumber = [left, right].some(isNumber) && [left, right].some((value) => typeof value === 'string');
  if (!isAnsible() && (isSorting || !isTextAndNumber)) return rankOf(left) - rankOf(right);
  return fail(
    `cannot compare ${kindOf(left)} with ${kindOf(right)}`,
    'Convert one with `| int` or `| float`, or use the test `version`.',
  );
}

export function contains(holder: Value, item: Value): boolean {
  if (holder instanceof Map) return holder.has(isAnsible() ? asKey(item) : defined(item));
  if (typeof holder !== 'string') return itemsOf(holder).some(equals.bind(undefined, defined(item)));
  reserve(holder.length);
  return holder.includes(isAnsible() ? asText(item) : textOf(item));
}

function sortedPairs(mapping: Value): Value {
  return pairsOf(mapping).sort(([a = null], [b = null]) => compare(a, b, true));
}

function rankOf(value: Value): number {
  return [defined(value) === null, isNumber(value), typeof value === 'string', Array.isArray(value), true].indexOf(
    true,
  );
}

function numberBeside(value: Value, other: Value): Value {
  const isDigits = !isAnsible() && typeof value === 'string' && /^-?\d+$/.test(value);
  return isDigits && isNumber(other) ? BigInt(value) : decimalOf(value);
}
