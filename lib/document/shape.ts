import type { FieldOptions } from './fields.ts';

export type Path = (string | number)[];

/** The parts of JSON Schema, and the annotations of fields.ts, that reading and explaining look at. */
export interface Shape extends FieldOptions {
  type?: 'object' | 'array' | 'string' | 'integer' | 'boolean';
  anyOf?: Shape[];
  properties?: Record<string, Shape>;
  additionalProperties?: Shape | boolean;
  propertyNames?: Shape;
  required?: string[];
  items?: Shape;
  format?: string;
  enum?: string[];
  aliases?: Record<string, string>;
  /** Kept exactly as typed, spaces included. */
  verbatim?: boolean;
  secret?: boolean;
  /** On the root of another program's file: tags are passed over, and text is left as it is. */
  foreign?: boolean;
  /** Keys that start with `x-` are dropped: they are a place for YAML anchors. */
  allowsAnchorKeys?: boolean;
  maxItems?: number;
  /** On the root of a file that is merged with others: `!reset`, `!override` and `!append` are read. */
  takesMergeTags?: boolean;
  /** A list whose entries are merged with those of the same `name` in another file. */
  mergesByName?: boolean;
  /** Keys that are not listed are not even read. */
  skipsOtherKeys?: boolean;
  /** Any data. Its scalars are text as typed; with `typed`, unquoted booleans and plain whole numbers are just that. */
  free?: 'text' | 'typed';
}

export function branchesOf(shape: Shape): Shape[] {
  return shape.anyOf ?? [shape];
}

export function branchOf(shape: Shape, type: string | undefined): Shape | undefined {
  return branchesOf(shape).find((branch) => branch.type === type);
}

export function shapeOfKey(shape: Shape, key: string): Shape | undefined {
  if (shape.free) return shape;
  if (shape.properties && Object.hasOwn(shape.properties, key)) return shape.properties[key];
  return typeof shape.additionalProperties === 'object' ? shape.additionalProperties : undefined;
}

const TYPE_WORDS = {
  object: 'a mapping',
  array: 'a list',
  string: 'text',
  integer: 'a whole number',
  boolean: 'true or false',
};

export function expectation(shape: Shape): string {
  if (shape.expected) return shape.expected;
  if (shape.enum) return `one of ${shape.enum.join(', ')}`;
  return shape.anyOf?.map(expectation).join(' or ') ?? TYPE_WORDS[shape.type ?? 'string'];
}

/** `nodes[2].roles[0]` */
export function formatPath(path: Path): string {
  return path.map((step, index) => (typeof step === 'number' ? `[${step}]` : index > 0 ? `.${step}` : step)).join('');
}

export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.length <= path.length && prefix.every((step, index) => step === path[index]);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
