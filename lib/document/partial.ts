// Most keys of an inventory may be left out, and many have a default.
import type { Type } from 'typebox';
import { type FieldOptions, object, optional, type Static } from './fields.ts';

type Optionals<P extends Type.TProperties> = { [K in keyof P]: Type.TOptional<P[K]> };

export function allOptional<P extends Type.TProperties>(properties: P): Optionals<P> {
  return Object.fromEntries(Object.entries(properties).map(([key, schema]) => [key, optional(schema)])) as Optionals<P>;
}

/** A mapping that needs none of its keys. */
export function partial<P extends Type.TProperties>(properties: P, options?: FieldOptions): Type.TObject<Optionals<P>> {
  return object(allOptional(properties), options);
}

/** The same, and it may be left blank too. */
export function subsection<P extends Type.TProperties>(description: string, properties: P): Type.TObject<Optionals<P>> {
  return partial(properties, { blankIsAbsent: true, description });
}

/** The defaults that a mapping's schema states, so that no code repeats them. */
export function defaultsOf<S extends Type.TSchema & { properties: object }>({ properties }: S): Static<S> {
  const defaults = Object.entries(properties).map(([key, schema]) => [key, schema.default]);
  return Object.fromEntries(defaults.filter(([, value]) => value !== undefined)) as Static<S>;
}
