import { branchOf, type Path, type Shape, shapeOfKey } from './shape.ts';

/**
 * The data without its invalid parts, so that checks of meaning can run in the same pass as the schema's.
 * A mapping that loses a required key goes too. Lists keep holes, so indices still point at the source.
 */
export function withoutInvalidParts(data: unknown, root: Shape, invalid: Path[]): unknown {
  const dropped = new Set(invalid.map((path) => JSON.stringify(path)));
  const keep = (value: unknown, shape: Shape, path: Path): unknown => {
    if (dropped.has(JSON.stringify(path))) return undefined;
    if (typeof value !== 'object' || value === null) return value;
    const branch = branchOf(shape, Array.isArray(value) ? 'array' : 'object') ?? {};
    const kept = (Array.isArray(value) ? [] : {}) as Record<string, unknown>;
    for (const [key, child] of Object.entries(value)) {
      const result = Array.isArray(value)
        ? keep(child, branch.items ?? {}, [...path, Number(key)])
        : keep(child, shapeOfKey(branch, key) ?? {}, [...path, key]);
      if (result !== undefined && key !== '__proto__') kept[key] = result;
    }
    return path.length > 0 && branch.required?.some((key) => kept[key] === undefined) ? undefined : kept;
  };
  return keep(data, root, []) ?? {};
}
