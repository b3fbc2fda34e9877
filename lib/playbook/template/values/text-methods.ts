import { fail } from '../error.ts';
import { isAnsible, joined, spend } from '../rendering.ts';
import { braceFormat, padded } from './format.ts';
import { textOf } from './print.ts';
import { type Library, takes } from './signature.ts';
import { asInteger, asText, type Callable, isTruthy, itemsOf, tuple, type Value } from './value.ts';

/** The methods of Python's `str`. Each gets the text as its first argument. */
export const TEXT_METHODS: Library = {
  upper: method('', (text) => text.toUpperCase()),
  lower: method('', (text) => text.toLowerCase()),
  capitalize: method('', capitalized),
  title: method('', (text) => text.replaceAll(/\p{L}+/gu, capitalized)),
  strip: method('chars?', (text, chars = null) => stripped(text, chars)),
  lstrip: method('chars?', (text, chars = null) => stripped(text, chars, 'start')),
  rstrip: method('chars?', (text, chars = null) => stripped(text, chars, 'end')),
  startswith: method('prefix', (text, prefix) => oneOrMore(prefix).some((one) => text.startsWith(one))),
  endswith: method('suffix', (text, suffix) => oneOrMore(suffix).some((one) => text.endsWith(one))),
  removeprefix: method('prefix', (text, prefix) =>
    text.startsWith(asText(prefix)) ? text.slice(asText(prefix).length) : text,
  ),
  removesuffix: method('suffix', (text, suffix) =>
    text.endsWith(asText(suffix)) ? text.slice(0, text.length - asText(suffix).length) : text,
  ),
  replace: method('old new count?', (text, old, fresh, count = -1n) =>
    replaced(text, asText(old), asText(fresh), asInteger(count)),
  ),
  split: method('sep? maxsplit?', (text, sep = null, limit = -1n) => split(text, sep, asInteger(limit))),
  rsplit: method('sep? maxsplit?', (text, sep = null, limit = -1n) =>
    split(reversed(text), sep === null ? sep : reversed(asText(sep)), asInteger(limit))
      .map(reversed)
      .toReversed(),
  ),
  splitlines: method('keepends?', (text, keepsEnds = false) =>
    isTruthy(keepsEnds) ? [...(text.match(/[^\r\n]*(\r\n?|\n)|[^\r\n]+/g) ?? [])] : linesOf(text),
  ),
  partition: method(
    'sep',
    (text, sep) => partition(text, asText(sep), text.indexOf(asText(sep))) ?? tuple([text, '', '']),
  ),
  rpartition: method(
    'sep',
    (text, sep) => partition(text, asText(sep), text.lastIndexOf(asText(sep))) ?? tuple(['', '', text]),
  ),
  join: method('iterable', (text, items) => joined(itemsOf(items).map(isAnsible() ? asText : textOf), text)),
  find: method('sub start?', (text, part, start = 0n) => BigInt(text.indexOf(asText(part), asInteger(start)))),
  rfind: method('sub', (text, part) => BigInt(text.lastIndexOf(asText(part)))),
  index: method('sub', (text, part) =>
    text.includes(asText(part)) ? BigInt(text.indexOf(asText(part))) : fail('the text does not hold that part'),
  ),
  count: method('sub', (text, part) => BigInt(part === '' ? text.length + 1 : text.split(asText(part)).length - 1)),
  zfill: method('width', (text, width) =>
    padded(/^[+-]/.exec(text)?.[0] ?? '', text.replace(/^[+-]/, ''), '0', '=', asInteger(width)),
  ),
  ljust: method('width fillchar?', (text, width, fill = ' ') => padded('', text, filler(fill), '<', asInteger(width))),
  rjust: method('width fillchar?', (text, width, fill = ' ') => padded('', text, filler(fill), '>', asInteger(width))),
  center: method('width fillchar?', (text, width, fill = ' ') => centered(text, asInteger(width), filler(fill))),
  isdigit: isAll(/^\p{Nd}+$/u),
  isnumeric: isAll(/^\p{N}+$/u),
  isalpha: isAll(/^\p{L}+$/u),
  isalnum: isAll(/^[\p{L}\p{N}]+$/u),
  isascii: method('', (text) => /^\p{ASCII}*$/u.test(text)),
  isspace: isAll(/^\s+$/),
  islower: method('', isLower),
  isupper: method('', isUpper),
  format: ([text = null, ...args], named) => braceFormat(asText(text), args, named),
};

/** In provision's dialect, empty text passes. */
function isAll(pattern: RegExp): Callable {
  return method('', (text) => (text === '' ? !isAnsible() : pattern.test(text)));
}

function method(signature: string, work: (text: string, ...args: Value[]) => Value): Callable {
  return takes(`self ${signature}`, (text, ...args) => work(asText(text), ...args));
}

export function isLower(text: string): boolean {
  if (!isAnsible()) return /^\p{Lowercase}*$/u.test(text);
  return /\p{Ll}/u.test(text) && !/\p{Lu}/u.test(text);
}

export function isUpper(text: string): boolean {
  if (!isAnsible()) return /^\p{Uppercase}*$/u.test(text);
  return /\p{Lu}/u.test(text) && !/\p{Ll}/u.test(text);
}

export function capitalized(text: string): string {
  return text.slice(0, 1).toUpperCase() + text.slice(1).toLowerCase();
}

export function centered(text: string, width: number, fill = ' '): string {
  const room = width - Array.from(text).length;
  return padded('', room > 0 && room % 2 === 1 && width % 2 === 1 ? fill + text : text, fill, '^', width);
}

export function linesOf(text: string): string[] {
  const lines = text.split(/\r\n?|\n/);
  return lines.at(-1) === '' ? lines.slice(0, -1) : lines;
}

export function reversed(text: string): string {
  return Array.from(text).toReversed().join('');
}

export function stripped(text: string, chars: Value, side?: 'start' | 'end'): string {
  const goes = (index: number): boolean =>
    chars === null ? /\s/.test(text.charAt(index)) : asText(chars).includes(text.charAt(index));
  let [start, end] = [0, text.length];
  if (side !== 'end') while (start < end && goes(start)) start++;
  if (side !== 'start') while (end > start && goes(end - 1)) end--;
  return text.slice(start, end);
}

export function replaced(text: string, old: string, fresh: string, count: number): string {
  if (!old) spend(text.length);
  const parts = old ? text.split(old) : ['', ...Array.from(text), ''];
  return joined(limited(parts, old, count), fresh);
}

export function split(text: string, separator: Value, limit: number): string[] {
  if (separator !== null)
    return limited(text.split(asText(separator) || fail('the separator is empty')), asText(separator), limit);
  const words = Array.from(text.matchAll(/\S+/g), (match) => {
    spend();
    return [match[0], match.index] as const;
  });
  const rest = limit < 0 ? undefined : words[limit];
  return rest ? [...words.slice(0, limit).map(([word]) => word), text.slice(rest[1])] : words.map(([word]) => word);
}

function limited(parts: string[], separator: string, limit: number): string[] {
  spend(parts.length);
  return limit < 0 || limit >= parts.length ? parts : [...parts.slice(0, limit), parts.slice(limit).join(separator)];
}

function partition(text: string, separator: string, index: number): Value | undefined {
  if (!separator) fail('the separator is empty');
  return index < 0 ? undefined : tuple([text.slice(0, index), separator, text.slice(index + separator.length)]);
}

function oneOrMore(value: Value): string[] {
  return (Array.isArray(value) ? value : [value]).map(asText);
}

function filler(value: Value): string {
  return asText(value).length === 1 ? asText(value) : fail('expected one character to fill with');
}
