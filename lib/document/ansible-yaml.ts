import { Composer, type Document, Lexer, LineCounter, visit, type YAMLError } from 'yaml';
import { attempt, InputError, type Problem } from '../errors.ts';
import { convertAnsible } from './ansible-convert.ts';
import { tokensWithinLimits } from './limits.ts';
import { explainSyntax, locator } from './parse.ts';
import type { Path } from './shape.ts';
import { decodeText, readSource } from './text-file.ts';
import { isVaulted, openVault } from './vault.ts';

export interface AnsibleYaml {
  /** Plain data, with the classes of ansible-values.ts among it. */
  value: unknown;
  /** `file:line:column: path`, at the nearest parent of a path that the file lacks. */
  placeOf: (path: Path) => string;
  warnings: Problem[];
  /** The whole file is encrypted with Ansible Vault. */
  isSecret: boolean;
  /** The same data, with every value as it was typed. */
  asText(): unknown;
}

/** Reads a YAML or JSON file with the meanings that Ansible gives it. Throws an InputError. */
export function readAnsibleYaml(file: string): AnsibleYaml {
  return parseAnsibleYaml(readSource(file), file);
}

export function parseAnsibleYaml(text: string, file: string): AnsibleYaml {
  const isSecret = isVaulted(text);
  const source = (isSecret ? decodeText(openVault(text, file)) : text).replaceAll(/\r\n?/g, '\n');
  const lines = new LineCounter();
  const position = (offset: number): string => `${file}:${lines.linePos(offset).line}:${lines.linePos(offset).col}`;
  const refuse = (offset: number, message: string, remedy: string): never => {
    throw new InputError({ place: position(offset), message, remedy });
  };

  const composer = new Composer({ schema: 'failsafe', resolveKnownTags: false, uniqueKeys: false });
  const [document, second] = [...composer.compose(tokensWithinLimits(source, file, lines, lenientLexer()))];
  if (source.includes('\0')) refuse(source.indexOf('\0'), 'holds NUL bytes', 'Save the file as UTF-8 text.');
  if (source.includes('\uFFFD') && !isSecret)
    refuse(source.indexOf('\uFFFD'), 'holds bytes that are not UTF-8', 'Save the file as UTF-8.');
  const errors = document?.errors.filter((error) => !isTolerated(error)) ?? [];
  if (errors.length > 0) {
    // A quote that is left open runs to the end of the file, far from the mistake.
    if (errors.some(({ message }) => message.startsWith('Missing closing')))
      refuse(startOfLastQuote(document), 'this quote is not closed', 'Close it, or look for a stray quote before it.');
    const problems = explainSyntax(errors, source, (offset) => lines.linePos(offset).line);
    throw new InputError(...problems.map(({ offset, ...problem }) => ({ place: position(offset), ...problem })));
  }
  if (second)
    refuse(second.range[0], 'a second YAML document starts here', 'Remove the "---" line, or what follows it.');

  const isJson = attempt(() => JSON.parse(source) as unknown) !== undefined;
  const reading = { source, isJson, position, refuse };
  const { value, origin, warnings } = convertAnsible(document, reading);
  const asText = (): unknown => convertAnsible(document, { ...reading, asText: true }).value;
  const locate = locator(origin, position);
  return { value, placeOf: (path) => locate(path).place, warnings, isSecret, asText };
}

// PyYAML takes a comment that follows a quote or a bracket without a space.
function isTolerated({ message }: YAMLError): boolean {
  return message.startsWith('Comments must be separated');
}

function startOfLastQuote(document: Document | undefined): number {
  let start = 0;
  visit(document ?? null, {
    Scalar(_key, { type, range }) {
      if (type?.startsWith('QUOTE')) start = range?.[0] ?? start;
    },
  });
  return start;
}

type LexerStep = () => Generator<string, unknown>;

// PyYAML asks for no indentation inside quotes and brackets. The library has no option for that, so the indentation that
// its lexer demands is set aside there. These members are private: a test fails if a new version renames them.
function lenientLexer(): Lexer {
  const lexer = new Lexer();
  const inner = lexer as unknown as { indentNext: number } & Record<(typeof LENIENT_STEPS)[number], LexerStep>;
  for (const name of LENIENT_STEPS) {
    const step = inner[name].bind(lexer);
    inner[name] = function* () {
      const { indentNext } = inner;
      inner.indentNext = 0;
      const next = yield* step();
      inner.indentNext = indentNext;
      return next;
    };
  }
  return lexer;
}

const LENIENT_STEPS = ['parseFlowCollection', 'parseQuotedScalar'] as const;
