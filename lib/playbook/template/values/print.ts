import { isAnsible, joined, spend } from '../rendering.ts';
import { Time } from './time.ts';
import { defined, isTuple, mismatch, type Value } from './value.ts';

const ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t', '\\': '\\\\' };

/** What `{{ value }}` writes. */
export function printed(value: Value): string {
  if (value === null) return '';
  return typeof value === 'string' ? value : literalOf(value, false);
}

/** What `| string` gives. */
export function textOf(value: Value): string {
  return typeof value === 'string' ? value : literalOf(value);
}

/** Ansible's dialect spells values as Python does, `['a', True]`, and provision's as `["a", true]`. */
export function literalOf(given: Value, showsTuples = true): string {
  spend();
  const value = defined(given);
  if (value === '' && given !== '') return '';
  if (typeof value === 'string') return isAnsible() ? quoted(value) : JSON.stringify(value);
  if (typeof value === 'number') return floatText(value);
  if (typeof value === 'bigint') return String(value);
  if (value === null) return isAnsible() ? 'None' : 'none';
  if (typeof value === 'boolean') return isAnsible() ? (value ? 'True' : 'False') : String(value);
  if (value instanceof Time) return value.text;
  const inner = (item: Value): string => literalOf(item, showsTuples);
  if (value instanceof Map)
    return `{${joined(
      [...value].map(([key, item]) => `${inner(key)}: ${inner(item)}`),
      ', ',
    )}}`;
  if (!Array.isArray(value)) return mismatch('a value to print', value);
  const items = joined(value.map(inner), ', ');
  return showsTuples && isAnsible() && isTuple(value) ? `(${items}${value.length === 1 ? ',' : ''})` : `[${items}]`;
}

export function floatText(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'nan' : value > 0 ? 'inf' : '-inf';
  const size = Math.abs(value);
  if (isAnsible() && size !== 0 && (size < 1e-4 || size >= 1e16)) return withLongExponent(value.toExponential());
  return Number.isInteger(value) ? `${Object.is(value, -0) ? '-' : ''}${BigInt(value)}.0` : String(value);
}

export function withLongExponent(text: string): string {
  return text.replace(/(?<=e[+-])\d$/, '0$&');
}

function quoted(text: string): string {
  const mark = text.includes("'") && !text.includes('"') ? '"' : "'";
  const escaped = text.replaceAll(
    /[\\\p{Cc}\u00A0]/gu,
    (one) => ESCAPES[one] ?? `\\x${one.charCodeAt(0).toString(16).padStart(2, '0')}`,
  );
  return mark + escaped.replaceAll(mark, `\\${mark}`) + mark;
}
