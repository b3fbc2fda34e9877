import { LineCounter, parseDocument, type YAMLError } from 'yaml';
import { uniqueBy } from '../collections.ts';
import { causeOf, InputError, type Problem } from '../errors.ts';
import { ConversionError, convertDocument, type Origin, originOf } from './convert.ts';
import type { Schema, Static } from './fields.ts';
import { withoutInvalidParts } from './prune.ts';
import { formatPath, type Path, type Shape, startsWith } from './shape.ts';
import { decodeText, readUserFile } from './text-file.ts';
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
  let bytes: Buffer;
  try {
    bytes = readUserFile(file);
  } catch (error) {
    throw new InputError({ place: file, message: `cannot be read: ${causeOf(error)}`, remedy });
  }
  return parseSource(decodeText(bytes), file, schema);
}

export function parseSource<S extends Schema>(source: string, file: string, schema: S): SourceDocument<Static<S>> {
  const shape = schema as Shape;
  const lines = new LineCounter();
  const position = (offset: number): string => `${file}:${lines.linePos(offset).line}:${lines.linePos(offset).col}`;
  const { value, origin, repeated } = parseYaml(source, shape, lines, position);

  const errors: (Problem & { offset: number })[] = [...repeated];
  const warnings: Problem[] = [];
  const locate = (path: Path, atKey = false): { offset: number; place: string } => {
    const found = originOf(origin, path);
    const offset = atKey || found.children ? (found.keyOffset ?? found.offset) : found.offset;
    return { offset, place: path.length > 0 ? `${position(offset)}: ${formatPath(path)}` : position(offset) };
  };

  const violations = findViolations(value, shape);
  for (const { path, atKey, message, remedy } of violations) errors.push({ ...locate(path, atKey), message, remedy });
  const invalid = violations.map(({ path }) => path);
  for (const path of pathsOfUndecodedText(source.includes('\uFFFD') ? value : undefined, [])) {
    errors.push({ ...locate(path), message: 'holds bytes that are not UTF-8', remedy: 'Save the file as UTF-8.' });
  }

  return {
    data: (invalid.length > 0 ? withoutInvalidParts(value, shape, invalid) : value) as Partial<Static<S>>,
    typed: value,
    placeOf: (path) => locate(path).place,
    error(path, message, remedy, restsOn = []) {
      const isEcho = invalid.some(
        (broken) => startsWith(path, broken) || [path, ...restsOn].some((basis) => startsWith(broken, basis)),
      );
      if (!isEcho) errors.push({ ...locate(path), message, remedy });
    },
    warn: (path, message, remedy) => void warnings.push({ place: locate(path).place, message, remedy }),
    finish() {
      if (errors.length === 0) return warnings;
      const sorted = errors.toSorted((a, b) => a.offset - b.offset);
      throw new InputError(...sorted.map(({ place, message, remedy }) => ({ place, message, remedy })));
    },
  };
}

function parseYaml(
  source: string,
  shape: Shape,
  lineCounter: LineCounter,
  position: (offset: number) => string,
): { value: unknown; origin: Origin; repeated: (Problem & { offset: number })[] } {
  // Without prettyErrors no message quotes the source, which may hold a password.
  const document = parseDocument(source, { lineCounter, prettyErrors: false });
  if (source.includes('\0')) {
    throw new InputError({
      place: position(source.indexOf('\0')),
      message: 'holds NUL bytes',
      remedy: 'Save the file as UTF-8 text.',
    });
  }
  const problemOf = (error: YAMLError): Problem & { offset: number } => ({
    offset: error.pos[0],
    place: position(error.pos[0]),
    ...(SYNTAX_HELP[error.code] ?? {
      message: `not valid YAML: ${error.message}`,
      remedy: 'Check the indentation, quotes and brackets here and on the line before.',
    }),
  });
  const repeated = document.errors.filter(({ code }) => code === 'DUPLICATE_KEY');
  if (document.errors.length > repeated.length) {
    throw new InputError(
      ...uniqueBy(document.errors, ({ pos }) => String(lineCounter.linePos(pos[0]).line)).map(problemOf),
    );
  }
  try {
    return { ...convertDocument(document, shape), repeated: repeated.map(problemOf) };
  } catch (error) {
    if (!(error instanceof ConversionError)) throw error;
    throw new InputError({ place: position(error.offset), message: error.message, remedy: error.remedy });
  }
}

function pathsOfUndecodedText(value: unknown, path: Path): Path[] {
  if (typeof value === 'string') return value.includes('\uFFFD') ? [path] : [];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, child]) =>
    pathsOfUndecodedText(child, [...path, Array.isArray(value) ? Number(key) : key]),
  );
}

const SYNTAX_HELP: Partial<Record<YAMLError['code'], { message: string; remedy: string }>> = {
  TAB_AS_INDENT: { message: 'YAML does not allow tabs as indentation', remedy: 'Indent with spaces.' },
  DUPLICATE_KEY: { message: 'this key is given twice', remedy: 'Keep one of the two.' },
  MULTIPLE_DOCS: {
    message: 'a second YAML document starts here',
    remedy: 'Remove the "---" line, or what follows it.',
  },
};
