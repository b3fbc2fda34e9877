import { fail } from '../error.ts';
import { isAnsible } from '../rendering.ts';
import { decimalOf } from '../values/compare.ts';
import { fixed } from '../values/format.ts';
import { type Library, takes } from '../values/signature.ts';
import { asInteger, isNumber, isTruthy, mismatch, type Value } from '../values/value.ts';

/** As in Python. */
const MOST_DIGITS = 4300;
const PREFIXES: Record<number, string> = { 2: '0b', 8: '0o', 10: '', 16: '0x' };

export const NUMBER_FILTERS: Library = {
  int: takes('value default? base?', (value, other = 0n, base = 10n) => {
    if (typeof value === 'bigint') return value;
    const whole = typeof value === 'string' ? integerIn(value, asInteger(base)) : undefined;
    const float = floatOf(value);
    return whole ?? (float !== undefined && Number.isFinite(float) ? BigInt(Math.trunc(float)) : other);
  }),
  float: takes('value default?', (value, other = 0) => floatOf(value) ?? other),
  abs: takes('value', (value) => {
    const number = asNumber(value);
    return typeof number === 'number' ? Math.abs(number) : number < 0n ? -number : number;
  }),
  round: takes('value precision? method?', (value, precision = 0n, method = 'common') => {
    const [number, places] = [asNumber(value), asInteger(precision)];
    if (Math.abs(places) > 100) fail('expected at most 100 places');
    const [float, scale] = [Number(number), 10 ** places];
    if (method === 'ceil' || method === 'floor') return (Math[method](float * scale) + 0) / scale;
    if (method !== 'common') fail('expected the method common, ceil or floor');
    if (typeof number === 'bigint')
      return places >= 0 ? number : BigInt(fixed(float / 10 ** -places, 0)) * 10n ** BigInt(-places);
    // provision's dialect rounds a half away from zero, and Python to the even digit.
    if (!isAnsible()) return (Math.sign(float) * Math.round(Math.abs(float) * scale)) / scale;
    return places >= 0 ? Number(fixed(float, places)) : Number(fixed(float / 10 ** -places, 0)) * 10 ** -places;
  }),
  root: takes('value base?', (value, base = 2n) => {
    const [number, degree] = [Number(asNumber(value)), Number(asNumber(base))];
    return finite(degree === 2 ? Math.sqrt(number) : number ** (1 / degree));
  }),
  log: takes('value base?', (value, base = Math.E) => {
    const [number, of] = [Number(asNumber(value)), Number(asNumber(base))];
    return finite(of === 10 ? Math.log10(number) : Math.log(number) / Math.log(of));
  }),
  filesizeformat: takes('value binary?', (value, isBinary = false) => {
    const [bytes, base] = [floatOf(value) ?? mismatch('a number', value), isTruthy(isBinary) ? 1024 : 1000];
    if (bytes < base) return bytes === 1 ? '1 Byte' : `${Math.trunc(bytes)} Bytes`;
    const power = [1, 2, 3, 4, 5, 6, 7].find((one) => bytes < base ** (one + 1)) ?? 8;
    const letter = ' KMGTPEZY'.charAt(power);
    return `${fixed(bytes / base ** power, 1)} ${base === 1024 ? `${letter}i` : letter.replace('K', 'k')}B`;
  }),
  pow: takes('value y', (value, power) => finite(Number(asNumber(value)) ** Number(asNumber(power)))),
};

function finite(value: number): number {
  return Number.isFinite(value) ? value : fail('the result is no number');
}

function asNumber(given: Value): bigint | number {
  const value = decimalOf(given);
  return typeof value === 'boolean' ? BigInt(value) : isNumber(value) ? value : mismatch('a number', value);
}

function integerIn(text: string, base: number): bigint | undefined {
  if (text.length > MOST_DIGITS) return undefined;
  const [, sign, digits = ''] = /^([+-]?)([\da-z]+(?:_[\da-z]+)*)$/.exec(text.trim().toLowerCase()) ?? [];
  const prefix = PREFIXES[base] ?? fail('expected the base 2, 8, 10 or 16');
  const bare = (digits.startsWith(prefix) ? digits.slice(prefix.length) : digits).replaceAll('_', '');
  if (!bare || Array.from(bare).some((digit) => Number.parseInt(digit, 36) >= base)) return undefined;
  return BigInt(prefix + bare) * (sign === '-' ? -1n : 1n);
}

function floatOf(value: Value): number | undefined {
  if (isNumber(value)) return Number(value);
  const text = typeof value === 'string' ? value.trim().replaceAll(/(?<=\d)_(?=\d)/g, '') : '';
  return /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text) ? Number(text) : undefined;
}
