// The values of templates behave as Python's: a bigint is an integer, a number is a float, and a Map is a mapping.
// None of them leads to a property of a JavaScript object, which is what keeps a template in its sandbox.
import { fail, failUndefined, templateErrorIn } from '../error.ts';
import { isAnsible, spend } from '../rendering.ts';

export type Value = null | boolean | bigint | number | string | Value[] | Mapping | Callable | Holder | Undefined;
export type Mapping = Map<Value, Value>;
export type Callable = (args: Value[], named: Map<string, Value>) => Value;

/** A value that is not there. It can be passed on, tested and given a default; any other use fails. */
export class Undefined {
  /** As the template names it. Empty for the result of an `if` without `else`, which prints as nothing. */
  readonly name: string;
  readonly line: number;

  constructor(name: string, line = 0) {
    this.name = name;
    this.line = line;
  }
}

/** `loop`, a `namespace()` or a time. */
export class Holder {
  readonly attributes: Mapping;
  readonly call: Callable | undefined;

  constructor(attributes: Mapping, call?: Callable) {
    this.attributes = attributes;
    this.call = call;
  }
}

/** The lists that are tuples, with the names that their items have. */
const tuples = new WeakMap<Value[], Value[]>();

export function tuple(items: Value[]): Value[] {
  return withFields(items, []);
}

export function withFields(items: Value[], names: string[]): Value[] {
  tuples.set(items, names);
  return items;
}

export function fieldOf(items: Value[], name: string): Value | undefined {
  return items[tuples.get(items)?.indexOf(name) ?? -1];
}

export function isTuple(value: Value): boolean {
  return Array.isArray(value) && tuples.has(value);
}

export function defined(value: Value): Exclude<Value, Undefined> {
  if (!(value instanceof Undefined)) return value;
  return value.name ? failUndefined(value.name, value.line) : '';
}

/** Work that fails for an undefined value gives one, so that a `default` can follow. Any other error passes. */
export function orUndefined<T>(work: () => T): T | Undefined {
  try {
    return work();
  } catch (error) {
    const cause = templateErrorIn(error);
    if (!cause?.missing) throw error;
    return new Undefined(cause.missing, cause === error ? cause.line : 0);
  }
}

/** For sorting and comparing: what would print as nothing comes first, like an empty value. */
export function blankAsNone(value: Value): Value {
  return value instanceof Undefined && !value.name ? null : value;
}

export function isNumber(value: Value): value is bigint | number | boolean {
  return typeof value === 'bigint' || typeof value === 'number' || typeof value === 'boolean';
}

export function isTruthy(given: Value): boolean {
  const value = defined(given);
  if (value instanceof Map) return value.size > 0;
  return Array.isArray(value) ? value.length > 0 : Boolean(value);
}

/** For messages, which never quote a value. */
export function kindOf(given: Value): string {
  const value = defined(given);
  if (value === null) return 'an empty value';
  if (typeof value === 'boolean') return 'a boolean';
  if (typeof value === 'string') return 'text';
  if (isNumber(value)) return typeof value === 'bigint' ? 'an integer' : 'a decimal';
  return Array.isArray(value)
    ? 'a list'
    : value instanceof Map
      ? 'a mapping'
      : value instanceof Holder
        ? 'an object'
        : 'a function';
}

export function mismatch(expected: string, value: Value): never {
  return fail(`expected ${expected}, but found ${kindOf(value)}`, 'Check the value, or convert it with a filter.');
}

/** What a loop goes through. The list is the caller's to change. */
export function itemsOf(given: Value): Value[] {
  const value = defined(given);
  if (value === null && !isAnsible()) return [];
  if (typeof value !== 'string' && !Array.isArray(value) && !(value instanceof Map)) return mismatch('a list', value);
  spend(value instanceof Map ? value.size : value.length);
  return Array.isArray(value) ? value.slice() : Array.from<Value>(value instanceof Map ? value.keys() : value);
}

export function pairsOf(value: Value): Value[][] {
  spend(asMapping(value).size);
  return [...asMapping(value)].map(tuple);
}

export function asMapping(value: Value): Mapping {
  return value instanceof Map ? value : mismatch('a mapping', value);
}

export function asText(value: Value): string {
  return typeof value === 'string' ? value : mismatch('text', value);
}

export function asInteger(value: Value): number {
  return typeof value === 'bigint' || typeof value === 'boolean' ? Number(value) : mismatch('an integer', value);
}

export function asKey(given: Value): Value {
  const value = defined(given);
  return typeof value === 'object' && value !== null ? mismatch('text or a number as a key', value) : value;
}

export function mappingOf(fields: Record<string, Value>): Mapping {
  return new Map(Object.entries(fields));
}
