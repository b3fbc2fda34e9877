import { renderRun } from '../../playbook/runner/render.ts';
import { warningsOf } from '../../project/render.ts';
import type { ChangeOptions } from '../options.ts';
import { printError, printSuccess } from '../output.ts';
import { playbookRequest } from '../request.ts';
import { remarkLines } from '../views/problems.ts';
import { count } from '../views/words.ts';

export async function run(file: string | undefined, options: ChangeOptions): Promise<void> {
  const request = await playbookRequest(file, options);
  const { inventory } = request;
  // Rendering finds what only shows on a node, such as two claims on one file.
  const remarks = warningsOf(renderRun(request));
  printError(remarkLines('warning', remarks));
  const nodes = inventory.allNodes.map(({ name }) => name);
  printSuccess(options, { nodes, warnings: [...inventory.warnings, ...remarks] }, [
    `${inventory.file} is valid: ${count(nodes.length, 'node')}, ${count(inventory.vips?.length ?? 0, 'VIP')}.`,
  ]);
}
