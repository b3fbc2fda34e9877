// The types that YAML 1.1, as PyYAML has it, gives to text without quotes.
import { WholeFloat } from './ansible-values.ts';

type Plain = string | number | boolean | null | WholeFloat;

/** Dates stay text, and so does a whole number beyond 2^53, which would lose digits. */
export function plainValue(text: string): Plain {
  if (/^(~|null|Null|NULL|)$/.test(text)) return null;
  if (/^(yes|Yes|YES|true|True|TRUE|on|On|ON)$/.test(text)) return true;
  if (/^(no|No|NO|false|False|FALSE|off|Off|OFF)$/.test(text)) return false;
  if (INTEGER.test(text)) return integerOf(text) ?? text;
  return FLOAT.test(text) ? (floatOf(text) ?? text) : text;
}

/** In JSON, 1e3 is a number too. */
export function jsonValue(text: string): Plain {
  return /^-?\d.*[.eE]/.test(text) ? (floatOf(text) ?? text) : plainValue(text);
}

export function integerOf(text: string): number | string | undefined {
  const { isNegative, digits } = signed(text);
  if (!/^(0b[01]+|0x[\da-f]+|0[0-7]*|[1-9]\d*(:\d+)*)$/.test(digits)) return undefined;
  const size = digits
    .replace(/^0(?=\d)/, '0o')
    .split(':')
    .reduce((sum, part) => sum * 60n + BigInt(part), 0n);
  const value = isNegative ? -size : size;
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}

export function floatOf(text: string): number | WholeFloat | undefined {
  const { isNegative, digits } = signed(text);
  if (digits === '.nan') return Number.NaN;
  const size = digits === '.inf' ? Infinity : digits.split(':').reduce((sum, part) => sum * 60 + Number(part), 0);
  if (digits === '' || Number.isNaN(size)) return undefined;
  const value = isNegative ? -size : size;
  return Number.isInteger(value) ? new WholeFloat(value) : value;
}

function signed(text: string): { isNegative: boolean; digits: string } {
  return { isNegative: text.startsWith('-'), digits: text.replaceAll(/^[-+]|_/g, '').toLowerCase() };
}

const INTEGER = /^[-+]?(0b[01_]+|0x[\da-fA-F_]+|0[0-7_]*|[1-9][\d_]*(:[0-5]?\d)*)$/;
const FLOAT =
  /^(([-+]?\d[\d_]*\.|\.\d)[\d_]*([eE][-+]\d+)?|[-+]?\d[\d_]*(:[0-5]?\d)+\.[\d_]*|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$/;
