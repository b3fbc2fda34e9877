import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { remember } from '../collections.ts';
import { type Findings, parseSource } from '../document/document.ts';
import type { SecretSource } from '../document/fields.ts';
import type { Path } from '../document/shape.ts';
import { readSource } from '../document/text-file.ts';
import { InputError } from '../errors.ts';
import { resolveUserPath } from '../paths.ts';
import { recognise } from './formats.ts';
import { readGroups } from './groups.ts';
import type { Inventory, Node, Topology } from './inventory.ts';
import { inventorySchema, type SchemaExtension } from './schema.ts';
import { type Secret, secretAt } from './secrets.ts';
import { readTopology } from './topology.ts';

/** What a task sees while the inventory is read. Invalid parts are already left out, and lists may have holes. */
export interface ReadContext<Sections = unknown, NodeKeys = unknown> extends Findings, Topology {
  sections: Partial<Sections>;
  keysOf(node: Node): Partial<NodeKeys>;
  /** Another task's settings; undefined when the inventory does not manage it. */
  settingsOf<T>(task: { name: string; read(context: never): T | undefined }): T | undefined;
  resolvePath(path: string): string;
  secret(path: Path, source: SecretSource): Secret;
}

/** The side of a task that reads the inventory. */
export interface SectionReader extends SchemaExtension {
  name: string;
  /** Returns the task's settings, or undefined when the inventory does not manage its subject. */
  read(context: ReadContext): unknown;
}

/** Throws one InputError with everything that is wrong. Resolves no secret and connects nowhere. */
export function loadInventory(file: string, readers: SectionReader[] | ((text: string) => SectionReader[])): Inventory {
  const text = readSource(
    file,
    'Name the inventory with -i FILE or $PROVISION_INVENTORY. `provision init` starts one.',
  );
  try {
    return parseInventory(text, file, Array.isArray(readers) ? readers : readers(text));
  } catch (error) {
    const { format } = error instanceof InputError ? recognise(text, file) : {};
    if (!format) throw error;
    throw new InputError({
      place: file,
      message: `this is ${format.name}, not an inventory of provision`,
      remedy: format.isFragment
        ? appendingHint(file)
        : `Convert it: provision import ${file} > ${existsSync('inventory.yaml') ? 'imported' : 'inventory'}.yaml`,
    });
  }
}

function appendingHint(file: string): string {
  const target = resolve(file) === resolve('inventory.yaml') ? 'INVENTORY' : 'inventory.yaml';
  const start = existsSync(target) ? '' : ' (`provision init` starts one)';
  return `Add it to an inventory that has your nodes${start}: provision import ${file} >> ${target}`;
}

export function parseInventory(text: string, file: string, readers: SectionReader[]): Inventory {
  const source = parseSource(text, file, inventorySchema(readers));
  const folder = dirname(resolve(file));
  const topology = readTopology(source, folder);
  const groups = readGroups(source, topology.allNodes);
  const settings = new Map<string, unknown>();
  const context: ReadContext = {
    ...topology,
    error: (...args) => source.error(...args),
    warn: (...args) => source.warn(...args),
    placeOf: (path) => source.placeOf(path),
    sections: source.data,
    keysOf: ({ index }) => source.data.nodes?.[index] ?? {},
    settingsOf<T>({ name }: { name: string }): T {
      const reader = readers.find((candidate) => candidate.name === name);
      return (reader && remember(settings, name, () => reader.read(context))) as T;
    },
    resolvePath: (path) => resolveUserPath(path, folder),
    secret: (path, secretSource) => secretAt(source, path, secretSource, folder),
  };
  for (const reader of readers) context.settingsOf(reader);
  return { file, ...topology, groups, settings, warnings: source.finish() };
}
