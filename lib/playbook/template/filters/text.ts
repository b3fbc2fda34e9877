import { isAnsible, joined } from '../rendering.ts';
import { repeat } from '../values/arithmetic.ts';
import { percentFormat } from '../values/format.ts';
import { literalOf, textOf } from '../values/print.ts';
import { type Library, takes } from '../values/signature.ts';
import { capitalized, centered, linesOf, replaced, split, stripped } from '../values/text-methods.ts';
import { asInteger, asText, type Callable, isTruthy, itemsOf, tuple, type Value } from '../values/value.ts';

export const TEXT_FILTERS: Library = {
  string: ofText('', (text) => text),
  upper: ofText('', (text) => text.toUpperCase()),
  lower: ofText('', (text) => text.toLowerCase()),
  capitalize: ofText('', capitalized),
  title: ofText('', (text) => text.replaceAll(isAnsible() ? /[^-\s({[<]+/g : /[^\s!-/:-@[-`{-~]+/g, capitalized)),
  trim: ofText('chars?', (text, chars = null) => stripped(text, chars)),
  center: ofText('width?', (text, width = 80n) => centered(text, asInteger(width))),
  wordcount: ofText('', (text) => BigInt(text.match(/[\p{L}\p{N}_]+/gu)?.length ?? 0)),
  lines: ofText('', linesOf),
  replace: ofText('old new count?', (text, old, fresh, count = null) =>
    replaced(text, textOf(old), textOf(fresh), asInteger(count ?? -1n)),
  ),
  split: takes('value sep? maxsplit?', (value, sep = null, limit = -1n) =>
    split(strictText(value), sep, asInteger(limit)),
  ),
  format: ([value = null, ...args], named) => percentFormat(textOf(value), named.size > 0 ? named : tuple(args)),
  pprint: takes('value', (value) => (isAnsible() ? literalOf(value) : spreadOut(value))),
  indent: takes('value width? first? blank?', (value, width = 4n, first = false, blank = false) => {
    const margin = typeof width === 'string' ? width : repeat(' ', asInteger(width));
    // provision's dialect drops the last newline.
    const lines = (isAnsible() ? asText(value) : textOf(value).replace(/\r?\n$/, '')).split(
      isAnsible() ? /\r\n?|\n/ : '\n',
    );
    const isIndented = (line: string, index: number): boolean =>
      index === 0 ? isTruthy(first) && (isAnsible() || line !== '' || isTruthy(blank)) : line !== '' || isTruthy(blank);
    return joined(
      lines.map((line, index) => (isIndented(line, index) ? margin + line : line)),
      '\n',
    );
  }),
  pluralize: takes('value singular? plural?', (value, one = '', many = 's') =>
    (typeof value === 'bigint' ? Number(value) : itemsOf(value).length) === 1 ? one : many,
  ),
  truncate: takes(
    'value length? killwords? end? leeway?',
    (value, length = 255n, cutsWords = false, end = '...', leeway = 5n) => {
      if (value === null && !isAnsible()) return '';
      const letters = Array.from(asText(value));
      if (letters.length <= asInteger(length) + asInteger(leeway)) return value;
      const kept = letters.slice(0, Math.max(0, asInteger(length) - asText(end).length)).join('');
      return (isTruthy(cutsWords) || !kept.includes(' ') ? kept : kept.slice(0, kept.lastIndexOf(' '))) + asText(end);
    },
  ),
};

/** In a few filters, provision's dialect joins a list with commas. */
export function flatText(value: Value): string {
  if (isAnsible() || !Array.isArray(value)) return textOf(value);
  return joined(
    itemsOf(value).map((item) => (item === null ? '' : flatText(item))),
    ',',
  );
}

/** Ansible refuses anything but text here, and provision's dialect takes what the value prints as. */
function strictText(value: Value): string {
  return isAnsible() ? asText(value) : textOf(value);
}

export function ofText(signature: string, work: (text: string, ...args: Value[]) => Value): Callable {
  return takes(`value ${signature}`, (value, ...args) => work(textOf(value), ...args));
}

export function spreadOut(value: Value): string {
  const block = (open: string, lines: string[], close: string): string =>
    lines.length === 0
      ? open + close
      : `${open}\n${joined(lines.map((line) => `${line.replaceAll(/^/gm, '    ')},\n`))}${close}`;
  if (value instanceof Map)
    return block(
      '{',
      [...value].map(([key, item]) => `${literalOf(key)}: ${spreadOut(item)}`),
      '}',
    );
  return Array.isArray(value) ? block('[', value.map(spreadOut), ']') : literalOf(value);
}
