// A mapping whose values are worked out only when they are read: `hostvars` is large, and a result may be known in part.
import { orUndefined, type Value } from './value.ts';

/** As data. `read` gives undefined for a key that it does not have. */
export class LazyRecord {
  readonly keys: () => string[];
  readonly read: (key: string) => unknown;

  constructor(keys: () => string[], read: (key: string) => unknown) {
    this.keys = keys;
    this.read = read;
  }
}

/** The data without any lazy part. */
export function plain(data: unknown): unknown {
  if (data instanceof LazyRecord) return Object.fromEntries(data.keys().map((key) => [key, plain(data.read(key))]));
  if (Array.isArray(data)) return data.map(plain);
  if (!data || Object.getPrototypeOf(data) !== Object.prototype) return data;
  const entries = Object.entries(data).map(([key, value]) => [key, value, plain(value)] as const);
  return entries.every(([, before, after]) => before === after)
    ? data
    : Object.fromEntries(entries.map(([key, , after]) => [key, after]));
}

/** As a template's value. Whatever needs all of it makes it an ordinary mapping. */
export class LazyMapping extends Map<Value, Value> {
  record: LazyRecord | undefined;
  readonly #convert: (data: unknown) => Value;

  constructor(record: LazyRecord, convert: (data: unknown) => Value) {
    super();
    this.record = record;
    this.#convert = convert;
  }

  override get(key: Value): Value | undefined {
    const { record } = this;
    if (!record) return super.get(key);
    const data = typeof key === 'string' ? orUndefined(() => record.read(key)) : undefined;
    return data === undefined ? data : this.#convert(data);
  }

  override has(key: Value): boolean {
    return this.get(key) !== undefined;
  }

  override get size(): number {
    return this.record?.keys().length ?? super.size;
  }

  override keys(): MapIterator<Value> {
    return this.record?.keys().values() ?? super.keys();
  }

  override values(): MapIterator<Value> {
    this.#fill();
    return super.values();
  }

  override entries(): MapIterator<[Value, Value]> {
    this.#fill();
    return super.entries();
  }

  override [Symbol.iterator](): MapIterator<[Value, Value]> {
    return this.entries();
  }

  override set(key: Value, value: Value): this {
    this.#fill();
    return super.set(key, value);
  }

  override delete(key: Value): boolean {
    this.#fill();
    return super.delete(key);
  }

  #fill(): void {
    const entries = this.record?.keys().map((key) => [key, this.get(key) ?? null] as const) ?? [];
    this.record = undefined;
    for (const [key, value] of entries) super.set(key, value);
  }
}
