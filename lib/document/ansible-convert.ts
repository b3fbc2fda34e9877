import { type Document, isAlias, isMap, isScalar, isSeq, type Node, type Scalar, type YAMLMap } from 'yaml';
import type { Problem } from '../errors.ts';
import { floatOf, integerOf, jsonValue, plainValue } from './ansible-scalars.ts';
import { UnsafeText, VaultText } from './ansible-values.ts';
import { type Converted, findAnchors, type Mistakes, type Origin } from './convert.ts';
import { objectInOrder } from './key-order.ts';
import { LIMITS } from './limits.ts';

interface Reading {
  source: string;
  isJson: boolean;
  /** Every scalar but null stays the text that was typed. */
  asText?: boolean;
  position: (offset: number) => string;
  refuse: Mistakes['refuse'];
}

interface Walk extends Reading {
  anchored: ReturnType<typeof findAnchors>;
  /** What lies below `!unsafe` stays so where an alias repeats it. */
  unsafe: Set<Node>;
  /** One for each offset, since an alias leads to the same text again. */
  warnings: Map<number, Problem>;
  values: number;
}

/** Turns YAML whose scalars are all still text into the data that Ansible sees. */
export function convertAnsible(document: Document | undefined, reading: Reading): Converted & { warnings: Problem[] } {
  const walk: Walk = { ...reading, anchored: findAnchors(document), unsafe: new Set(), warnings: new Map(), values: 0 };
  return { ...convert(document?.contents, walk, 0, false), warnings: [...walk.warnings.values()] };
}

function convert(source: unknown, walk: Walk, depth: number, isBelowUnsafe: boolean): Converted {
  const node = follow(source, walk, depth);
  const offset = offsetOf(node);
  if (!node) return { value: null, origin: { offset } };
  const isUnsafe = isBelowUnsafe || node.tag === '!unsafe' || walk.unsafe.has(node);
  if (isUnsafe && node === source) walk.unsafe.add(node);
  if (isScalar(node)) {
    const value = scalarValue(node, walk);
    if (walk.asText) return { value: value === null ? null : textOf(node, walk), origin: { offset } };
    return { value: isUnsafe && typeof value === 'string' ? new UnsafeText(value) : value, origin: { offset } };
  }
  if (!COLLECTION_TAGS.test(tagOf(node))) refuseTag(node, walk);
  const entries: [string | number, Converted][] = isMap(node)
    ? entriesOf(node, walk, depth, isUnsafe)
    : (isSeq(node) ? node.items : []).map((item, index) => [index, convert(item, walk, depth + 1, isUnsafe)]);
  const children = new Map<string | number, Origin>(entries.map(([key, { origin }]) => [key, origin]));
  const pairs = entries.map(([key, { value }]): [string, unknown] => [String(key), value]);
  return { value: collectionValue(node, pairs, walk), origin: { offset, children } };
}

function collectionValue(node: Node, pairs: [string, unknown][], walk: Walk): unknown {
  if (isSeq(node)) return pairs.map(([, value]) => value);
  if (tagOf(node) === '!!set') return pairs.map(([key]) => key);
  // This is how Ansible spells its two tags in JSON.
  const [key, text] = (walk.isJson && pairs.length === 1 && pairs[0]) || [];
  if (walk.asText && /^__ansible_(unsafe|vault)$/.test(key ?? '')) return text;
  if (key === '__ansible_unsafe' && typeof text === 'string') return new UnsafeText(text);
  if (key === '__ansible_vault' && typeof text === 'string') return new VaultText(text, walk.position(offsetOf(node)));
  return objectInOrder(pairs);
}

// Later entries win. Merged keys come first, and of several merged mappings the first one wins.
function entriesOf(map: YAMLMap, walk: Walk, depth: number, isUnsafe: boolean): [string, Converted][] {
  const merged: [string, Converted][][] = [];
  const own = new Map<string, Converted>();
  for (const pair of map.items) {
    const key = follow(pair.key, walk, depth);
    const keyOffset = offsetOf(key ?? map);
    if (!isScalar(key))
      walk.refuse(keyOffset, 'a key must be plain text', 'Put quotes around a value that starts with "{{".');
    if (key.type === 'PLAIN' && key.source === '<<') {
      const given = follow(pair.value, walk, depth);
      for (const source of isSeq(given) ? given.items.toReversed() : [given]) {
        const other = follow(source, walk, depth + 1);
        if (!isMap(other))
          walk.refuse(keyOffset, '"<<" merges mappings only', 'Write "<<: *name", where &name marks a mapping.');
        merged.push(entriesOf(other, walk, depth + 1, isUnsafe || other.tag === '!unsafe'));
      }
      continue;
    }
    const name = keyText(key, walk);
    if (own.has(name) && !walk.isJson)
      walk.warnings.set(keyOffset, {
        place: walk.position(keyOffset),
        message: 'this key is given twice, and the last value counts',
        remedy: 'Keep one of the two.',
      });
    const { value, origin } = convert(pair.value, walk, depth + 1, isUnsafe);
    own.set(name, { value, origin: { ...origin, offset: value === null ? keyOffset : origin.offset, keyOffset } });
  }
  return [...new Map([...merged.flat(), ...own])];
}

// A key that is no text is spelt as a template would print it.
function keyText(key: Scalar, walk: Walk): string {
  const value = scalarValue(key, walk);
  if (value instanceof VaultText) return refuseTag(key, walk);
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  return value === null ? 'None' : value.toString();
}

function scalarValue(scalar: Scalar, walk: Walk): ReturnType<typeof plainValue> | VaultText {
  const text = textOf(scalar, walk);
  const tag = tagOf(scalar);
  if (tag === '') return scalar.type === 'PLAIN' ? (walk.isJson ? jsonValue : plainValue)(text) : text;
  // Ansible looks for a type again behind this tag, whatever the quotes.
  if (tag === '!unsafe' || tag === '!') return plainValue(text);
  if (tag === '!vault' || tag === '!vault-encrypted') return new VaultText(text, walk.position(offsetOf(scalar)));
  const read = SCALAR_TAGS.get(tag) ?? refuseTag(scalar, walk);
  const value = read(text);
  return value === undefined
    ? walk.refuse(offsetOf(scalar), `this value does not fit its tag ${tag}`, 'Correct it, or remove the tag.')
    : value;
}

// Where a block ends the file without a line break, PyYAML adds none.
function textOf({ source: text = '', type, range }: Scalar, { source }: Walk): string {
  const endsFile = type?.startsWith('BLOCK') && range?.[1] === source.length;
  return endsFile && source.slice(source.lastIndexOf('\n') + 1).trim() ? text.replace(/\n$/, '') : text;
}

const SCALAR_TAGS = new Map<string, (text: string) => ReturnType<typeof plainValue> | undefined>([
  ['!!str', String],
  ['!!python/unicode', String],
  ['!!timestamp', String],
  ['!!null', () => null],
  ['!!int', integerOf],
  ['!!float', floatOf],
  ['!!bool', (text) => [true, false].find((value) => value === plainValue(text.toLowerCase()))],
  ['!!binary', (text) => Buffer.from(text, 'base64').toString()],
]);

const COLLECTION_TAGS = /^(|!|!unsafe|!!(map|seq|set|python\/dict))$/;

function tagOf(node: Node): string {
  return node.tag?.replace('tag:yaml.org,2002:', '!!') ?? '';
}

// The tag is not quoted: it may be the first word of a password.
function refuseTag(node: Node, walk: Walk): never {
  return walk.refuse(
    offsetOf(node),
    'this YAML tag is not supported here',
    'Put quotes around a value that starts with "!". Ansible\'s own tags are !unsafe and, for text, !vault.',
  );
}

function follow(source: unknown, walk: Walk, depth: number): Node | undefined {
  const node = (source ?? undefined) as Node | undefined;
  if (!node) return undefined;
  if (++walk.values > LIMITS.values || depth > LIMITS.depth)
    walk.refuse(
      offsetOf(node),
      `the file expands to more than ${LIMITS.values} values or ${LIMITS.depth} levels`,
      'Look for aliases that refer to themselves or multiply each other.',
    );
  if (!isAlias(node)) return node;
  return (
    walk.anchored.get(node) ??
    walk.refuse(offsetOf(node), 'this alias has no anchor before it', 'Put quotes around a value that starts with "*".')
  );
}

function offsetOf(node: Node | undefined): number {
  return node?.range?.[0] ?? 0;
}
