// Ansible gives a value in an INI inventory the type that it has as a Python literal. Anything else is text.
import { WholeFloat } from '../../document/ansible-values.ts';
import { objectInOrder } from '../../document/key-order.ts';
import { LIMITS } from '../../document/limits.ts';
import { attempt } from '../../errors.ts';

/** `True` and `[1, 'a']` are what they seem, while `true` and `0644` stay text. */
export function literalOrText(text: string): unknown {
  const tokens = (text.match(TOKEN) ?? []).filter((token) => !/^[\s#]/.test(token)).toReversed();
  const read = attempt(() => itemsUpTo(undefined, tokens, 0));
  if (!read || read.items.length === 0) return text;
  return read.hasComma ? read.items : read.items[0];
}

const QUOTED = /[ru]?(?:'''(?:\\.|[^\\])*?'''|"""(?:\\.|[^\\])*?"""|'(?:\\.|[^\\'])*'|"(?:\\.|[^\\"])*")/;
const TOKEN = new RegExp(String.raw`${QUOTED.source}|#.*|[\d.][\d._]*e[-+]\d+|[\w.]+|.`, 'gis');
const INTEGER = /^(0x(_?[\da-f])+|0o(_?[0-7])+|0b(_?[01])+|0(_?0)*|[1-9](_?\d)*)$/i;
const FLOAT = /^(?=.*[.e])(?=\.?\d)(\d(_?\d)*)?(\.(\d(_?\d)*)?)?(e[-+]?\d(_?\d)*)?$/i;
const WORDS = new Map<string, unknown>(Object.entries({ True: true, False: false, None: null }));
const ESCAPES = new Map(Object.entries({ a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' }));

// `tokens` is a stack with the next one on top. Whatever is no literal throws.
function itemsUpTo(end: string | undefined, tokens: string[], depth: number): { items: unknown[]; hasComma: boolean } {
  const items: unknown[] = [];
  let hasComma = false;
  while (tokens.at(-1) !== end) {
    const item = valueOf(tokens, depth);
    if (end === '}' && tokens.pop() !== ':') throw new SyntaxError('expected ":"');
    items.push(end === '}' ? [keyText(item), valueOf(tokens, depth)] : item);
    if (tokens.at(-1) === end) break;
    if (tokens.pop() !== ',') throw new SyntaxError('expected ","');
    hasComma = true;
  }
  tokens.pop();
  return { items, hasComma };
}

function valueOf(tokens: string[], depth: number): unknown {
  const token = tokens.pop() ?? '';
  if (depth > LIMITS.depth) throw new SyntaxError('nested too deeply');
  if (WORDS.has(token)) return WORDS.get(token);
  if (token === '[') return itemsUpTo(']', tokens, depth + 1).items;
  if (token === '{') return objectInOrder(itemsUpTo('}', tokens, depth + 1).items as [string, unknown][]);
  if (token === '(') {
    const { items, hasComma } = itemsUpTo(')', tokens, depth + 1);
    return items.length === 1 && !hasComma ? items[0] : items;
  }
  if (token === '-' || token === '+') return numberOf(tokens.pop() ?? '', token === '-');
  if (!isQuoted(token)) return numberOf(token, false);
  let text = unquoted(token);
  while (isQuoted(tokens.at(-1) ?? '')) text += unquoted(tokens.pop() ?? '');
  return text;
}

function numberOf(token: string, isNegative: boolean): unknown {
  const digits = token.replaceAll('_', '');
  if (INTEGER.test(token)) {
    const whole = isNegative ? -BigInt(digits) : BigInt(digits);
    return Number.isSafeInteger(Number(whole)) ? Number(whole) : String(whole);
  }
  if (!FLOAT.test(token)) throw new SyntaxError('expected a value');
  const value = isNegative ? -Number(digits) : Number(digits);
  return Number.isInteger(value) ? new WholeFloat(value) : value;
}

function keyText(key: unknown): string {
  return [...WORDS].find(([, value]) => value === key)?.[0] ?? String(key);
}

function isQuoted(token: string): boolean {
  return /^[ru]?['"]./is.test(token);
}

function unquoted(token: string): string {
  const [, prefix = '', , body = ''] = /^([ru]?)('''|"""|'|")(.*)\2$/is.exec(token) ?? [];
  if (prefix.toLowerCase() === 'r') return body;
  return body.replaceAll(/\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[0-7]{1,3}|.)/gs, (whole, code: string) => {
    if (/^[0-7]/.test(code)) return String.fromCodePoint(Number.parseInt(code, 8));
    if (code.length > 1) return String.fromCodePoint(Number.parseInt(code.slice(1), 16));
    return /['"\\]/.test(code) ? code : (ESCAPES.get(code) ?? whole);
  });
}
