import { failUndefined } from '../template/error.ts';
import { compilePattern, matchesOf } from '../template/filters/python-pattern.ts';
import type { LookupPlugin } from './lookup.ts';
import { optionsOf, textIn } from './terms.ts';

export const VARIABLE_LOOKUPS: Record<string, LookupPlugin> = {
  vars(terms, given, context) {
    const options = optionsOf({ default: null }, given);
    return terms.map(textIn).map((name) => {
      const value = context.variable(name);
      return value === undefined ? (options.default ?? failUndefined(name)) : value;
    });
  },
  varnames: (terms, _, context) =>
    terms.flatMap((term) => {
      const pattern = compilePattern(textIn(term), { ignoresCase: false, isMultiline: false });
      return context.variableNames().filter((name) => matchesOf(pattern, name, 1).length > 0);
    }),
  env(terms, given) {
    const options = optionsOf({ default: '' }, given);
    return terms.map((term) => {
      const [name = ''] = textIn(term).trim().split(/\s/);
      if (Object.hasOwn(process.env, name)) return process.env[name];
      return options.default === undefined ? failUndefined(`$${name}`) : options.default;
    });
  },
  inventory_hostnames: (terms, _, context) => context.hostsMatching(terms.flat().map(textIn).join(',')),
};
