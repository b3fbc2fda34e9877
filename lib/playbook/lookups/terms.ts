// Reads what a lookup is given.
import { entriesInOrder } from '../../document/key-order.ts';
import { suggest } from '../../suggest.ts';
import { fail } from '../template/error.ts';
import { fromData, WholeFloat } from '../template/values/data.ts';
import { LazyRecord } from '../template/values/lazy.ts';
import { mismatch } from '../template/values/value.ts';

/** The usual options, with the given ones in their place. */
export function optionsOf<Name extends string>(
  usual: Record<Name, unknown>,
  ...given: Record<string, unknown>[]
): Record<Name, unknown> {
  const names = Object.keys(usual);
  const stray = given.flatMap(Object.keys).find((name) => !names.includes(name));
  if (stray) fail(`the option "${stray}" is not supported`, suggest(stray, names) ?? 'Leave it out.');
  return Object.assign({}, usual, ...given);
}

/** Takes the `name=value` words out of a term, and gives the rest of it too. */
export function splitOptions(term: unknown): [rest: string, options: Record<string, string>] {
  const pairs: [string, string][] = [];
  const rest = textIn(term).replaceAll(/(?:^|(?<!\s)\s+)(\w+)=(?:"([^"]*)"|'([^']*)'|(\S*))/g, (_, name, ...values) => {
    pairs.push([name, values[0] ?? values[1] ?? values[2]]);
    return '';
  });
  return [rest.trim(), Object.fromEntries(pairs)];
}

export function textIn(term: unknown): string {
  return typeof term === 'string' || typeof term === 'number' ? String(term) : mismatch('text', fromData(term));
}

export function integerIn(option: unknown): number {
  const text = textIn(option);
  return /^[+-]?\d+$|^0x[\da-f]+$/i.test(text) ? Number(text) : fail('expected a whole number');
}

export function isYes(option: unknown): boolean {
  return /^(true|yes|on|1|y|t)$/i.test(String(option));
}

export function isMapping(term: unknown): term is object {
  return typeof term === 'object' && term !== null && !Array.isArray(term) && !(term instanceof WholeFloat);
}

export function entriesIn(term: unknown): [string, unknown][] {
  if (term instanceof LazyRecord) return term.keys().map((key) => [key, term.read(key)]);
  return isMapping(term) ? entriesInOrder(term) : mismatch('a mapping', fromData(term));
}
