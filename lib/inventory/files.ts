// Finds the files that make up an inventory: those that are named, and those that they include.
import { realpathSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { countValues, LIMITS } from '../document/limits.ts';
import { type Merged, mergeDocuments } from '../document/merge.ts';
import { openYaml, type Parsed } from '../document/parse.ts';
import { isRecord, type Path, type Shape } from '../document/shape.ts';
import { decodeText, readSource, readUserFile } from '../document/text-file.ts';
import { attempt, causeOf, InputError } from '../errors.ts';
import { resolveUserPath } from '../paths.ts';
import { explainForeign } from './foreign.ts';
import { RELATIVE_PATHS } from './unreadable.ts';

export interface InventoryFile {
  /** As messages spell it. */
  file: string;
  /** Where its relative paths start. */
  folder: string;
  /** The file of the command line that is, or includes, this one. */
  named: string;
  text: string;
  read(shape: Shape): Parsed;
}

/** The lowest first. */
export type InventoryFiles = [InventoryFile, ...InventoryFile[]];

const PATHS: Shape = { type: 'array', items: { type: 'string' }, blankIsAbsent: true };
// What must be known before the schema is.
const HEAD: Shape = {
  type: 'object',
  properties: { version: { type: 'integer' }, include: PATHS, tasks: PATHS },
  skipsOtherKeys: true,
};

/** A file that is reached twice counts where it is first reached, so a base never overrides what builds on it. */
export function readInventoryFiles(names: string[]): InventoryFiles {
  const found = new Map<string, InventoryFile>();
  const admit = budget();
  const visit = (own: InventoryFile, includers: InventoryFile[]): void => {
    const chain = [...includers, own];
    const head = headOf(own, names.length > 1 || includers.length > 0);
    for (const [index, typed] of head.include.entries()) {
      const place = head.placeOf(['include', index]);
      if (typeof typed !== 'string' || typed === '')
        throw new InputError({ place, message: 'expected the path of a file', remedy: 'Write: include: [base.yaml]' });
      const file =
        isAbsolute(typed) || /^~(\/|$)/.test(typed) ? resolveUserPath(typed, '') : join(dirname(own.file), typed);
      const identity = identityOf(file);
      const start = chain.findIndex((earlier) => identityOf(earlier.file) === identity);
      if (start >= 0) {
        const circle = [...chain.slice(start).map((each) => each.file), file].join(' includes ');
        const remedy = 'Move what they share into a file that includes neither.';
        throw new InputError({ place, message: `the files form a circle: ${circle}`, remedy });
      }
      if (!found.has(identity))
        visit(openInventoryText(admit(readIncluded(file, place), place), file, own.named), chain);
    }
    found.set(identityOf(own.file), own);
  };

  for (const file of names) {
    const [known, top] = [found.get(identityOf(file)), [...found.values()].at(-1)];
    if (known && known !== top)
      throw new InputError({
        place: `-i ${file}`,
        message: `it is merged beneath ${top?.file} already, so it cannot override it`,
        remedy: 'Name each file once, the base first.',
      });
    if (!known) visit(openInventoryText(admit(readSource(file, NOT_FOUND), file), file), []);
  }
  return [...found.values()] as InventoryFiles;
}

const NOT_FOUND = 'Name the inventory with -i FILE or $PROVISION_INVENTORY. `provision init` starts one.';

export function openInventoryText(text: string, file: string, named = file): InventoryFile {
  const own = { file, folder: dirname(resolve(file)), named, text };
  const read = explainForeign([own], () => openYaml(text, file));
  return { ...own, read: (shape) => explainForeign([own], () => read({ ...shape, takesMergeTags: true })) };
}

/** The files merged, and not validated. */
export function peekAt(files: InventoryFiles, shape: Shape): Merged<InventoryFile> {
  const layers = files.map((own) => ({ ...own, parsed: own.read(shape) }));
  return mergeDocuments(layers as [(typeof layers)[number]], shape);
}

/** The modules of the users' tasks. They extend the schema, so they are needed before anything can be validated. */
export function taskModulesOf(files: InventoryFiles): string[] {
  const merged = peekAt(files, HEAD);
  const { tasks } = Object(merged.value) as { tasks?: unknown };
  return (Array.isArray(tasks) ? tasks : []).flatMap((path, index) =>
    typeof path === 'string' ? resolveUserPath(path, merged.layerOf(['tasks', index]).folder) : [],
  );
}

/** What the merged result could no longer show is refused here. */
function headOf(own: InventoryFile, isOneOfSeveral: boolean): { include: unknown[]; placeOf(path: Path): string } {
  const { value, locate } = own.read(HEAD);
  const placeOf = (path: Path): string => locate(path).place;
  const { include = [], version = 1 } = isRecord(value) ? value : {};
  if (isOneOfSeveral)
    explainForeign([own], () => {
      if (!isRecord(value))
        throw new InputError({
          place: placeOf([]),
          message: `${value === null ? 'the file is empty; ' : ''}expected a mapping of an inventory's sections`,
          remedy: 'A file that adds nothing holds {}.',
        });
      if (version !== 1)
        throw new InputError({ place: placeOf(['version']), message: 'this release reads only version 1' });
    });
  return { include: [include].flat(), placeOf };
}

function readIncluded(file: string, place: string): string {
  try {
    return decodeText(readUserFile(file));
  } catch (error) {
    const remedy = `${RELATIVE_PATHS} List each file by its name.`;
    throw new InputError({ place, message: `cannot read ${file}: ${causeOf(error)}`, remedy });
  }
}

// A link leads to the same file.
function identityOf(file: string): string {
  return attempt(() => realpathSync(file)) ?? resolve(file);
}

/** The limits of one file hold for all together, and are checked before the next one is parsed. */
function budget(): (text: string, place: string) => string {
  const texts: string[] = [];
  const counts: number[] = [];
  const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);
  const excess = (): string | undefined => {
    if (texts.length > LIMITS.files) return `${LIMITS.files} files`;
    const size = sum(texts.map(({ length }) => length));
    if (size > LIMITS.megabytes * 1024 * 1024) return `${LIMITS.megabytes} MB`;
    // A value takes two characters at least.
    if (texts.length === 1 || size < 2 * LIMITS.values) return undefined;
    counts.push(...texts.slice(counts.length).map(countValues));
    return sum(counts) > LIMITS.values ? `${LIMITS.values} values` : undefined;
  };
  return (text, place) => {
    texts.push(text);
    const limit = excess();
    if (limit) throw tooLarge(place, limit);
    return text;
  };
}

export function tooLarge(place: string, limit: string): InputError {
  return new InputError({
    place,
    message: `with this file the inventory has more than ${limit}`,
    remedy: 'Check that these are the right files.',
  });
}
