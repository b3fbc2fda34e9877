import { fail } from '../error.ts';
import { isAnsible, joined, reserve, spend } from '../rendering.ts';
import { decimalOf } from './compare.ts';
import { percentFormat } from './format.ts';
import { textOf } from './print.ts';
import { addTimes, Time } from './time.ts';
import { isNumber, isTuple, kindOf, tuple, type Value } from './value.ts';

const MAX_BITS = 16_384;

export function calculate(sign: string, first: Value, second: Value): Value {
  if (sign === '~') return joined([textOf(first), textOf(second)]);
  if (sign === '+' && typeof first === 'string' && typeof second === 'string') return joined([first, second]);
  if (first instanceof Time && second instanceof Time) return addTimes(sign, first, second);
  const [left, right] = [decimalOf(first), decimalOf(second)];
  if (isNumber(left) && isNumber(right)) {
    if (Number(right) === 0 && ['/', '//', '%'].includes(sign)) fail('division by zero', 'Check the divisor first.');
    const isFloat =
      typeof left === 'number' || typeof right === 'number' || sign === '/' || (sign === '**' && Number(right) < 0);
    return isFloat ? ofFloats(sign, Number(left), Number(right)) : ofIntegers(sign, BigInt(left), BigInt(right));
  }
  if (sign === '%' && typeof first === 'string') return percentFormat(first, second);
  if (
    sign === '+' &&
    Array.isArray(left) &&
    Array.isArray(right) &&
    (!isAnsible() || isTuple(left) === isTuple(right))
  ) {
    spend(left.length + right.length);
    return isTuple(left) ? tuple([...left, ...right]) : [...left, ...right];
  }
  const [count, repeated] = isNumber(left) ? [left, right] : [right, left];
  if (sign === '*' && isNumber(count) && typeof count !== 'number') {
    const times = Math.max(0, Number(count));
    if (typeof repeated === 'string') return repeat(repeated, times);
    if (Array.isArray(repeated)) {
      spend(times * (repeated.length + 1));
      return Array.from({ length: times }, () => repeated).flat();
    }
  }
  return fail(
    `cannot use ${sign} on ${kindOf(first)} and ${kindOf(second)}`,
    'Convert one with `| int` or `| float`, or join text with ~.',
  );
}

export function repeat(text: string, times: number): string {
  reserve(text.length * times);
  return text.repeat(Math.max(0, times));
}

function ofIntegers(sign: string, a: bigint, b: bigint): bigint {
  if (sign === '+') return a + b;
  if (sign === '-') return a - b;
  // In provision's dialect, a remainder is never negative.
  const modulus = isAnsible() || b > 0n ? b : -b;
  if (sign === '%') return ((a % b) + modulus) % b;
  if (sign === '//') return (a - ofIntegers('%', a, b)) / b;
  const bits = (value: bigint): number => value.toString(2).length;
  const size = sign === '*' ? bits(a) + bits(b) : (bits(a) - 1) * Number(b);
  if (size > MAX_BITS) fail('a number is too large', 'Check the calculation.');
  spend(size / 64);
  return sign === '*' ? a * b : a ** b;
}

function ofFloats(sign: string, a: number, b: number): number {
  if (sign === '+') return a + b;
  if (sign === '-') return a - b;
  if (sign === '*') return a * b;
  if (sign === '/') return a / b;
  if (sign === '**') return Number.isFinite(a ** b) ? a ** b : fail('the power has no value', 'Check the calculation.');
  const rest = a % b === 0 ? zeroLike(b) : (a % b) + (a < 0 === b < 0 ? 0 : b);
  return sign === '%' ? rest : Math.round((a - rest) / b) || zeroLike(a / b);
}

function zeroLike(value: number): number {
  return value < 0 || Object.is(value, -0) ? -0 : 0;
}
