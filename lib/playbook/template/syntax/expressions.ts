import type { Cursor } from './cursor.ts';
import { shortName, type Use } from './names.ts';
import type { Arguments, Expression, FilterCall } from './tree.ts';

const CONSTANTS = new Map(
  Object.entries({ true: true, True: true, false: false, False: false, none: null, None: null }),
);
/** From the loosest to the tightest. */
const ARITHMETIC = [['+', '-'], ['~'], ['*', '/', '//', '%'], ['**']];

/** An expression, or several with commas between them. */
export function parseTuple(cursor: Cursor, read = parseExpression): Expression {
  const items = [read(cursor)];
  if (!cursor.sees(',')) return items[0] as Expression;
  while (cursor.take(',') && cursor.peek().kind !== 'close' && !cursor.sees(')')) items.push(read(cursor));
  return { kind: 'tuple', items };
}

export function parseExpression(cursor: Cursor): Expression {
  let yes = parseOr(cursor);
  while (cursor.take('if'))
    yes = {
      kind: 'choice',
      yes,
      condition: parseOr(cursor),
      no: cursor.take('else') ? parseExpression(cursor) : undefined,
    };
  return yes;
}

export function parseOr(cursor: Cursor): Expression {
  return chain(cursor, ['or'], () => chain(cursor, ['and'], () => parseNot(cursor)));
}

export function parseFilter(cursor: Cursor): FilterCall {
  const { line } = cursor.peek();
  const name = dottedName(cursor, 'filter');
  const args = cursor.take('(') ? parseArguments(cursor) : [];
  if (name === 'map') noteUse(cursor, 'filter', args[0], line);
  if (/^(select|reject)(attr)?$/.test(name)) noteUse(cursor, 'test', args[name.endsWith('attr') ? 1 : 0], line);
  return { name, args };
}

/** Text does not remember that it is HTML already, so only the filter that it comes from tells. */
export function isSafe(node: Expression): boolean {
  return node.kind === 'filter' && ['safe', 'e', 'escape', 'forceescape', 'tojson'].includes(node.name);
}

/** For a name that is given as an argument. */
function noteUse(cursor: Cursor, kind: Use['kind'], arg: Arguments['args'][number] | undefined, line: number): void {
  if (arg?.value.kind === 'literal' && !arg.key)
    cursor.uses.push({ kind, name: shortName(String(arg.value.value)), line });
}

function chain(cursor: Cursor, signs: string[], read: () => Expression): Expression {
  let left = read();
  for (let sign = cursor.take(...signs); sign; sign = cursor.take(...signs))
    left = { kind: 'binary', sign, left, right: read() };
  return left;
}

function parseNot(cursor: Cursor): Expression {
  if (cursor.take('not')) return { kind: 'unary', sign: 'not', of: parseNot(cursor) };
  const first = parseArithmetic(cursor, 0);
  const rest: [string, Expression][] = [];
  for (;;) {
    const isNegated = cursor.sees('in', 1) && cursor.take('not');
    const sign = cursor.take('==', '!=', '<', '<=', '>', '>=', 'in');
    if (!sign) return rest.length > 0 ? { kind: 'comparison', first, rest } : first;
    rest.push([isNegated ? 'not in' : sign, parseArithmetic(cursor, 0)]);
  }
}

function parseArithmetic(cursor: Cursor, level: number): Expression {
  const signs = ARITHMETIC[level];
  return signs ? chain(cursor, signs, () => parseArithmetic(cursor, level + 1)) : parseFiltered(cursor);
}

function parseFiltered(cursor: Cursor): Expression {
  for (let of = parseSigned(cursor); ; ) {
    if (cursor.take('|')) {
      const filter = parseFilter(cursor);
      if (!isSafe(of) || !/^e(scape)?$/.test(filter.name)) of = { kind: 'filter', of, ...filter };
    } else if (cursor.take('is')) of = parseTest(cursor, of);
    else return of;
  }
}

function parseTest(cursor: Cursor, of: Expression): Expression {
  const isNegated = cursor.take('not');
  const name = dottedName(cursor, 'test');
  const isOperand = ['name', 'string', 'number'].includes(cursor.peek().kind) || cursor.sees('[') || cursor.sees('{');
  const hasBareArgument = isOperand && !['and', 'or', 'else', 'if', 'is'].some((word) => cursor.sees(word));
  const args = cursor.take('(') ? parseArguments(cursor) : hasBareArgument ? [{ value: parseSigned(cursor) }] : [];
  const test: Expression =
    /^(safe|escaped)$/.test(name) && isSafe(of) ? { kind: 'literal', value: true } : { kind: 'test', of, name, args };
  return isNegated ? { kind: 'unary', sign: 'not', of: test } : test;
}

function parseSigned(cursor: Cursor): Expression {
  const sign = cursor.take('-', '+');
  if (sign) return { kind: 'unary', sign, of: parseSigned(cursor) };
  for (let of = parsePrimary(cursor); ; ) {
    const { line } = cursor.peek();
    if (cursor.take('(')) {
      const args = parseArguments(cursor);
      if (of.kind === 'name' && /^(lookup|query|q)$/.test(of.name)) noteUse(cursor, 'lookup', args[0], line);
      of = { kind: 'call', of, args };
    } else if (cursor.take('[')) of = parseSubscript(cursor, of, line);
    else if (!cursor.take('.')) return of;
    else if (cursor.peek().kind === 'number') of = { kind: 'item', of, key: parsePrimary(cursor), line };
    else of = { kind: 'attribute', of, name: cursor.name(), line };
  }
}

function parseSubscript(cursor: Cursor, of: Expression, line: number): Expression {
  const bounds: (Expression | undefined)[] = [];
  do bounds.push(cursor.sees(':') || cursor.sees(']') ? undefined : parseExpression(cursor));
  while (bounds.length < 3 && cursor.take(':'));
  const key = bounds.length > 1 ? undefined : (bounds[0] ?? cursor.refuse('a key'));
  cursor.expect(']');
  return key ? { kind: 'item', of, key, line } : { kind: 'slice', of, bounds };
}

function parsePrimary(cursor: Cursor): Expression {
  if (cursor.take('[')) return { kind: 'list', items: cursor.listUntil(']', () => parseExpression(cursor)) };
  if (cursor.take('{')) return { kind: 'mapping', entries: cursor.listUntil('}', () => parseEntry(cursor)) };
  if (cursor.take('(')) {
    const inner: Expression = cursor.sees(')') ? { kind: 'tuple', items: [] } : parseTuple(cursor);
    cursor.expect(')');
    return inner;
  }
  if (!['name', 'string', 'number'].includes(cursor.peek().kind)) cursor.refuse('a value');
  const { kind, text, line } = cursor.next();
  if (kind === 'number') {
    const digits = text.replaceAll('_', '');
    if (!/^(\d+|0x[\da-f]+|0o[0-7]+|0b[01]+)$/i.test(digits) && Number.isNaN(Number(digits))) cursor.refuse('a number');
    return { kind: 'literal', value: /^\d+[.e]/i.test(digits) ? Number(digits) : BigInt(digits) };
  }
  if (kind === 'string') {
    let value = text;
    while (cursor.peek().kind === 'string') value += cursor.next().text;
    cursor.texts.add(value);
    return { kind: 'literal', value };
  }
  const value = CONSTANTS.get(text);
  if (value !== undefined) return { kind: 'literal', value };
  if (!cursor.sees('(')) cursor.names.push(text);
  return { kind: 'name', name: text, line };
}

function parseEntry(cursor: Cursor): [Expression, Expression] {
  const key = parseExpression(cursor);
  cursor.expect(':');
  return [key, parseExpression(cursor)];
}

function parseArguments(cursor: Cursor): Arguments['args'] {
  return cursor.listUntil(')', () => {
    const key = cursor.sees('=', 1) ? cursor.name() : cursor.take('*', '**');
    if (key) cursor.take('=');
    return { key, value: parseExpression(cursor) };
  });
}

function dottedName(cursor: Cursor, kind: Use['kind']): string {
  const { line } = cursor.peek();
  let name = cursor.name();
  while (cursor.take('.')) name += `.${cursor.name()}`;
  cursor.uses.push({ kind, name: shortName(name), line });
  return shortName(name);
}
