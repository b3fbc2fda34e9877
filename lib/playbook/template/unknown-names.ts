import { suggest } from '../../suggest.ts';
import { LOOKUPS } from '../lookups/index.ts';
import { FILTERS, TESTS } from './filters/index.ts';
import { type Options, usesOf } from './jinja.ts';
import type { Use } from './syntax/names.ts';

/**
 * The filters, tests and lookups that a template names and that do not exist. It renders nothing, and throws a syntax
 * error. Give a condition in `{{ }}`.
 */
export function unknownNames(source: string, options: Options = {}): (Use & { message: string; remedy: string })[] {
  const known = { filter: { ...FILTERS, ...options.filters }, test: TESTS, lookup: LOOKUPS };
  return usesOf(source, options)
    .filter(({ kind, name }) => !Object.hasOwn(known[kind], name))
    .map((use) => {
      const hint = suggest(use.name, Object.keys(known[use.kind]));
      const remedy = hint?.startsWith('Did')
        ? hint
        : `docs/templates.md lists the ${use.kind}s. Plugins in Python cannot run.`;
      return { ...use, message: `unknown ${use.kind} ${use.name}`, remedy };
    });
}
