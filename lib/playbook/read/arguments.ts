// A module's arguments as Ansible takes them: `key=value` text, `omit`, and values of any type.
import { isMapping, WholeFloat } from '../../document/ansible-values.ts';
import { entriesInOrder, objectInOrder } from '../../document/key-order.ts';
import { branchOf } from '../../document/shape.ts';
import type { Module } from '../modules/module.ts';
import { type Param, readParam } from '../modules/params.ts';

/** The value of the variable `omit`. */
export const OMIT = '__omit_place_holder__';

// Quotes and templates keep their spaces.
const WORD =
  /[ \t]*((?:\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}|"(?:\{\{.*?\}\}|\\.|[^"\\])*"|'(?:\{\{.*?\}\}|\\.|[^'\\])*'|\\.|\S)+)/gs;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', a: '\x07', b: '\b', f: '\f', v: '\v' };
const BOOLEANS: Record<string, boolean> = { 1: true, y: true, t: true, 0: false, n: false, f: false };

export function paramCalled({ params }: Module, typed: string): string | undefined {
  return Object.keys(params).find((name) => name === typed || (params[name] as Param).otherNames?.includes(typed));
}

/** What is no `key=value` goes to the module's shorthand, or else under the key "". */
export function splitArguments(module: Module, text: string): Record<string, string> {
  const entries: [string, string][] = [];
  const rest = text.replaceAll(WORD, (whole, word: string) => {
    const [, key, value = ''] = /^([^\s='"\\{]+|\{\{.*?\}\}[^\s=]*)=(.*)$/s.exec(word) ?? [];
    // Only a few keys can stand in a command.
    if (key === undefined || (module.inlineKeys && !module.inlineKeys.includes(key))) return whole;
    entries.push([key, unescaped(/^(["']).*\1$/s.test(value) ? value.slice(1, -1) : value)]);
    return '';
  });
  if (rest.trim())
    entries.push([module.shorthand ?? '', module.inlineKeys ? rest.replace(/^[ \t]+/, '') : rest.trim()]);
  return Object.fromEntries(entries);
}

/** Undefined if the value itself is `omit`. */
export function withoutOmitted(value: unknown): unknown {
  if (Array.isArray(value)) return value.filter((item) => item !== OMIT).map(withoutOmitted);
  if (!isMapping(value)) return value === OMIT ? undefined : value;
  const kept = entriesInOrder(value).filter(([, item]) => item !== OMIT);
  return objectInOrder(kept.map(([key, item]) => [key, withoutOmitted(item)]));
}

/** Converts a value to the type that the key wants, as Ansible does, and then checks it. */
export function readLoosely(param: Param, given: unknown, isSensitive: boolean): ReturnType<typeof readParam> {
  return readParam(param, loosened(given, param), isSensitive);
}

export function asText(value: unknown): string {
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (value === null || value === undefined) return '';
  if (typeof value === 'string') return value;
  if (typeof value === 'number' || value instanceof WholeFloat) return value.toString();
  return JSON.stringify(value, (_, item) => (item instanceof WholeFloat ? item.value : item));
}

function loosened(given: unknown, param: Param): unknown {
  if (param.free) return given;
  if (Array.isArray(given)) return given.map((item) => loosened(item, param.items ?? param));
  if (param.items) return loosened(given, param.items);
  if (branchOf(param, 'boolean')) return BOOLEANS[String(given).toLowerCase()] ?? given;
  if (given instanceof WholeFloat) return branchOf(param, 'integer') ? given.value : String(given);
  if (typeof given !== 'boolean') return given;
  // YAML reads a bare yes, no, on or off as a boolean.
  return param.enum?.find((word) => BOOLEANS[String(word)] === given) ?? asText(given);
}

function unescaped(text: string): string {
  return text.replaceAll(/\\(?:x([\da-f]{2})|u([\da-f]{4})|([\\'"abfnrtv]))/gi, (whole, x, u, sign) => {
    if (sign) return ESCAPES[sign] ?? (/\w/.test(sign) ? whole : sign);
    return String.fromCodePoint(Number.parseInt(x ?? u, 16));
  });
}
