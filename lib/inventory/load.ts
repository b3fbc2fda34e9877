import { remember, unique } from '../collections.ts';
import type { Findings } from '../document/document.ts';
import type { SecretSource } from '../document/fields.ts';
import type { Path } from '../document/shape.ts';
import { type InventoryFiles, openInventoryText, readInventoryFiles, taskModulesOf } from './files.ts';
import { explainForeign } from './foreign.ts';
import { readGroups } from './groups.ts';
import type { Inventory, Node, Topology } from './inventory.ts';
import { inventorySchema, type SchemaExtension } from './schema.ts';
import type { Secret } from './secrets.ts';
import { type InventorySource, mergeInventory } from './source.ts';
import { readTopology } from './topology.ts';

/** What a task sees while the inventory is read. Invalid parts are already left out, and lists may have holes. */
export interface ReadContext<Sections = unknown, NodeKeys = unknown> extends Findings, Topology {
  sections: Partial<Sections>;
  keysOf(node: Node): Partial<NodeKeys>;
  /** Another task's settings; undefined when the inventory does not manage it. */
  settingsOf<T>(task: { name: string; read(context: never): T | undefined }): T | undefined;
  /** A relative path starts at the folder of the file that holds the key `at`. Without `at`, that key is found by its text. */
  resolvePath(path: string, at?: Path): string;
  secret(path: Path, source: SecretSource): Secret;
}

/** The side of a task that reads the inventory. */
export interface SectionReader extends SchemaExtension {
  name: string;
  /** Returns the task's settings, or undefined when the inventory does not manage its subject. */
  read(context: ReadContext): unknown;
}

/**
 * Merges the files, the base first, and throws one InputError with everything that is wrong. Resolves no secret and
 * connects nowhere. `readers` may depend on the modules under `tasks`.
 */
export function loadInventory(
  names: string | string[],
  readers: SectionReader[] | ((modules: string[]) => SectionReader[]),
): Inventory {
  const files = readInventoryFiles([names].flat());
  return explainForeign(files, () =>
    readInventory(files, Array.isArray(readers) ? readers : readers(taskModulesOf(files))),
  );
}

/** For text that is in no file, and so includes none. */
export function parseInventory(text: string, file: string, readers: SectionReader[]): Inventory {
  return readInventory([openInventoryText(text, file)], readers);
}

const sources = new WeakMap<Inventory, InventorySource>();

/** What the files say, merged. */
export function sourceOf(inventory: Inventory): InventorySource {
  return sources.get(inventory) as InventorySource;
}

function readInventory(files: InventoryFiles, readers: SectionReader[]): Inventory {
  const source = mergeInventory(files, inventorySchema(readers));
  const topology = readTopology(source);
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
    resolvePath: (path, at) => source.resolvePath(path, at),
    secret: (path, given) => source.secret(path, given),
  };
  for (const reader of readers) context.settingsOf(reader);
  const inventory: Inventory = {
    file: (files.at(-1) ?? files[0]).file,
    namedFiles: unique(files.map(({ named }) => named)),
    files: files.map(({ file }) => file),
    fileOf: ({ index }) => source.namedFileOf(['nodes', index]),
    ...topology,
    groups,
    settings,
    warnings: source.finish(),
  };
  sources.set(inventory, source);
  return inventory;
}
