import { grouped } from '../../engine/report.ts';
import { InputError } from '../../errors.ts';
import { renderTo, warningsOf } from '../../project/render.ts';
import type { ChangeOptions } from '../options.ts';
import { printError, printSuccess } from '../output.ts';
import { playbookRequest } from '../request.ts';
import { remarkLines } from '../views/problems.ts';
import { count, listNames } from '../views/words.ts';

export async function run(
  file: string | undefined,
  options: ChangeOptions & { out: string; facts?: string },
): Promise<void> {
  if (options.out === '') throw new InputError({ place: '--out', message: 'expected a folder, found nothing' });
  const request = await playbookRequest(file, options);
  const rendered = renderTo(options.out, request, options.facts);
  const nodes = rendered.map(({ node, files, assumed }) => ({ name: node.name, files, assumed }));
  const leftOver = rendered.map(({ node, strays }) => ({
    node,
    warnings:
      strays.length > 0 ? [`--out also holds files that this render did not write: ${listNames(strays, 3)}`] : [],
  }));
  const remarks = warningsOf([...rendered, ...leftOver]);
  printError(remarkLines('warning', remarks));
  const assumptions = grouped(
    nodes.flatMap((node) =>
      Object.entries(node.assumed).map(([fact, value]) => ({ node, message: `${fact}: ${JSON.stringify(value)}` })),
    ),
  );
  printSuccess(options, { nodes, warnings: [...request.inventory.warnings, ...remarks] }, [
    ...(assumptions.length > 0 ? ['Assumed facts (--facts FILE gives real ones):'] : []),
    ...assumptions.map(({ message, nodes: names }) => `  ${message} on ${listNames(names)}`),
    `Wrote ${count(nodes.flatMap(({ files }) => files).length, 'file')} for ${count(nodes.length, 'node')} to ${options.out}.`,
  ]);
}
