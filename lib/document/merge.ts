// Lays documents over each other, and keeps track of which one wrote each value.
import { suggest } from '../suggest.ts';
import type { Origin } from './convert.ts';
import { entriesInOrder, objectInOrder } from './key-order.ts';
import type { Located, Parsed } from './parse.ts';
import { branchOf, isRecord, type Path, type Shape, shapeOfKey } from './shape.ts';

/** The documents as one. Offsets run on from each to the next, so that errors sort by file. */
export interface Merged<Layer> extends Pick<Parsed, 'value' | 'recoverableErrors' | 'locate'> {
  /** The document that wrote the value. Of several that wrote parts of it, the uppermost. */
  layerOf(path: Path): Layer;
  /** Of those, the lowest. */
  firstLayerOf(path: Path): Layer;
}

/** A value, and where it stands in its own document. */
interface Part {
  value: unknown;
  origin: Origin;
  level: number;
  firstLevel: number;
  path: Path;
  /** Only for what was put together. All else comes whole from one document. */
  children?: Map<string | number, Part>;
}

interface Walk {
  refuse(part: Part, message: string, remedy: string): void;
  /** Without tags, what has nothing beneath it is taken unseen. */
  hasTags: boolean;
}

// Above any offset in a file within the limits.
const OFFSETS_PER_LAYER = 2 ** 32;

/** Later layers win. Mappings merge by key, lists with `mergesByName` by name, and all else is replaced. */
export function mergeDocuments<Layer extends { parsed: Parsed }>(
  layers: [Layer, ...Layer[]],
  shape: Shape,
): Merged<Layer> {
  const layerAt = (level: number): Layer => layers[level] ?? layers[0];
  const locateIn = (level: number, path: Path, atKey?: boolean): ReturnType<Parsed['locate']> => {
    const { offset, place } = layerAt(level).parsed.locate(path, atKey);
    return { offset: level * OFFSETS_PER_LAYER + offset, place };
  };
  const recoverableErrors: Located[] = [];
  const refuse: Walk['refuse'] = ({ level, path }, message, remedy) =>
    void recoverableErrors.push({ ...locateIn(level, path, true), message, remedy });

  let root: Part | undefined;
  for (const [level, { parsed }] of layers.entries()) {
    for (const error of parsed.recoverableErrors)
      recoverableErrors.push({ ...error, offset: level * OFFSETS_PER_LAYER + error.offset });
    const top = { value: parsed.value, origin: parsed.origin, level, firstLevel: level, path: [] };
    root = merge(root, top, shape, { refuse, hasTags: parsed.hasMergeTags });
  }

  const find = (path: Path): Pick<Part, 'level' | 'firstLevel' | 'path'> => {
    let part = root as Part;
    for (const [depth, step] of path.entries()) {
      const child = part.children?.get(step);
      if (!child) return { ...part, path: [...part.path, ...path.slice(depth)] };
      part = child;
    }
    return part;
  };
  return {
    value: root?.value,
    recoverableErrors,
    locate(path, atKey) {
      const found = find(path);
      return locateIn(found.level, found.path, atKey);
    },
    layerOf: (path) => layerAt(find(path).level),
    firstLayerOf: (path) => layerAt(find(path).firstLevel),
  };
}

function merge(beneath: Part | undefined, above: Part, shape: Shape, walk: Walk): Part {
  const below = above.origin.tag === '!override' || isRemoval(above, shape) ? undefined : beneath;
  if (!below && !walk.hasTags) return above;
  // The keys of a secret are alternatives.
  if (isRecord(above.value))
    return mergeMappings(isRecord(below?.value) && !shape.secret ? below : undefined, above, shape, walk);
  if (!Array.isArray(above.value)) return above;

  const earlier = below && Array.isArray(below.value) ? [...childrenOf(below).values()] : undefined;
  const { items = shape.free ? shape : {}, mergesByName } = branchOf(shape, 'array') ?? {};
  const own = [...childrenOf(above).values()];
  if (mergesByName) return listOf(mergeByName(earlier ?? [], own, items, walk), above);
  if (above.origin.tag === '!append' && below && !earlier && below.value !== null)
    walk.refuse(above, 'what this is added to is no list', 'Take out "!append", or make both lists.');
  for (const item of own.filter(isReset))
    walk.refuse(item, '"!reset" cannot take an entry out of this list', 'Write the list again without the entry.');
  const kept = above.origin.tag === '!append' ? (earlier ?? []) : [];
  return listOf([...kept, ...own.map((item) => merge(undefined, item, items, walk))], above);
}

function mergeMappings(below: Part | undefined, above: Part, shape: Shape, walk: Walk): Part {
  const children = new Map(below && childrenOf(below));
  const branch = shape.free ? shape : (branchOf(shape, 'object') ?? {});
  for (const [key, child] of childrenOf(above)) {
    if (!isReset(child)) children.set(key, merge(children.get(key), child, shapeOfKey(branch, `${key}`) ?? {}, walk));
    else if (!children.delete(key)) refuseReset(child, `${key}`, [...children.keys()].map(String), walk);
  }
  const value = objectInOrder([...children].map(([key, child]) => [`${key}`, child.value]));
  return { ...above, value, children, firstLevel: (below ?? above).firstLevel };
}

function mergeByName(earlier: Part[], own: Part[], shape: Shape, walk: Walk): Part[] {
  const entries: (Part | undefined)[] = [...earlier];
  // Each is met once, so a name that one file gives twice stays there twice, for the reader to refuse.
  const places = new Map(earlier.map((part, index) => [nameOf(part), index]));
  places.delete(undefined);
  for (const part of own) {
    const name = nameOf(part);
    const index = places.get(name);
    places.delete(name);
    if (index !== undefined) entries[index] = isReset(part) ? undefined : merge(entries[index], part, shape, walk);
    else if (!isReset(part)) entries.push(merge(undefined, part, shape, walk));
    else refuseReset(part, name ?? '', [...places.keys()].map(String), walk);
  }
  return entries.filter((entry) => entry !== undefined);
}

function refuseReset(part: Part, name: string, others: string[], walk: Walk): void {
  const hint = suggest(name, others);
  walk.refuse(
    part,
    '"!reset" has nothing to take away: no file beneath this one sets that',
    hint?.startsWith('Did') ? hint : 'Delete it. If you mean the text, put quotes around it.',
  );
}

/** A section whose entries the user names is removed from the nodes by `{}`, which a merge would swallow. */
function isRemoval({ value, path }: Part, shape: Shape): boolean {
  const isNamed = typeof branchOf(shape, 'object')?.additionalProperties === 'object';
  return path.length === 1 && isNamed && !shape.blankIsAbsent && isRecord(value) && Object.keys(value).length === 0;
}

function isReset({ origin }: Part): boolean {
  return origin.tag === '!reset';
}

function nameOf(part: Part): string | undefined {
  const name = isRecord(part.value) ? part.value.name : isReset(part) && part.value;
  return typeof name === 'string' ? name : undefined;
}

function listOf(items: Part[], above: Part): Part {
  return { ...above, value: items.map(({ value }) => value), children: new Map(items.entries()) };
}

function childrenOf(part: Part): Map<string | number, Part> {
  if (part.children) return part.children;
  const { value, origin, path } = part;
  const entries = Array.isArray(value) ? [...value.entries()] : entriesInOrder(value as object);
  return new Map(
    entries.map(([key, child]) => [
      key,
      { ...part, value: child, origin: origin.children?.get(key) ?? origin, path: [...path, key] },
    ]),
  );
}
