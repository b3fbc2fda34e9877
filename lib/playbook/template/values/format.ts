// Python's two ways to format text: `'%05d' % n` and `'{:>8}'.format(n)`.
import { fail } from '../error.ts';
import { reserve } from '../rendering.ts';
import { decimalOf } from './compare.ts';
import { literalOf, textOf, withLongExponent } from './print.ts';
import { asInteger, asMapping, isNumber, isTuple, itemsOf, mismatch, type Value } from './value.ts';

const BASES: Record<string, number> = { d: 10, i: 10, x: 16, o: 8, b: 2 };
const MOST_PLACES = 100;
const REMEDY = 'Give one value for each field, and write %% or {{ for the sign itself.';

export function percentFormat(format: string, given: Value): string {
  const values = isTuple(given) ? itemsOf(given) : [given];
  const text = format.replaceAll(
    /%(?:\(([^)]*)\))?([-+ #0]*)(\d*)(?:\.(\d+))?(.?)/gs,
    (_, key, flags: string, width, precision, type: string) => {
      if (type === '%') return '%';
      if (!/^[srdixXoeEfFgG]$/.test(type)) fail('the format has an unknown field', REMEDY);
      const value = present(key === undefined ? values.shift() : asMapping(given).get(key));
      const side = flags.includes('-') ? '<' : '>';
      if ('sr'.includes(type))
        return padded(
          '',
          (type === 's' ? textOf(value) : literalOf(value)).slice(0, precision),
          ' ',
          side,
          Number(width),
        );
      const whole =
        'di'.includes(type) && typeof decimalOf(value) === 'number' ? BigInt(Math.trunc(Number(value))) : value;
      const [sign, digits] = numberParts(whole, type, precision, flags);
      const hasZeros = flags.includes('0') && side === '>';
      return padded(sign, digits, hasZeros ? '0' : ' ', hasZeros ? '=' : side, Number(width));
    },
  );
  if (values.length > 0 && (isTuple(given) || !(given instanceof Map || Array.isArray(given))))
    fail('the format has too few fields', REMEDY);
  return text;
}

export function braceFormat(format: string, args: Value[], named: Map<string, Value>): string {
  let next = 0;
  return format.replaceAll(
    /\{\{|\}\}|\{(\w*)(?:!([rs]))?(?::([^{}]*))?\}|[{}]/g,
    (whole, key?: string, conversion?: string, spec = '') => {
      if (key === undefined) return whole[1] ?? fail('the format has an unknown field', REMEDY);
      const given = present(/^\d*$/.test(key) ? args[key ? Number(key) : next++] : named.get(key));
      const value = conversion ? (conversion === 'r' ? literalOf : textOf)(given) : given;
      if (!spec) return padded('', textOf(value), ' ', '<', 0);
      const [, fill, side, flags = '', zero, width, separator, precision, type = ''] =
        /^(?:(.)?([<>^=]))?([-+ ]?#?)(0)?(\d*)([,_])?(?:\.(\d+))?([sdxXobeEfFgG%])?$/.exec(spec) ??
        fail('the format has an unknown field', REMEDY);
      const filler = fill ?? zero ?? ' ';
      if (type === 's' || (typeof value === 'string' && !type)) {
        if (typeof value !== 'string') mismatch('text', value);
        return padded(
          '',
          value.slice(0, precision ? Number(precision) : undefined),
          filler,
          side ?? '<',
          Number(width),
        );
      }
      const [sign, digits] = numberParts(
        value,
        type || (typeof value !== 'number' ? 'd' : precision ? 'g' : ''),
        precision,
        flags,
      );
      const grouped = separator
        ? digits.replace(/^\d+/, (all) => all.replaceAll(/\B(?=(\d{3})+$)/g, separator))
        : digits;
      return padded(sign, grouped, filler, side ?? (zero ? '=' : '>'), Number(width));
    },
  );
}

/** Like `toFixed`, but a tie goes to the even digit, as in Python. */
export function fixed(value: number, places: number): string {
  if (Math.abs(value) >= 1e21) return `${BigInt(value)}${(0).toFixed(places).slice(1)}`;
  const exact = value.toFixed(MOST_PLACES);
  const cut = exact.indexOf('.') + 1 + places;
  const kept = exact.slice(0, cut).replace(/\.$/, '');
  return /^50*$/.test(exact.slice(cut)) && /[02468]$/.test(kept) ? kept : value.toFixed(places);
}

function present(value: Value | undefined): Value {
  return value === undefined ? fail('a field of the format has no value', REMEDY) : value;
}

function numberParts(given: Value, type: string, precision: string | undefined, flags: string): [string, string] {
  const value = decimalOf(given);
  if (!isNumber(value)) return mismatch('a number', value);
  const base = BASES[type.toLowerCase()];
  if (base) asInteger(value);
  const sign =
    Number(value) < 0 || Object.is(value, -0) ? '-' : flags.includes('+') ? '+' : flags.includes(' ') ? ' ' : '';
  const digits = base
    ? padded('', BigInt(value).toString(base).replace('-', ''), '0', '>', Number(precision ?? 0))
    : floatDigits(Math.abs(Number(value)), type.toLowerCase(), Number(precision ?? 6));
  return [
    sign + (flags.includes('#') && base && base !== 10 ? `0${type}` : ''),
    /[A-Z]/.test(type) ? digits.toUpperCase() : digits,
  ];
}

function floatDigits(size: number, type: string, places: number): string {
  if (!type || !Number.isFinite(size)) return textOf(size);
  if (type === '%') return `${fixed(size * 100, places)}%`;
  if (type === 'f') return fixed(size, places);
  if (type === 'e') return withLongExponent(size.toExponential(places));
  const short = size.toExponential(Math.max(places, 1) - 1);
  const exponent = Number(short.split('e')[1]);
  return exponent < -4 || exponent >= places ? withLongExponent(Number(short).toExponential()) : String(Number(short));
}

export function padded(sign: string, text: string, fill: string, side: string, width: number): string {
  reserve(Math.max(width, text.length));
  const room = Math.max(0, width - sign.length - Array.from(text).length);
  if (side === '=') return sign + fill.repeat(room) + text;
  const before = side === '>' ? room : side === '^' ? Math.floor(room / 2) : 0;
  return fill.repeat(before) + sign + text + fill.repeat(room - before);
}
