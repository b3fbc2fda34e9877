// Between the plain data of playbooks and the values of templates. Both ways copy, so a template changes no variable.
import { WholeFloat } from '../../../document/ansible-values.ts';
import { entriesInOrder, objectInOrder } from '../../../document/key-order.ts';
import { isAnsible, reserve, spend } from '../rendering.ts';
import { LazyMapping, LazyRecord } from './lazy.ts';
import { textOf } from './print.ts';
import { Time } from './time.ts';
import { defined, mismatch, Undefined, type Value } from './value.ts';

export { WholeFloat };

export function fromData(data: unknown): Value {
  spend();
  if (typeof data === 'number') return Number.isInteger(data) ? BigInt(data) : data;
  if (typeof data === 'string' || typeof data === 'boolean' || typeof data === 'bigint') return data;
  if (typeof data !== 'object' || data === null) return null;
  if (data instanceof Undefined) return data;
  if (data instanceof WholeFloat) return data.value;
  if (data instanceof LazyRecord) return new LazyMapping(data, fromData);
  if (Array.isArray(data)) return data.map(fromData);
  const entries = data instanceof Map ? [...data] : entriesInOrder(data);
  return new Map(entries.map(([key, item]) => [fromData(key), fromData(item)]));
}

export function toData(given: Value): unknown {
  spend();
  const value = defined(given);
  if (typeof value === 'string') reserve(value.length);
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value === 'number') return isAnsible() && Number.isInteger(value) ? new WholeFloat(value) : value;
  if (Array.isArray(value)) return value.map(toData);
  if (value instanceof Time) return value.text;
  if (value instanceof LazyMapping && value.record) return value.record;
  if (value instanceof Map) return objectInOrder([...value].map(([key, item]) => [textOf(key), toData(item)]));
  return value === null || typeof value === 'string' || typeof value === 'boolean' ? value : mismatch('data', value);
}
