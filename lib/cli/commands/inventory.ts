import { mergedInventory } from '../../project/merged.ts';
import type { InventoryOptions } from '../options.ts';
import { print, printJson } from '../output.ts';
import { openInventory } from '../request.ts';
import { mergedLines, originsOf } from '../views/merged.ts';

export function run(file: string | undefined, options: InventoryOptions): void {
  const inventory = openInventory(file, options);
  const { files } = inventory;
  const merged = mergedInventory(inventory);
  if (options.json) printJson({ ok: true, files, inventory: merged.data, origins: originsOf(merged) });
  else print(mergedLines(merged, files));
}
