import { fail } from '../error.ts';
import { fixed } from '../values/format.ts';
import { textOf } from '../values/print.ts';
import { type Library, takes } from '../values/signature.ts';
import { asText, isNumber, isTruthy, mismatch } from '../values/value.ts';

/** Each is 1024 times the one before. */
const UNITS = 'BKMGTPEZY';
const WORDS = ['', 'kilo', 'mega', 'giga', 'tera', 'peta', 'exa', 'zetta', 'yotta'];

export const SIZE_FILTERS: Library = {
  human_readable: takes('size isbits? unit?', (size, isBits = false, unit = null) => {
    if (!isNumber(size)) return mismatch('a number', size);
    const fitting = Array.from(UNITS).findLastIndex((letter, power) =>
      unit === null ? Number(size) >= 1024 ** power : asText(unit).toUpperCase() === letter,
    );
    const power = Math.max(0, fitting);
    const [short, long] = isTruthy(isBits) ? ['b', 'bits'] : ['B', 'Bytes'];
    return `${fixed(Number(size) / 1024 ** power, 2)} ${power === 0 ? long : UNITS.charAt(power) + short}`;
  }),
  human_to_bytes: takes('size default_unit? isbits?', (size, usual = null, isBits = false) => {
    const refuse = (): never => fail('expected a size such as 10M or 1.5 GB', 'Check the number and its unit.');
    const [, number, unit = usual === null ? 'B' : asText(usual)] =
      /^(\d*\.?\d+)(?:\s*([a-z]+))?\s*$/i.exec(textOf(size)) ?? refuse();
    const power = UNITS.indexOf(unit.charAt(0).toUpperCase());
    const [short, long] = isTruthy(isBits) ? ['b', 'bit'] : ['B', 'byte'];
    const isKnown =
      unit.length === 1 ||
      (power > 0 && unit === UNITS.charAt(power) + short) ||
      unit.toLowerCase() === `${WORDS[power]}${long}`;
    return power >= 0 && isKnown ? BigInt(fixed(Number(number) * 1024 ** power, 0)) : refuse();
  }),
};
