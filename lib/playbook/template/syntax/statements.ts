import { failSyntax } from '../error.ts';
import { Cursor } from './cursor.ts';
import { isSafe, parseExpression, parseFilter, parseOr, parseTuple } from './expressions.ts';
import { readHeader } from './header.ts';
import type { Use } from './names.ts';
import { type Syntax, tokensOf } from './tokens.ts';
import type { Action, Expression, FilterCall, Macro, Statement, Target } from './tree.ts';

export interface Template {
  source: string;
  body: Statement[];
  blocks: Map<string, Statement[]>;
  /** The variables that it may read. */
  names: string[];
  uses: Use[];
  /** The texts that it has in quotes. */
  texts: Set<string>;
  /** With what its first line has set. It holds for the templates that it includes too. */
  syntax: Syntax;
  /** The newlines that its text must end with at least. */
  ending: { newline: string; count: number };
}

export function parseTemplate(source: string, usual: Syntax): Template {
  const [syntax, first] = readHeader(source, usual);
  const cursor = new Cursor(tokensOf(source, syntax, first));
  const count = syntax.keepsLastNewline ? 0 : (/(?<!\n)\n*$/.exec(source.slice(first))?.[0].length ?? 0);
  return {
    source,
    body: parseUntil(cursor, []),
    blocks: cursor.blocks,
    names: [...new Set(cursor.names)],
    uses: cursor.uses,
    texts: cursor.texts,
    syntax,
    ending: { newline: syntax.newline ?? '\n', count },
  };
}

/** Stops before the word of a tag that is one of `ends`. */
function parseUntil(cursor: Cursor, ends: string[]): Statement[] {
  const body: Statement[] = [];
  for (;;) {
    const { kind, text, line } = cursor.next();
    if (kind === 'end') return ends.length === 0 ? body : failSyntax(`"${ends.at(-1)}" is missing`, line);
    if (kind === 'text') body.push({ kind, text, line });
    else if (text === '{%' && ends.some((end) => cursor.sees(end))) return body;
    else {
      body.push({ ...(text === '{{' ? parsePrint(cursor) : parseAction(cursor)), line });
      cursor.close();
    }
  }
}

function parseBody(cursor: Cursor, ...ends: string[]): Statement[] {
  cursor.take(':');
  cursor.close();
  return parseUntil(cursor, ends);
}

function parseBlock(cursor: Cursor, end: string): Statement[] {
  const body = parseBody(cursor, end);
  cursor.next();
  return body;
}

function parseAction(cursor: Cursor): Action {
  const { line } = cursor.peek();
  const word = cursor.name();
  switch (word) {
    case 'if':
      return parseIf(cursor);
    case 'for':
      return parseFor(cursor);
    case 'set': {
      const target = parseTarget(cursor);
      if (cursor.take('=')) return { kind: 'set', target, value: parseTuple(cursor) };
      const filters = cursor.take('|') ? parseFilters(cursor) : [];
      return { kind: 'capture', target, filters, body: parseBlock(cursor, 'endset') };
    }
    case 'filter':
      return { kind: 'capture', filters: parseFilters(cursor), body: parseBlock(cursor, 'endfilter') };
    case 'with':
      return parseWith(cursor);
    case 'block': {
      const name = cursor.name();
      cursor.take('scoped');
      const body = parseBlock(cursor, 'endblock');
      if (cursor.blocks.has(name)) failSyntax(`the block ${name} comes twice`, line);
      cursor.blocks.set(name, body);
      cursor.take(name);
      return { kind: 'block', name };
    }
    case 'extends':
      return { kind: 'extends', file: parseExpression(cursor) };
    case 'macro':
      return { kind: 'macro', name: cursor.name(), ...parseMacro(cursor, parseParameters(cursor), 'endmacro') };
    case 'call': {
      const parameters = cursor.sees('(') ? parseParameters(cursor) : [];
      const call = parseExpression(cursor);
      if (call.kind !== 'call') return cursor.refuse('the call of a macro');
      return { kind: 'call', call, ...parseMacro(cursor, parameters, 'endcall') };
    }
    case 'autoescape': {
      const outer = cursor.escapes;
      cursor.escapes = parseExpression(cursor);
      const body = parseBlock(cursor, 'endautoescape');
      cursor.escapes = outer;
      return { kind: 'with', values: [], body };
    }
    case 'do':
      return { kind: 'do', value: parseTuple(cursor) };
    case 'include': {
      const file = parseExpression(cursor);
      const isOptional = Boolean(cursor.take('ignore'));
      if (isOptional) cursor.expect('missing');
      return { kind: 'include', file, isOptional, seesNames: parseContext(cursor) ?? true };
    }
    case 'import':
    case 'from': {
      const file = parseExpression(cursor);
      cursor.expect(word === 'from' ? 'import' : 'as');
      const as = word === 'from' ? parseImported(cursor) : cursor.name();
      return { kind: 'import', file, as, seesNames: parseContext(cursor) ?? false };
    }
    default:
      return failSyntax(`unknown statement ${word}`, line);
  }
}

function parsePrint(cursor: Cursor): Action {
  const value = parseTuple(cursor);
  const setting = cursor.escapes;
  if (!setting || isSafe(value)) return { kind: 'print', value };
  const word = setting.kind === 'literal' ? setting.value : undefined;
  const yes: Expression = { kind: 'filter', of: value, name: word === 'json' ? 'tojson' : 'escape', args: [] };
  return { kind: 'print', value: word === 'none' ? value : { kind: 'choice', condition: setting, yes, no: value } };
}

function parseIf(cursor: Cursor): Action {
  const condition = parseTuple(cursor);
  const body = parseBody(cursor, 'elif', 'else', 'endif');
  const { text, line } = cursor.next();
  const otherwise =
    text === 'elif' ? [{ ...parseIf(cursor), line }] : text === 'else' ? parseBlock(cursor, 'endif') : [];
  return { kind: 'if', condition, body, otherwise };
}

function parseFor(cursor: Cursor): Action {
  const target = parseTarget(cursor);
  cursor.expect('in');
  const over = parseTuple(cursor, parseOr);
  const condition = cursor.take('if') ? parseExpression(cursor) : undefined;
  cursor.take('recursive');
  const body = parseBody(cursor, 'else', 'endfor');
  const otherwise = cursor.next().text === 'else' ? parseBlock(cursor, 'endfor') : [];
  return { kind: 'for', target, over, condition, body, otherwise };
}

function parseWith(cursor: Cursor): Action {
  const values: [Target, Expression][] = [];
  while (cursor.peek().kind !== 'close') {
    const target = parseTarget(cursor);
    cursor.expect('=');
    values.push([target, parseExpression(cursor)]);
    cursor.take(',');
  }
  return { kind: 'with', values, body: parseBlock(cursor, 'endwith') };
}

function parseImported(cursor: Cursor): [string, string][] {
  const names: [string, string][] = [];
  do {
    const name = cursor.name();
    names.push([name, cursor.take('as') ? cursor.name() : name]);
  } while (cursor.take(','));
  return names;
}

function parseContext(cursor: Cursor): boolean | undefined {
  const word = cursor.take('with', 'without');
  if (word) cursor.expect('context');
  return word ? word === 'with' : undefined;
}

function parseTarget(cursor: Cursor): Target {
  const one = (): Target =>
    cursor.take('(')
      ? cursor.listUntil(')', one)
      : { name: cursor.name(), attribute: cursor.take('.') && cursor.name() };
  const targets = [one()];
  while (cursor.take(',')) targets.push(one());
  return targets.length > 1 ? targets : (targets[0] as Target);
}

function parseFilters(cursor: Cursor): FilterCall[] {
  const filters = [parseFilter(cursor)];
  while (cursor.take('|')) filters.push(parseFilter(cursor));
  return filters;
}

function parseParameters(cursor: Cursor): Macro['parameters'] {
  cursor.expect('(');
  return cursor.listUntil(')', () => [cursor.name(), cursor.take('=') ? parseExpression(cursor) : undefined]);
}

function parseMacro(cursor: Cursor, parameters: Macro['parameters'], end: string): Macro {
  const start = cursor.names.length;
  const body = parseBlock(cursor, end);
  return { parameters, body, takesMore: cursor.names.slice(start).some((name) => /^(var|kw)args$/.test(name)) };
}
