import { suggest } from '../../suggest.ts';
import { fail } from '../template/error.ts';
import type { LookupContext, LookupPlugin } from './lookup.ts';

export const LOOKUPS: Record<string, LookupPlugin> = {
  items: (terms) => terms.flat(),
};

/** For `lookup`, `query` and the `with_` loops. */
export function lookUp(
  typed: string,
  terms: unknown[],
  options: Record<string, unknown>,
  context: LookupContext,
): unknown[] {
  const name = typed.replace(/^\w+\.\w+\./, '');
  const plugin = Object.hasOwn(LOOKUPS, name) ? LOOKUPS[name] : undefined;
  return plugin?.(terms, options, context) ?? fail(`unknown lookup ${typed}`, suggest(name, Object.keys(LOOKUPS)));
}
