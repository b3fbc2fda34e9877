import { suggest } from '../../suggest.ts';
import { fail, TemplateError } from '../template/error.ts';
import { rendering } from '../template/rendering.ts';
import { shortName } from '../template/syntax/names.ts';
import { COMMAND_LOOKUPS } from './commands.ts';
import { FILE_LOOKUPS } from './files.ts';
import { firstFound } from './first-found.ts';
import { LIST_LOOKUPS } from './lists.ts';
import type { LookupContext, LookupPlugin } from './lookup.ts';
import { password } from './password.ts';
import { sequence } from './sequence.ts';
import { TABLE_LOOKUPS } from './tables.ts';
import { VARIABLE_LOOKUPS } from './variables.ts';

export const LOOKUPS: Record<string, LookupPlugin> = {
  ...COMMAND_LOOKUPS,
  ...FILE_LOOKUPS,
  ...LIST_LOOKUPS,
  ...TABLE_LOOKUPS,
  ...VARIABLE_LOOKUPS,
  first_found: firstFound,
  password,
  sequence,
};

/** For `lookup`, `query` and the `with_` loops. */
export function lookUp(
  typed: string,
  terms: unknown[],
  options: Record<string, unknown>,
  context: LookupContext,
): unknown[] {
  const name = shortName(typed);
  const plugin = Object.hasOwn(LOOKUPS, name) ? LOOKUPS[name] : undefined;
  if (!plugin) return fail(`unknown lookup ${typed}`, suggest(name, Object.keys(LOOKUPS)));
  try {
    return rendering('ansible', () => plugin(terms, options, context));
  } catch (error) {
    if (error instanceof TemplateError && !error.missing) {
      error.message = `lookup ${name}: ${error.message}`;
      error.remedy ??= 'Check what the lookup is given.';
    }
    throw error;
  }
}
