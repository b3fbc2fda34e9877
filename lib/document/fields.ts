// Building blocks of schemas. One schema gives the type, the validation and the wording of errors.
// typebox gives only the types: its builders would double the time that it takes to start.
import type { Type } from 'typebox';

export interface FieldOptions {
  description?: string;
  /** Completes "expected ..." in an error. */
  expected?: string;
  default?: unknown;
  /** A key with nothing after it counts as left out. Elsewhere that is an error, since it could mean "none". */
  blankIsAbsent?: boolean;
}

const optionals = new WeakSet<object>();

export function optional<S extends Type.TSchema>(schema: S): Type.TOptional<S> {
  const copy = { ...schema };
  optionals.add(copy);
  return typed(copy);
}

export function object<const P extends Type.TProperties>(
  properties: P,
  options: FieldOptions & { allowsAnchorKeys?: boolean } = {},
): Type.TObject<P> {
  return typed({ ...openObject(properties), additionalProperties: false, ...options });
}

/** For other programs' formats: keys that are not listed are passed over. */
export function openObject<const P extends Type.TProperties>(
  properties: P,
  options: FieldOptions = {},
): Type.TObject<P> {
  const required = Object.entries(properties).flatMap(([key, schema]) => (optionals.has(schema) ? [] : key));
  return typed({ type: 'object', ...(required.length > 0 && { required }), properties, ...options });
}

/** A mapping whose keys the user chooses. */
export function mapOf<V extends Type.TSchema>(
  values: V,
  options: FieldOptions & { propertyNames?: Type.TSchema } = {},
): Type.TUnsafe<Record<string, Type.Static<V>>> {
  return typed({ type: 'object', additionalProperties: values, ...options });
}

/** A single value is read as a list of one. */
export function list<I extends Type.TSchema>(
  items: I,
  options: FieldOptions & { minItems?: number; maxItems?: number } = {},
): Type.TArray<I> {
  return typed({ type: 'array', items, ...options });
}

/** Branches must differ in shape (mapping, list, text, number, boolean): the shape picks the branch. */
export function either<const B extends Type.TSchema[]>(branches: [...B], options: FieldOptions = {}): Type.TUnion<B> {
  return typed({ anyOf: branches, ...options });
}

export function text(
  options: FieldOptions & { pattern?: string; format?: string; verbatim?: boolean; minLength?: number } = {},
): Type.TString {
  return typed({ type: 'string', minLength: 1, ...options });
}

/** Letter case is forgiven, and `aliases` maps other words to the choices. */
export function choice<const C extends string>(
  choices: readonly C[],
  options: FieldOptions & { aliases?: Record<string, NoInfer<C>> } = {},
): Type.TUnsafe<C> {
  return typed({ type: 'string', enum: choices, ...options });
}

export function integer(minimum: number, maximum: number, options: FieldOptions = {}): Type.TInteger {
  return typed({
    type: 'integer',
    minimum,
    maximum,
    expected: `a whole number from ${minimum} to ${maximum}`,
    ...options,
  });
}

export function flag(options: FieldOptions = {}): Type.TBoolean {
  return typed({ type: 'boolean', ...options });
}

export function off(): Type.TLiteral<false> {
  return typed({ type: 'boolean', const: false, expected: 'false' });
}

export function port(options: FieldOptions = {}): Type.TInteger {
  return integer(1, 65_535, { expected: 'a port from 1 to 65535', ...options });
}

export function address(options: FieldOptions = {}): Type.TString {
  return text({ format: 'address', expected: 'an IP address such as 192.0.2.11', ...options });
}

export function cidr(options: FieldOptions = {}): Type.TString {
  return text({ format: 'cidr', expected: 'a range such as 192.0.2.0/24', ...options });
}

export function identifier(options: FieldOptions = {}): Type.TString {
  return text({
    pattern: '^[A-Za-z0-9][\\w.-]{0,252}$',
    expected: 'a name of letters, digits, ".", "_" and "-"',
    ...options,
  });
}

export function formatVersion(): Type.TInteger {
  return integer(1, 1, { description: 'The format version.', expected: '1, the only version that this release reads' });
}

/** Data of any shape. */
export function anything(scalars: 'text' | 'typed'): Type.TUnsafe<unknown> {
  return typed({ free: scalars, expected: 'any value' });
}

export function variableName(): Type.TString {
  return text({ pattern: '^[A-Za-z_]\\w*$', expected: 'a name of letters, digits and "_"' });
}

export function variables(options: FieldOptions = {}): Type.TUnsafe<Record<string, unknown>> {
  return mapOf(anything('typed'), { propertyNames: variableName(), blankIsAbsent: true, ...options });
}

export type SecretSource =
  string | { env?: string; file?: string; command?: string[]; vault?: string | { file: string; key: string } };

export function secret(options: FieldOptions = {}): Type.TUnsafe<SecretSource> {
  const reference = object({
    env: optional(
      text({
        pattern: '^[A-Za-z_]\\w*$',
        expected: 'the name of a variable, without "$"',
        description: 'An environment variable.',
      }),
    ),
    file: optional(text({ description: 'A file that holds the secret.' })),
    command: optional(
      list(text({ verbatim: true }), {
        minItems: 1,
        description: 'A program and its arguments; it prints the secret.',
      }),
    ),
    vault: optional(
      either(
        [
          text({ pattern: '^\\$ANSIBLE_VAULT;', expected: 'text that starts with $ANSIBLE_VAULT;' }),
          object({
            file: text({ description: 'A YAML file that is encrypted, or has encrypted values.' }),
            key: text({ description: 'The variable in it.' }),
          }),
        ],
        { description: 'A value that is encrypted with Ansible Vault.' },
      ),
    ),
  });
  return typed({
    anyOf: [
      { ...text({ verbatim: true }), expected: 'a secret that is not empty' },
      { ...reference, minProperties: 1, maxProperties: 1, expected: 'exactly one of env, file, command and vault' },
    ],
    expected: 'a secret: text, { env: NAME }, { file: PATH }, { command: [PROGRAM, ARG...] } or { vault: ... }',
    secret: true,
    ...options,
  });
}

export type Schema = Type.TSchema;
export type Static<S extends Schema> = Type.Static<S>;

function typed<S>(schema: object): S {
  return schema as S;
}
