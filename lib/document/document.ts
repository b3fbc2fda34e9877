import { InputError, type Problem } from '../errors.ts';
import type { Schema, Static } from './fields.ts';
import { type Located, type Parsed, parseYaml } from './parse.ts';
import { withoutInvalidParts } from './prune.ts';
import { type Path, type Shape, startsWith } from './shape.ts';
import { readSource } from './text-file.ts';
import { findViolations } from './validate.ts';

/** Collects what is wrong with one file, so that the user learns everything in one pass. */
export interface Findings {
  /** Dropped when the schema already objected there, or inside one of the paths that the finding rests on. */
  error(path: Path, message: string, remedy?: string, restsOn?: Path[]): void;
  warn(path: Path, message: string, remedy?: string): void;
  /** `file:line:column: path` */
  placeOf(path: Path): string;
}

export interface SourceDocument<T> extends Findings {
  /** The valid parts. Until `finish` has passed, any top-level key may be missing and lists may have holes. */
  data: Partial<T>;
  /** Everything as typed, valid or not. */
  typed: unknown;
  /** Throws all errors in the order of the file, or returns the warnings. */
  finish(): Problem[];
}

export function readDocument<S extends Schema>(file: string, schema: S, remedy?: string): SourceDocument<Static<S>> {
  return parseSource(readSource(file, remedy), file, schema);
}

export function parseSource<S extends Schema>(source: string, file: string, schema: S): SourceDocument<Static<S>> {
  return checkDocument(parseYaml(source, file, schema as Shape), file, schema);
}

export function checkDocument<S extends Schema>(
  parsed: Pick<Parsed, 'value' | 'recoverableErrors' | 'locate'>,
  file: string,
  schema: S,
): SourceDocument<Static<S>> {
  const shape = schema as Shape;
  const { value } = parsed;
  const violations = findViolations(value, shape);
  const invalid = violations.map(({ path }) => path);
  const reported = new Set(parsed.recoverableErrors.map(({ offset }) => offset));

  const errors: Located[] = [...parsed.recoverableErrors];
  const warnings: Problem[] = [];
  const add = (error: Located): void => {
    if (!reported.has(error.offset)) errors.push(error);
  };
  for (const { path, atKey, message, remedy } of violations) add({ ...parsed.locate(path, atKey), message, remedy });

  return {
    data: (invalid.length > 0 ? withoutInvalidParts(value, shape, invalid) : value) as Partial<Static<S>>,
    typed: value,
    placeOf: (path) => parsed.locate(path).place,
    error(path, message, remedy, restsOn = []) {
      const isEcho = invalid.some(
        (broken) => startsWith(path, broken) || [path, ...restsOn].some((basis) => startsWith(broken, basis)),
      );
      if (!isEcho) add({ ...parsed.locate(path), message, remedy });
    },
    warn: (path, message, remedy) => void warnings.push({ place: parsed.locate(path).place, message, remedy }),
    finish() {
      if (errors.length === 0) return warnings;
      const sorted = errors.toSorted((a, b) => a.offset - b.offset);
      const shown: Problem[] = sorted
        .slice(0, MAX_ERRORS)
        .map(({ place, message, remedy }) => ({ place, message, remedy }));
      if (sorted.length > MAX_ERRORS) shown.push({ place: file, message: `${sorted.length - MAX_ERRORS} more errors` });
      throw new InputError(...shown);
    },
  };
}

const MAX_ERRORS = 1000;
