// A module's keys are described by the same schemas as the inventory's. They are checked after their templates are
// rendered, so that any value can come from a variable.
import { posix } from 'node:path';
import type { Type } from 'typebox';
import { coerceText } from '../../document/coerce.ts';
import { anything, choice, integer, list, type Schema, type Static, text } from '../../document/fields.ts';
import type { Shape } from '../../document/shape.ts';
import { findViolations, type Violation } from '../../document/validate.ts';
import { InputError, type Problem } from '../../errors.ts';

export interface Param extends Shape {
  isRequired?: boolean;
  /** Ansible's other words for the key. */
  otherNames?: string[];
  /** It holds expressions, which are not rendered as text. */
  isCondition?: boolean;
  /** In a list: text may hold several items with this between them. */
  separator?: string;
  /** A path on the node, in which `~` stands for a home folder and a relative one starts at the login's. */
  isPath?: boolean;
  /** Why the key has no effect here, for the reference page. */
  noEffect?: string;
  /** Makes of the valid value what the module gets. It may throw an InputError. */
  convert?: (value: never) => unknown;
}

export type Params = Record<string, Schema>;
export type Values<P extends Params> = {
  [K in keyof P]: P[K] extends { isRequired: true } ? Static<P[K]> : Static<P[K]> | undefined;
};

export function readParam(param: Param, given: unknown, isSensitive: boolean): { value: unknown } | Violation {
  const value = coerce(given, param);
  const [violation] = findViolations(value, param, isSensitive);
  try {
    return violation ?? { value: param.convert ? param.convert(value as never) : value };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { path: [], ...(error.problems[0] as Problem) };
  }
}

function coerce(given: unknown, param: Param): unknown {
  const { items, separator } = param;
  if (param.free) return given;
  if (!items)
    return ['string', 'number', 'boolean'].includes(typeof given) ? coerceText(String(given), param) : (given ?? null);
  const all = typeof given === 'string' && separator ? given.split(separator).filter(Boolean) : [given].flat(2);
  return all.map((item) => coerce(item, items));
}

export function required<S extends Schema>(schema: S, ...otherNames: string[]): S & { isRequired: true } {
  return { ...schema, otherNames, isRequired: true };
}

export function alias<S extends Schema>(schema: S, ...otherNames: string[]): S {
  return { ...schema, otherNames };
}

export function converted<T>(schema: Type.TString, convert: (typed: string) => T): Type.TUnsafe<T> {
  return { ...schema, convert } as never;
}

/** For a value whose type matters, as 0644 is not "644". */
export function typed<T>(expected: string, convert: (given: unknown) => T | undefined): Type.TUnsafe<T> {
  const read = (given: unknown): T => {
    const value = convert(given);
    if (value === undefined) throw new InputError({ message: `expected ${expected}` });
    return value;
  };
  return { ...anything('typed'), expected, convert: read } as never;
}

export function noEffect(reason: string, ...otherNames: string[]): Type.TUnsafe<unknown> {
  return { ...anything('typed'), noEffect: reason, otherNames } as never;
}

export function matching({ source: pattern }: RegExp, expected: string, verbatim = false): Type.TString {
  return text({ pattern, expected, verbatim, minLength: 0 });
}

export function commaList(item: Type.TString): Type.TArray<Type.TString> {
  return { ...list(item), separator: ',' } as never;
}

export function normalPath(typed: string): string {
  return posix.normalize(typed).replace(/(?<=.)\/$/, '');
}

export const anyText = text({ verbatim: true, minLength: 0 });
export const script = matching(/^(?=\s*\S)[^\0]*$/, 'a command', true);
export const oneLine = converted(matching(/^[^\0\r\n]*\n?$/, 'one line of text', true), (typed) =>
  typed.replace(/\n$/, ''),
);
export const seconds = integer(1, 86_400);
export const presence = choice(['present', 'absent'], { aliases: { installed: 'present', removed: 'absent' } });
export const account = matching(/^\w[\w.@-]*\$?$/, 'the name or number of a user or group');
export const mode = converted(matching(/^(0o?)?[0-7]{3,4}$/, 'a mode in octal, such as 0644'), (typed) =>
  Number.parseInt(typed.replace('o', ''), 8),
);
export const typedPath = matching(/^\/\P{Cc}*$/u, 'an absolute path', true);
export const path = converted(typedPath, normalPath);
export const nodePath = { ...matching(/^\P{Cc}+$/u, 'a path', true), isPath: true } as Type.TString;
export const anyValue = anything('typed');
export const pattern = text({ format: 'regex', expected: 'a regular expression', verbatim: true, minLength: 0 });
