import { chmodSync, copyFileSync, existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { groupBy } from '../collections.ts';
import { readDocument } from '../document/document.ts';
import { partial } from '../document/partial.ts';
import { grouped, type Remark } from '../engine/report.ts';
import { factsOfRun, type RenderedNode, renderRun } from '../playbook/runner/render.ts';
import type { RunRequest } from '../playbook/runner/request.ts';
import { writing } from './writing.ts';

type Part = RenderedNode['files'][number];

interface WrittenNode extends Omit<RenderedNode, 'files'> {
  files: string[];
  /** What the node's folder holds besides. */
  strays: string[];
}

/** Writes each host's files to FOLDER/NODE/PATH. */
export function renderTo(folder: string, request: RunRequest, factsFile: string | undefined): WrittenNode[] {
  return renderRun(request, factsFile === undefined ? undefined : readFacts(factsFile, request)).map((rendered) => {
    const own = join(folder, rendered.node.name);
    const earlier = filesIn(own);
    // Several blocks may share a file.
    const byPath = groupBy(rendered.files, ({ path }) => path);
    for (const [path, parts] of byPath) writeParts(join(own, path), parts);
    return { ...rendered, files: [...byPath.keys()], strays: earlier.filter((path) => !byPath.has(path)) };
  });
}

export function warningsOf(rendered: Pick<RenderedNode, 'node' | 'warnings'>[]): Remark[] {
  return grouped(rendered.flatMap(({ node, warnings }) => warnings.map((message) => ({ node, message }))));
}

function readFacts(file: string, request: RunRequest): Map<string, Record<string, unknown>> {
  const byNode = [...factsOfRun({ ...request, hosts: request.inventory.allNodes })].map(([{ name }, facts]) => [
    name,
    partial(Object.fromEntries(facts.map((fact) => [fact.name, fact.schema]))),
  ]);
  const source = readDocument(file, partial(Object.fromEntries(byNode)));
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

function writeParts(target: string, parts: [Part, ...Part[]]): void {
  const write = (): void => {
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, Buffer.concat(parts.map(({ content }) => content)), { mode: 0o600 });
    if (parts[0].bulk) copyFileSync(parts[0].bulk.path, target);
    // Writable, or the next render into this folder would fail.
    chmodSync(target, parts[0].mode | 0o200);
  };
  writing('--out', target, write, 'Name a folder that you can write.');
}
