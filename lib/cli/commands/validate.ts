import { uniqueBy } from '../../collections.ts';
import { describeProblem, InputError, type Problem } from '../../errors.ts';
import { checkRun, type RenderedNode } from '../../playbook/runner/render.ts';
import type { RunRequest } from '../../playbook/runner/request.ts';
import { warningsOf } from '../../project/render.ts';
import type { ChangeOptions } from '../options.ts';
import { printError, printSuccess } from '../output.ts';
import { playbookRequest } from '../request.ts';
import { printProblems, remarkLines } from '../views/problems.ts';
import { count } from '../views/words.ts';

export async function run(file: string | undefined, options: ChangeOptions): Promise<void> {
  const request = await playbookRequest(file, options);
  const { inventory } = request;
  const unsupported = uniqueBy(request.playbook.unsupported?.() ?? [], keyOf);
  const rendered = attemptRender(request, unsupported);
  const remarks = warningsOf(rendered).filter(
    ({ message }) => !unsupported.some((one) => message.startsWith(keyOf(one))),
  );
  printError(remarkLines('warning', remarks));
  const nodes = inventory.allNodes.map(({ name }) => name);
  const beneath = inventory.files.slice(0, -1);
  const subject = beneath.length > 0 ? `${inventory.file}, merged over ${beneath.join(', ')},` : inventory.file;
  printSuccess(
    options,
    { nodes, warnings: [...inventory.warnings, ...(request.playbook.warnings ?? []), ...unsupported, ...remarks] },
    [`${subject} is valid: ${count(nodes.length, 'node')}, ${count(inventory.vips?.length ?? 0, 'VIP')}.`],
  );
}

/** Rendering finds what only shows on a node, such as two claims on one file. What no node is sure to reach only warns. */
function attemptRender(request: RunRequest, unsupported: Problem[]): Pick<RenderedNode, 'node' | 'warnings'>[] {
  let errors: Problem[] = [];
  try {
    return checkRun(request);
  } catch (error) {
    if (error instanceof InputError) errors = error.problems;
    throw error;
  } finally {
    const others = unsupported.filter((one) => !errors.map(keyOf).includes(keyOf(one)));
    printProblems(
      'warning',
      ...others.map((one) => ({ ...one, message: `${one.message}, which matters if a node gets there` })),
    );
  }
}

function keyOf({ place, message }: Problem): string {
  return describeProblem({ place, message });
}
