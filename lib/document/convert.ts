import {
  type Alias,
  type Document,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  type Node,
  type Scalar,
  visit,
  type YAMLMap,
} from 'yaml';
import type { Problem } from '../errors.ts';
import { BOOLEANS, coerceText } from './coerce.ts';
import { LIMITS } from './limits.ts';
import { branchesOf, type Path, type Shape, shapeOfKey } from './shape.ts';
import { errorInText } from './text-errors.ts';

/** Where a value and its key begin in the source, and the same for what it holds. */
export interface Origin {
  offset: number;
  keyOffset?: number;
  children?: Map<string | number, Origin>;
}

export interface Converted {
  value: unknown;
  origin: Origin;
}

/** YAML that parses, but cannot be turned into data. */
export class ConversionError extends Error {
  readonly offset: number;
  readonly remedy: string;

  constructor(node: Node, message: string, remedy: string) {
    super(message);
    this.offset = node.range?.[0] ?? 0;
    this.remedy = remedy;
  }
}

const PLAIN_TAGS = /^tag:yaml.org,2002:(str|int|float|bool|null|map|seq)$/;

interface Walk {
  anchored: Map<Alias, Node | undefined>;
  aliased: Set<Node | undefined>;
  values: number;
  foreign: boolean;
  /** By offset, since an alias leads to the same text again. */
  recoverableErrors: Map<number, Problem>;
}

/** Turns YAML into data as the schema wants it: `0644` stays text where text is expected, "80" becomes a port. */
export function convertDocument(
  document: Document | undefined,
  shape: Shape,
  mayHaveAnchors = true,
): Converted & { recoverableErrors: (Problem & { offset: number })[] } {
  const anchored = findAnchors(mayHaveAnchors ? document : undefined);
  const walk: Walk = {
    anchored,
    aliased: new Set(anchored.values()),
    values: 0,
    foreign: shape.foreign === true,
    recoverableErrors: new Map(),
  };
  const converted = convert(document?.contents, shape, walk, 0);
  return {
    ...converted,
    recoverableErrors: [...walk.recoverableErrors].map(([offset, error]) => ({ offset, ...error })),
  };
}

export function originOf(root: Origin, path: Path): Origin {
  let origin = root;
  for (const step of path) {
    const child = origin.children?.get(step);
    if (!child) break;
    origin = child;
  }
  return origin;
}

function convert(source: unknown, shape: Shape, walk: Walk, depth: number): Converted {
  const node = follow(source, walk, depth);
  const offset = node?.range?.[0] ?? 0;
  if (!node || (isScalar(node) && isBlank(node, shape))) return { value: null, origin: { offset } };

  const branch = (type: Shape['type']): Shape | undefined =>
    shape.free ? { ...shape, items: shape } : branchesOf(shape).find((candidate) => candidate.type === type);
  if (isSeq(node)) {
    return asList(
      node.items.map((item) => convert(item, branch('array')?.items ?? {}, walk, depth + 1)),
      offset,
    );
  }
  const listOnly = shape.type === 'array' && shape.items;
  if (listOnly && (isMap(node) ? branchesOf(listOnly).some(({ type }) => type === 'object') : true)) {
    return asList([convert(node, listOnly, walk, depth + 1)], offset);
  }
  if (isMap(node)) return convertMap(node, branch('object') ?? {}, walk, depth);
  const scalar = node as Scalar;
  if (walk.foreign) return { value: sourceOf(scalar), origin: { offset } };
  const error = errorInText(sourceOf(scalar), scalar.type === 'PLAIN');
  if (error) walk.recoverableErrors.set(offset, error);
  // An unquoted password that starts with "&" would otherwise lose its first word.
  if (shape.secret && scalar.anchor && !walk.aliased.has(scalar))
    walk.recoverableErrors.set(offset, {
      message: 'no alias uses this anchor',
      remedy: 'Put quotes around a value that starts with "&".',
    });
  return { value: shape.free ? convertFree(scalar, shape) : coerceText(sourceOf(scalar), shape), origin: { offset } };
}

function asList(items: Converted[], offset: number): Converted {
  const children = new Map(items.map(({ origin }, index) => [index, origin]));
  return { value: items.map(({ value }) => value), origin: { offset, children } };
}

function convertMap(map: YAMLMap, shape: Shape, walk: Walk, depth: number): Converted {
  const entries: [string, unknown][] = [];
  const children = new Map<string, Origin>();
  for (const [key, pair] of pairsOf(map, walk, depth)) {
    const childShape = shapeOfKey(shape, key) ?? {};
    const { value, origin } = convert(pair.value, childShape, walk, depth + 1);
    if ((value === null && childShape.blankIsAbsent) || (shape.allowsAnchorKeys && key.startsWith('x-'))) continue;
    entries.push([key, value]);
    children.set(key, {
      ...origin,
      offset: value === null ? pair.keyOffset : origin.offset,
      keyOffset: pair.keyOffset,
    });
  }
  return { value: Object.fromEntries(entries), origin: { offset: map.range?.[0] ?? 0, children } };
}

// A mapping's own keys win over merged ones, and an earlier merged mapping over a later one.
function pairsOf(map: YAMLMap, walk: Walk, depth: number): Map<string, { value: unknown; keyOffset: number }> {
  const pairs = new Map<string, { value: unknown; keyOffset: number }>();
  const own = new Set<string>();
  for (const pair of map.items) {
    const key = follow(pair.key, walk, depth);
    if (!isScalar(key))
      throw new ConversionError(
        key ?? map,
        'a key must be plain text',
        'Put quotes around a value that starts with "{" or "[". Templates are expanded only in playbooks.',
      );
    const name = sourceOf(key).trim();
    if (name !== '<<' || key.type !== 'PLAIN') {
      const keyOffset = key.range?.[0] ?? 0;
      const error = own.has(name)
        ? { message: 'this key is given twice', remedy: 'Keep one of the two.' }
        : errorInText(name, key.type === 'PLAIN');
      if (error) walk.recoverableErrors.set(keyOffset, error);
      own.add(name);
      pairs.set(name, { value: pair.value, keyOffset });
      continue;
    }
    const merged = follow(pair.value, walk, depth);
    for (const source of isSeq(merged) ? merged.items : [merged]) {
      const other = follow(source, walk, depth + 1);
      if (!isMap(other))
        throw new ConversionError(key, '"<<" merges mappings only', 'Write "<<: *name", where &name marks a mapping.');
      for (const [otherName, otherPair] of pairsOf(other, walk, depth + 1)) {
        if (!pairs.has(otherName)) pairs.set(otherName, otherPair);
      }
    }
  }
  return pairs;
}

// 0644 and 1.10 would not survive as numbers.
function convertFree(scalar: Scalar, { free }: Shape): unknown {
  const source = sourceOf(scalar);
  if (free === 'text' || scalar.type !== 'PLAIN' || scalar.tag?.endsWith(':str')) return source;
  if (Object.hasOwn(BOOLEANS, source.toLowerCase())) return BOOLEANS[source.toLowerCase()];
  return /^(0|-?[1-9]\d{0,14})$/.test(source) ? Number(source) : source;
}

// A password may well be spelt "null".
function isBlank(scalar: Scalar, shape: Shape): boolean {
  return scalar.value === null && !(shape.secret && /^null$/i.test(sourceOf(scalar)));
}

function sourceOf(scalar: Scalar): string {
  return scalar.source ?? String(scalar.value);
}

function follow(source: unknown, walk: Walk, depth: number): Node | undefined {
  const node = (source ?? undefined) as Node | undefined;
  if (!node) return undefined;
  if (++walk.values > LIMITS.values || depth > LIMITS.depth) {
    throw new ConversionError(
      node,
      `the file expands to more than ${LIMITS.values} values or ${LIMITS.depth} levels`,
      'Look for aliases that refer to themselves or multiply each other.',
    );
  }
  // An unquoted password that starts with "!" would otherwise lose its first word.
  if (node.tag && !PLAIN_TAGS.test(node.tag) && !(walk.foreign && isScalar(node)))
    throw new ConversionError(node, 'YAML tags are not supported', 'Put quotes around a value that starts with "!".');
  if (!isAlias(node)) return node;
  const target = walk.anchored.get(node);
  if (!target)
    throw new ConversionError(
      node,
      'this alias has no anchor before it',
      'Put quotes around a value that starts with "*".',
    );
  return target;
}

// Alias.resolve walks the whole document on each call.
function findAnchors(document: Document | undefined): Walk['anchored'] {
  const latest = new Map<string, Node>();
  const anchored: Walk['anchored'] = new Map();
  visit(document ?? null, {
    Node(_key, node) {
      if (isAlias(node)) anchored.set(node, latest.get(node.source));
      else if (node.anchor) latest.set(node.anchor, node);
    },
  });
  return anchored;
}
