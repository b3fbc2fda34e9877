// The functions `lookup`, `query` and `q`.
import { fail, templateErrorIn } from '../error.ts';
import { joined, type LookUp, spend } from '../rendering.ts';
import { fromData, toData } from '../values/data.ts';
import { LazyMapping } from '../values/lazy.ts';
import type { Library } from '../values/signature.ts';
import { asText, type Callable, isTruthy, Undefined, type Value } from '../values/value.ts';

/** A lookup may open a file or start a program. */
const STEPS_OF_A_LOOKUP = 100;

/** `expand` renders a term that is a template itself, as in `lookup('file', '{{ role_path }}/key')`. */
export function lookupFunctions(lookUp: LookUp, expand: (text: string) => unknown): Library {
  const expanded = (term: Value): Value => {
    spend();
    if (term instanceof Map && !(term instanceof LazyMapping))
      return new Map([...term].map(([key, item]) => [key, expanded(item)]));
    return typeof term === 'string' ? fromData(expand(term)) : Array.isArray(term) ? term.map(expanded) : term;
  };
  const lookup: Callable = ([name = null, ...terms], named) => {
    spend(STEPS_OF_A_LOOKUP);
    const { wantlist = false, errors = 'strict', ...options } = Object.fromEntries(named);
    if (errors !== 'strict' && errors !== 'warn' && errors !== 'ignore')
      fail('expected strict, warn or ignore for errors');
    try {
      const data = Object.entries(options).map(([key, value]) => [
        key,
        key === 'default' && value instanceof Undefined ? undefined : toData(value),
      ]);
      const found = lookUp(asText(name), terms.map(expanded).map(toData), Object.fromEntries(data)).map(fromData);
      if (isTruthy(wantlist) || found.length === 0) return found;
      if (found.length === 1) return found[0] as Value;
      return found.every((item) => typeof item === 'string') ? joined(found, ',') : found;
    } catch (error) {
      const cause = templateErrorIn(error);
      if (cause?.missing) return new Undefined(cause.missing);
      // What provision lacks must not pass for something that was not found.
      if (!cause || errors === 'strict' || /^unknown |is not supported$/.test(cause.message)) throw error;
      return isTruthy(wantlist) ? [] : null;
    }
  };
  const query: Callable = (args, named) => lookup(args, new Map(named).set('wantlist', true));
  return { lookup, query, q: query };
}
