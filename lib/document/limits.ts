import { CST, Lexer, type LineCounter, Parser } from 'yaml';
import { InputError } from '../errors.ts';

/** Far above what a real cluster brings; they turn a wrong or runaway file into a message. docs/inventory.md states them. */
export const LIMITS = {
  megabytes: 32,
  lines: 2_000_000,
  depth: 64,
  values: 1_000_000,
  nodes: 10_000,
  files: 100,
} as const;

const VALUE_TOKENS = /scalar$|^alias$|^flow-(map|seq)-start$/;

/** The syntax tree of each document. A runaway file is refused early: it could take minutes, or crash Node. */
export function* tokensWithinLimits(
  source: string,
  file: string,
  lines: LineCounter,
  lexer = new Lexer(),
): Generator<CST.Token> {
  const excess = excessOf(source);
  if (excess)
    throw new InputError({
      place: file,
      message: `it has more than ${excess}`,
      remedy: 'Check that this is the right file.',
    });
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of lexer.lex(source)) {
    yield* parser.next(lexeme);
    // The exact depth is checked later, with aliases expanded.
    if (parser.stack.length <= 2 * LIMITS.depth) continue;
    const { line, col } = lines.linePos(parser.offset);
    throw new InputError({
      place: `${file}:${line}:${col}`,
      message: `nested more than ${LIMITS.depth} levels deep`,
      remedy: 'Look for brackets that are not closed.',
    });
  }
  yield* parser.end();
}

function excessOf(source: string): string | undefined {
  if (source.split('\n', LIMITS.lines + 2).length > LIMITS.lines + 1) return `${LIMITS.lines} lines`;
  // A value takes two characters at least.
  if (source.length < 2 * LIMITS.values) return undefined;
  return countValues(source) > LIMITS.values ? `${LIMITS.values} values` : undefined;
}

/** Of its last document, without parsing. It stops past the limit. */
export function countValues(source: string): number {
  let values = 0;
  for (const lexeme of new Lexer().lex(source)) {
    const type = CST.tokenType(lexeme) ?? '';
    if (type === 'doc-start') values = 0;
    if (VALUE_TOKENS.test(type) && ++values > LIMITS.values) break;
  }
  return values;
}
