import { renderRun } from '../../playbook/runner/render.ts';
import { warningsOf } from '../../project/render.ts';
import { EXIT } from '../exit-status.ts';
import type { ChangeOptions } from '../options.ts';
import { print, printError, printJson } from '../output.ts';
import { playbookRequest } from '../request.ts';
import { remarkLines } from '../views/problems.ts';
import { count } from '../views/words.ts';

export async function run(file: string | undefined, options: ChangeOptions): Promise<number> {
  const request = await playbookRequest(file, options);
  const { inventory } = request;
  // Rendering finds what only shows on a node, such as two claims on one file.
  const remarks = warningsOf(renderRun(request));
  printError(remarkLines('warning', remarks));
  if (options.json)
    printJson({
      ok: true,
      nodes: inventory.allNodes.map(({ name }) => name),
      warnings: [...inventory.warnings, ...remarks],
    });
  else
    print([
      `${inventory.file} is valid: ${count(inventory.allNodes.length, 'node')}, ${count(inventory.vips?.length ?? 0, 'VIP')}.`,
    ]);
  return EXIT.done;
}
