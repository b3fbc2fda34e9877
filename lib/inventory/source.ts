// The files of an inventory as one document, whose paths still start where they were written.
import { isAbsolute } from 'node:path';
import { checkDocument, type SourceDocument } from '../document/document.ts';
import type { SecretSource } from '../document/fields.ts';
import { LIMITS } from '../document/limits.ts';
import { type Merged, mergeDocuments } from '../document/merge.ts';
import type { Parsed } from '../document/parse.ts';
import { isRecord, type Path, type Shape } from '../document/shape.ts';
import { resolveUserPath } from '../paths.ts';
import { type InventoryFile, type InventoryFiles, tooLarge } from './files.ts';
import type { CoreData, inventorySchema } from './schema.ts';
import { type Secret, secretAt } from './secrets.ts';

export interface InventorySource extends SourceDocument<CoreData> {
  /** Without `at`, the key that holds the path is found by its text. */
  resolvePath(path: string, at?: Path): string;
  secret(path: Path, source: SecretSource): Secret;
  /** All that `secret` has made. */
  secrets: Secret[];
  /** The first file of the command line that sets anything of this value, by itself or by what it includes. */
  namedFileOf(path: Path): string;
}

type Layer = InventoryFile & { parsed: Parsed };

export function mergeInventory(files: InventoryFiles, schema: ReturnType<typeof inventorySchema>): InventorySource {
  let values = 0;
  const layers = files.map((own): Layer => {
    const parsed = own.read(schema as Shape);
    // Only now are the aliases expanded.
    values += parsed.values;
    if (values > LIMITS.values) throw tooLarge(own.file, `${LIMITS.values} values`);
    if (isRecord(parsed.value)) delete parsed.value.include;
    return { ...own, parsed };
  }) as [Layer];
  const merged = mergeDocuments(layers, schema as Shape);
  const top = files.at(-1) ?? files[0];
  const source = checkDocument(merged, top.file, schema);

  const folderOf = (path: Path): string => merged.layerOf(path).folder;
  let writers: Map<string, Map<string, Path>> | undefined;
  const folderOfText = (text: string): string => {
    if (isAbsolute(text) || /^~(\/|$)/.test(text) || files.every(({ folder }) => folder === top.folder))
      return top.folder;
    const [first, second] = (writers ??= writersOf(merged)).get(text)?.values() ?? [];
    if (first && second)
      source.error(
        second,
        `it is unclear in which folder this path starts, since ${source.placeOf(first)} has the same text`,
        `Write one of the two as ./${text}`,
      );
    return first ? folderOf(first) : top.folder;
  };
  const secrets: Secret[] = [];
  return {
    ...source,
    resolvePath: (path, at) => resolveUserPath(path, at ? folderOf(at) : folderOfText(path)),
    secret(path, given) {
      const secret = secretAt(source, path, given, folderOf(path));
      secrets.push(secret);
      return secret;
    },
    secrets,
    namedFileOf: (path) => merged.firstLayerOf(path).named,
  };
}

/** For each text, one key that holds it from each folder. */
function writersOf(merged: Merged<Layer>): Map<string, Map<string, Path>> {
  const writers = new Map<string, Map<string, Path>>();
  const visit = (value: unknown, path: Path): void => {
    if (typeof value === 'string')
      writers.set(value, (writers.get(value) ?? new Map()).set(merged.layerOf(path).folder, path));
    else if (Array.isArray(value)) value.forEach((item, index) => visit(item, [...path, index]));
    else if (isRecord(value)) for (const [key, child] of Object.entries(value)) visit(child, [...path, key]);
  };
  visit(merged.value, []);
  return writers;
}
