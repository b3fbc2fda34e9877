import { chmodSync, copyFileSync, existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readDocument } from '../../document/document.ts';
import { object, optional, type Schema } from '../../document/fields.ts';
import { factsOfRun, type RenderedNode, renderRun } from '../../playbook/runner/render.ts';
import { grouped } from '../../engine/report.ts';
import type { RunRequest } from '../../playbook/runner/request.ts';
import { causeOf, InputError } from '../../errors.ts';
import { groupBy } from '../../collections.ts';
import { EXIT } from '../exit-status.ts';
import type { ChangeOptions } from '../options.ts';
import { print, printError, printJson } from '../output.ts';
import { playbookRequest } from '../request.ts';
import { remarkLines } from '../views/problems.ts';
import { count, listNames } from '../views/words.ts';

export async function run(
  file: string | undefined,
  options: ChangeOptions & { out: string; facts?: string },
): Promise<number> {
  if (options.out === '') throw new InputError({ place: '--out', message: 'expected a folder, found nothing' });
  const request = await playbookRequest(file, options);
  const rendered = renderRun(request, options.facts === undefined ? undefined : readFacts(options.facts, request));
  const earlier = new Map(rendered.map(({ node }) => [node.name, filesIn(join(options.out, node.name))]));
  const nodes = rendered.map((entry) => ({
    name: entry.node.name,
    files: writeFiles(entry, options.out),
    assumed: entry.assumed,
  }));
  const remarks = grouped([
    ...rendered.flatMap(({ node, warnings }) => warnings.map((message) => ({ node, message }))),
    ...nodes.flatMap((node) => {
      const strays = (earlier.get(node.name) ?? []).filter((path) => !node.files.includes(path));
      return strays.length > 0
        ? { node, message: `--out also holds files that this render did not write: ${listNames(strays, 3)}` }
        : [];
    }),
  ]);
  printError(remarkLines('warning', remarks));
  if (options.json) {
    printJson({ ok: true, nodes, warnings: [...request.inventory.warnings, ...remarks] });
    return EXIT.done;
  }
  const assumptions = grouped(
    nodes.flatMap((node) =>
      Object.entries(node.assumed).map(([fact, value]) => ({ node, message: `${fact}: ${JSON.stringify(value)}` })),
    ),
  );
  print([
    ...(assumptions.length > 0 ? ['Assumed facts (--facts FILE gives real ones):'] : []),
    ...assumptions.map(({ message, nodes: names }) => `  ${message} on ${listNames(names)}`),
    `Wrote ${count(nodes.flatMap(({ files }) => files).length, 'file')} for ${count(nodes.length, 'node')} to ${options.out}.`,
  ]);
  return EXIT.done;
}

function readFacts(file: string, request: RunRequest): Map<string, Record<string, unknown>> {
  const byNode = [...factsOfRun({ ...request, hosts: request.inventory.allNodes })].map(
    ([{ name }, facts]): [string, Schema] => [
      name,
      optional(object(Object.fromEntries(facts.map((fact) => [fact.name, optional(fact.schema)])))),
    ],
  );
  const source = readDocument(file, object(Object.fromEntries(byNode)));
  source.finish();
  return new Map(Object.entries(source.data as Record<string, Record<string, unknown>>));
}

function filesIn(folder: string): string[] {
  if (!existsSync(folder) || !statSync(folder).isDirectory()) return [];
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => statSync(join(folder, name), { throwIfNoEntry: false })?.isFile())
    .map((name) => `/${name}`)
    .toSorted();
}

function writeFiles({ node, files }: RenderedNode, folder: string): string[] {
  // Several blocks may share a file.
  return [...groupBy(files, ({ path }) => path)].map(([path, parts]) => {
    const target = join(folder, node.name, path);
    try {
      mkdirSync(dirname(target), { recursive: true });
      writeFileSync(target, Buffer.concat(parts.map(({ content }) => content)), { mode: 0o600 });
      if (parts[0].bulk) copyFileSync(parts[0].bulk.path, target);
      // Writable, or the next render into this folder would fail.
      chmodSync(target, parts[0].mode | 0o200);
    } catch (error) {
      throw new InputError({
        place: '--out',
        message: `cannot write ${target}: ${causeOf(error)}`,
        remedy: 'Name a folder that you can write.',
      });
    }
    return path;
  });
}
