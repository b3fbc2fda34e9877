import { Composer, type Document, isScalar, LineCounter, type YAMLError } from 'yaml';
import { uniqueBy } from '../collections.ts';
import { InputError, type Problem } from '../errors.ts';
import { convertDocument, type Mistakes, type Origin, originOf } from './convert.ts';
import { tokensWithinLimits } from './limits.ts';
import { formatPath, type Path, type Shape } from './shape.ts';

export type Located = Problem & { offset: number };

export interface Parsed {
  value: unknown;
  origin: Origin;
  /** How many, with aliases expanded. */
  values: number;
  hasMergeTags: boolean;
  /** Mistakes that did not keep the rest from being read. */
  recoverableErrors: Located[];
  /** A mapping or a list is placed at its key, and so is any value when `atKey` is set. */
  locate: (path: Path, atKey?: boolean) => { offset: number; place: string };
}

/** Reads YAML as the shape wants it, without validating. Throws an InputError when there is no data to be had. */
export function parseYaml(typed: string, file: string, shape: Shape): Parsed {
  return openYaml(typed, file)(shape);
}

/** Parses once, for a file that is read by several shapes. */
export function openYaml(typed: string, file: string): (shape: Shape) => Parsed {
  const { documents, read, refuse } = parseText(typed, file);
  const [first, second] = documents;
  if (second)
    refuse(second.range[0], 'a second YAML document starts here', 'Remove the "---" line, or what follows it.');
  return (shape) => read(first, shape);
}

/** The same for a file of any number of documents. Empty ones are left out. */
export function parseYamlStream(typed: string, file: string, shape: Shape): Parsed[] {
  const { documents, read } = parseText(typed, file);
  return documents.map((document) => read(document, shape));
}

interface ParsedText {
  documents: Document.Parsed[];
  read: (document: Document | undefined, shape: Shape) => Parsed;
  refuse: Mistakes['refuse'];
}

function parseText(typed: string, file: string): ParsedText {
  const source = typed.replaceAll(/\r\n?/g, '\n');
  const lines = new LineCounter();
  // Looking for them takes a tenth of the time of a long file.
  const mayHaveAnchors = source.includes('&');
  const position = (offset: number): string => `${file}:${lines.linePos(offset).line}:${lines.linePos(offset).col}`;
  const refuse = (offset: number, message: string, remedy: string): never => {
    throw new InputError({ place: position(offset), message, remedy });
  };

  // No message of the composer quotes a line, which may hold a password. Its search for repeated keys is quadratic.
  const documents = [...new Composer({ uniqueKeys: false }).compose(tokensWithinLimits(source, file, lines))];
  if (source.includes('\0')) refuse(source.indexOf('\0'), 'holds NUL bytes', 'Save the file as UTF-8 text.');
  const errors = documents.flatMap((document) => document.errors);
  if (errors.length > 0) {
    const problems = explainSyntax(errors, source, (offset) => lines.linePos(offset).line);
    throw new InputError(...problems.map(({ offset, ...problem }) => ({ place: position(offset), ...problem })));
  }
  const read = (document: Document | undefined, shape: Shape): Parsed => {
    const recoverable = new Map<number, Problem>();
    const converted = convertDocument(document, shape, mayHaveAnchors, { recoverable, refuse });
    return {
      ...converted,
      recoverableErrors: [...recoverable].map(([offset, error]) => ({ offset, ...error, place: position(offset) })),
      locate: locator(converted.origin, position),
    };
  };
  return { documents: documents.filter((document) => !isEmpty(document)), read, refuse };
}

export function locator(origin: Origin, position: (offset: number) => string): Parsed['locate'] {
  return (path, atKey = false) => {
    const found = originOf(origin, path);
    const offset = atKey || found.children ? (found.keyOffset ?? found.offset) : found.offset;
    const suffix = path.length > 0 ? `: ${formatPath(path.map(withoutValue))}` : '';
    return { offset, place: position(offset) + suffix };
  };
}

// In "password:hunter2" a space is missing, so the key holds the secret.
function withoutValue(step: Path[number]): Path[number] {
  return typeof step === 'string' ? step.replace(/^(\w*(?:password|key)\w*[:=]).+/is, '$1...') : step;
}

function isEmpty({ contents }: Document): boolean {
  return contents === null || (isScalar(contents) && contents.value === null && !contents.source);
}

export function explainSyntax(errors: YAMLError[], source: string, lineOf: (offset: number) => number): Located[] {
  const isNear = (offset: number): boolean => errors.some(({ pos }) => Math.abs(lineOf(pos[0]) - lineOf(offset)) <= 1);
  // After one of these, what the parser says about the following lines only misleads.
  for (const { pattern, message, remedy } of KNOWN_MISTAKES) {
    const offsets = [...source.matchAll(pattern)].slice(0, MAX_SYNTAX_ERRORS).map(({ index }) => index);
    if (offsets.some(isNear)) return offsets.map((offset) => ({ offset, message, remedy }));
  }
  const shown = uniqueBy(errors, ({ pos }) => String(lineOf(pos[0]))).slice(0, MAX_SYNTAX_ERRORS);
  return shown.map(({ pos: [offset], message }) => ({
    offset,
    // After a colon the library quotes the source.
    message: `not valid YAML: ${message.replace(/(?<=\w): .*/s, '')}`,
    remedy: 'Check the indentation, quotes and brackets here and on the line before.',
  }));
}

const MAX_SYNTAX_ERRORS = 50;

const KNOWN_MISTAKES = [
  { pattern: /^```/gm, message: 'a Markdown fence is not YAML', remedy: 'Delete this line.' },
  { pattern: /^(<{7}|>{7}) /gm, message: 'a merge conflict is marked here', remedy: 'Resolve it.' },
  {
    pattern: /^ *\t(?=[ \t]*[^\s#])/gm,
    message: 'YAML does not allow tabs as indentation',
    remedy: 'Indent with spaces.',
  },
  {
    pattern: /\u00A0+/g,
    message: 'a no-break space is not a space to YAML',
    remedy: 'Type a plain space in its place.',
  },
];
