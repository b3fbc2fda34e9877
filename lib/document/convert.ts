import {
  type Alias,
  type Document,
  isAlias,
  isCollection,
  isMap,
  isScalar,
  isSeq,
  type Node,
  type Scalar,
  visit,
  type YAMLMap,
} from 'yaml';
import { remember } from '../collections.ts';
import type { Problem } from '../errors.ts';
import { BOOLEANS, coerceText } from './coerce.ts';
import { objectInOrder } from './key-order.ts';
import { LIMITS } from './limits.ts';
import { branchOf, type Path, type Shape, shapeOfKey } from './shape.ts';
import { errorInText } from './text-errors.ts';

/** Where a value and its key begin in the source, and the same for what it holds. */
export interface Origin {
  offset: number;
  keyOffset?: number;
  children?: Map<string | number, Origin>;
  tag?: MergeTag;
}

const MERGE_TAGS = ['!reset', '!override', '!append'] as const;
type MergeTag = (typeof MERGE_TAGS)[number];

export interface Converted {
  value: unknown;
  origin: Origin;
}

const PLAIN_TAGS = /^tag:yaml.org,2002:(str|int|float|bool|null|map|seq)$/;

/** Where mistakes go, by their offset in the source. */
export interface Mistakes {
  /** One for each offset, since an alias leads to the same text again. */
  recoverable: Map<number, Problem>;
  /** For YAML that parses, but cannot be turned into data. */
  refuse(offset: number, message: string, remedy: string): never;
}

interface Walk extends Mistakes {
  anchored: Map<Alias, Node | undefined>;
  aliased: Set<Node | undefined>;
  values: number;
  foreign: boolean | undefined;
  takesMergeTags: boolean | undefined;
  hasMergeTags: boolean;
}

// A document may be read by several shapes.
const anchors = new WeakMap<Document, Walk['anchored']>();

/** Turns YAML into data as the schema wants it: `0644` stays text where text is expected, "80" becomes a port. */
export function convertDocument(
  document: Document | undefined,
  shape: Shape,
  mayHaveAnchors: boolean,
  mistakes: Mistakes,
): Converted & Pick<Walk, 'values' | 'hasMergeTags'> {
  const anchored = document && mayHaveAnchors ? remember(anchors, document, () => findAnchors(document)) : new Map();
  const { foreign, takesMergeTags } = shape;
  const aliased = new Set(anchored.values());
  const walk = { ...mistakes, anchored, aliased, values: 0, foreign, takesMergeTags, hasMergeTags: false };
  return { ...convert(document?.contents, shape, walk, 0), values: walk.values, hasMergeTags: walk.hasMergeTags };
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
  const node = follow(source, walk, depth, walk.takesMergeTags && depth > 0);
  const converted = convertNode(node, shape, walk, depth);
  const tag = node?.tag && walk.takesMergeTags && MERGE_TAGS.find((known) => known === node.tag);
  if (!tag) return converted;
  walk.hasMergeTags = true;
  const { value, origin } = converted;
  const isBare = isScalar(node) && sourceOf(node) === '';
  // An unquoted password that starts with such a word would otherwise lose it.
  if (tag !== '!reset' && (isBare || !(Array.isArray(value) || (tag === '!override' && isMap(node)))))
    walk.recoverable.set(origin.offset, {
      message: `"${tag}" goes before a list${tag === '!override' ? ' or a mapping' : ''}`,
      remedy: 'Take it out. If it is a part of the text, put quotes around all of that.',
    });
  return { value, origin: { ...origin, tag } };
}

function convertNode(node: Node | undefined, shape: Shape, walk: Walk, depth: number): Converted {
  const offset = offsetOf(node);
  if (!node || (isScalar(node) && isBlank(node, shape))) return { value: null, origin: { offset } };

  const branch = (type: Shape['type']): Shape | undefined =>
    shape.free ? { ...shape, items: shape } : branchOf(shape, type);
  const asList = (items: Converted[]): Converted => {
    const children = new Map(items.map(({ origin }, index) => [index, origin]));
    return { value: items.map(({ value }) => value), origin: { offset, children } };
  };
  if (isSeq(node)) {
    const itemShape = branch('array')?.items ?? {};
    return asList(node.items.map((item) => convert(item, itemShape, walk, depth + 1)));
  }
  const listOnly = shape.type === 'array' && shape.items;
  if (listOnly && (!isMap(node) || branchOf(listOnly, 'object')))
    return asList([convertNode(node, listOnly, walk, depth + 1)]);
  if (isMap(node)) return convertMap(node, branch('object') ?? {}, walk, depth);
  const scalar = node as Scalar;
  if (walk.foreign) return { value: sourceOf(scalar), origin: { offset } };
  const error = errorInText(sourceOf(scalar), scalar.type === 'PLAIN');
  if (error) walk.recoverable.set(offset, error);
  // An unquoted password that starts with "&" would otherwise lose its first word.
  if (shape.secret && scalar.anchor && !walk.aliased.has(scalar))
    walk.recoverable.set(offset, {
      message: 'no alias uses this anchor',
      remedy: 'Put quotes around a value that starts with "&".',
    });
  return { value: shape.free ? convertFree(scalar, shape) : coerceText(sourceOf(scalar), shape), origin: { offset } };
}

function convertMap(map: YAMLMap, shape: Shape, walk: Walk, depth: number): Converted {
  const entries: [string, unknown][] = [];
  const children = new Map<string, Origin>();
  for (const [key, pair] of pairsOf(map, walk, depth)) {
    if (shape.skipsOtherKeys && !shapeOfKey(shape, key)) continue;
    const childShape = shapeOfKey(shape, key) ?? {};
    const { value, origin } = convert(pair.value, childShape, walk, depth + 1);
    if ((value === null && childShape.blankIsAbsent) || (shape.allowsAnchorKeys && key.startsWith('x-'))) continue;
    if (origin.tag === '!reset' && !isNothing(pair.value))
      walk.recoverable.set(pair.keyOffset, {
        message: '"!reset" takes the whole key away, so nothing may follow it',
        remedy: 'To replace a list or a mapping, write "!override". If you mean the text, put quotes around it.',
      });
    entries.push([key, value]);
    children.set(key, {
      ...origin,
      offset: value === null ? pair.keyOffset : origin.offset,
      keyOffset: pair.keyOffset,
    });
  }
  return { value: objectInOrder(entries), origin: { offset: offsetOf(map), children } };
}

// A mapping's own keys win over merged ones, and an earlier merged mapping over a later one.
function pairsOf(map: YAMLMap, walk: Walk, depth: number): Map<string, { value: unknown; keyOffset: number }> {
  const pairs = new Map<string, { value: unknown; keyOffset: number }>();
  const own = new Set<string>();
  for (const pair of map.items) {
    const key = follow(pair.key, walk, depth);
    if (!isScalar(key))
      walk.refuse(
        offsetOf(key ?? map),
        'a key must be plain text',
        'Put quotes around a value that starts with "{" or "[". Templates are expanded only in playbooks.',
      );
    const name = sourceOf(key).trim();
    if (name !== '<<' || key.type !== 'PLAIN') {
      const keyOffset = offsetOf(key);
      const error = own.has(name)
        ? { message: 'this key is given twice', remedy: 'Keep one of the two.' }
        : errorInText(name, key.type === 'PLAIN');
      if (error) walk.recoverable.set(keyOffset, error);
      own.add(name);
      pairs.set(name, { value: pair.value, keyOffset });
      continue;
    }
    const merged = follow(pair.value, walk, depth);
    for (const source of isSeq(merged) ? merged.items : [merged]) {
      const other = follow(source, walk, depth + 1);
      if (!isMap(other))
        walk.refuse(offsetOf(key), '"<<" merges mappings only', 'Write "<<: *name", where &name marks a mapping.');
      for (const [otherName, otherPair] of pairsOf(other, walk, depth + 1)) {
        if (!pairs.has(otherName)) pairs.set(otherName, otherPair);
      }
    }
  }
  return pairs;
}

// Compose files spell it `!reset null` or `!reset []`.
function isNothing(node: unknown): boolean {
  return isScalar(node) ? /^(|null|~)$/.test(sourceOf(node)) : !isCollection(node) || node.items.length === 0;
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

function offsetOf(node: Node | undefined): number {
  return node?.range?.[0] ?? 0;
}

function sourceOf(scalar: Scalar): string {
  return scalar.source ?? String(scalar.value);
}

function follow(source: unknown, walk: Walk, depth: number, takesMergeTags = false): Node | undefined {
  const node = (source ?? undefined) as Node | undefined;
  if (!node) return undefined;
  if (++walk.values > LIMITS.values || depth > LIMITS.depth) {
    walk.refuse(
      offsetOf(node),
      `the file expands to more than ${LIMITS.values} values or ${LIMITS.depth} levels`,
      'Look for aliases that refer to themselves or multiply each other.',
    );
  }
  // An unquoted password that starts with "!" would otherwise lose its first word.
  if (node.tag && !PLAIN_TAGS.test(node.tag) && !(walk.foreign && isScalar(node))) {
    const others = walk.takesMergeTags ? ` Only ${MERGE_TAGS.join(', ')} may stand before a key's value.` : '';
    const remedy = `Put quotes around a value that starts with "!".${others}`;
    if (!takesMergeTags || !MERGE_TAGS.some((known) => known === node.tag))
      walk.refuse(offsetOf(node), 'YAML tags are not supported', remedy);
  }
  if (!isAlias(node)) return node;
  return (
    walk.anchored.get(node) ??
    walk.refuse(offsetOf(node), 'this alias has no anchor before it', 'Put quotes around a value that starts with "*".')
  );
}

// Alias.resolve walks the whole document on each call.
export function findAnchors(document: Document | undefined): Walk['anchored'] {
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
