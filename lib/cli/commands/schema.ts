import { TASKS } from '../../../tasks/index.ts';
import { toJsonSchema } from '../../document/json-schema.ts';
import type { Shape } from '../../document/shape.ts';
import { inventorySchema } from '../../inventory/schema.ts';
import { printFile } from '../output.ts';

export function run({ partial }: { partial?: boolean }): void {
  const shape = inventorySchema(TASKS) as Shape;
  const schema = toJsonSchema(partial ? withoutRequired(shape) : shape, 'provision inventory');
  printFile(`${JSON.stringify(schema, undefined, 2)}\n`);
}

/** Only as deep as files are merged: the entries of most lists come whole from one file. */
function withoutRequired(shape: Shape): Shape {
  if (shape.secret) return shape;
  const { anyOf, properties, additionalProperties: others, items, mergesByName } = shape;
  const children = Object.entries(properties ?? {}).map(([key, child]) => [key, withoutRequired(child)]);
  return {
    ...shape,
    required: undefined,
    anyOf: anyOf?.map(withoutRequired),
    properties: properties && Object.fromEntries(children),
    additionalProperties: typeof others === 'object' ? withoutRequired(others) : others,
    items: items && mergesByName ? { ...withoutRequired(items), required: ['name'] } : items,
  };
}
