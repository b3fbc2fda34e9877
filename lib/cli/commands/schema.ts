import { TASKS } from '../../../tasks/index.ts';
import { toJsonSchema } from '../../document/json-schema.ts';
import type { Shape } from '../../document/shape.ts';
import { inventorySchema } from '../../inventory/schema.ts';
import { printFile } from '../output.ts';

export function run(): void {
  printFile(`${JSON.stringify(toJsonSchema(inventorySchema(TASKS) as Shape, 'provision inventory'), undefined, 2)}\n`);
}
