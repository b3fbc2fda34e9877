import { Composer, type Document, isScalar, LineCounter, type YAMLError } from 'yaml';
import { uniqueBy } from '../collections.ts';
import { InputError, type Problem } from '../errors.ts';
import { ConversionError, convertDocument, originOf } from './convert.ts';
import { tokensWithinLimits } from './limits.ts';
import { formatPath, type Path, type Shape } from './shape.ts';

export type Located = Problem & { offset: number };

export interface Parsed {
  value: unknown;
  /** Mistakes that did not keep the rest from being read. */
  recoverableErrors: Located[];
  /** A mapping or a list is placed at its key, and so is any value when `atKey` is set. */
  locate(path: Path, atKey?: boolean): { offset: number; place: string };
}

/** Reads YAML as the shape wants it, without validating. Throws an InputError when there is no data to be had. */
export function parseYaml(typed: string, file: string, shape: Shape): Parsed {
  const { documents, read, refuse } = parseText(typed, file, shape);
  const [first, second] = documents;
  if (second)
    refuse(second.range[0], 'a second YAML document starts here', 'Remove the "---" line, or what follows it.');
  return read(first);
}

/** The same for a file of any number of documents. Empty ones are left out. */
export function parseYamlStream(typed: string, file: string, shape: Shape): Parsed[] {
  const { documents, read } = parseText(typed, file, shape);
  return documents.map(read);
}

interface ParsedText {
  documents: Document.Parsed[];
  read: (document: Document | undefined) => Parsed;
  refuse: (offset: number, message: string, remedy: string) => never;
}

function parseText(typed: string, file: string, shape: Shape): ParsedText {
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
    // After one of these, what the parser says about the following lines only misleads.
    for (const { pattern, message, remedy } of KNOWN_MISTAKES) {
      const offsets = [...source.matchAll(pattern)].map(({ index }) => index);
      const isNear = (offset: number): boolean =>
        errors.some(({ pos }) => Math.abs(lines.linePos(pos[0]).line - lines.linePos(offset).line) <= 1);
      if (offsets.slice(0, MAX_SYNTAX_ERRORS).some(isNear)) {
        throw new InputError(
          ...offsets.slice(0, MAX_SYNTAX_ERRORS).map((offset) => ({ place: position(offset), message, remedy })),
        );
      }
    }
    throw new InputError(
      ...uniqueBy(errors, ({ pos }) => String(lines.linePos(pos[0]).line))
        .slice(0, MAX_SYNTAX_ERRORS)
        .map((error) => ({ place: position(error.pos[0]), ...explain(error) })),
    );
  }
  const read = (document: Document | undefined): Parsed => {
    try {
      const { value, origin, recoverableErrors } = convertDocument(document, shape, mayHaveAnchors);
      return {
        value,
        recoverableErrors: recoverableErrors.map((error) => ({ ...error, place: position(error.offset) })),
        locate(path, atKey = false) {
          const found = originOf(origin, path);
          const offset = atKey || found.children ? (found.keyOffset ?? found.offset) : found.offset;
          return {
            offset,
            place: path.length > 0 ? `${position(offset)}: ${formatPath(path.map(withoutValue))}` : position(offset),
          };
        },
      };
    } catch (error) {
      if (!(error instanceof ConversionError)) throw error;
      return refuse(error.offset, error.message, error.remedy);
    }
  };
  return { documents: documents.filter((document) => !isEmpty(document)), read, refuse };
}

// In "password:hunter2" a space is missing, so the key holds the secret.
function withoutValue(step: Path[number]): Path[number] {
  return typeof step === 'string' ? step.replace(/^(\w*(?:password|key)\w*[:=]).+/is, '$1...') : step;
}

function isEmpty({ contents }: Document): boolean {
  return contents === null || (isScalar(contents) && contents.value === null && !contents.source);
}

function explain({ message }: YAMLError): Problem {
  // After a colon the library quotes the source.
  return {
    message: `not valid YAML: ${message.replace(/(?<=\w): .*/s, '')}`,
    remedy: 'Check the indentation, quotes and brackets here and on the line before.',
  };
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
