import { fail } from '../error.ts';
import type { Callable, Value } from './value.ts';

/** Functions by the names that templates call them. */
export type Library = Record<string, Callable>;

const REMEDY = "Compare the call with Jinja's or Ansible's manual.";

/** A function whose arguments come by position or by name: `takes('value width?', (value, width = 80n) => ...)`. */
export function takes(signature: string, work: (...args: Value[]) => Value): Callable {
  return (args, named) => {
    const parameters = signature.split(' ').filter(Boolean);
    if (args.length > parameters.length) fail('too many arguments', REMEDY);
    const all = [...args];
    for (const [name, value] of named) {
      const index = parameters.findIndex((parameter) => parameter.replace('?', '') === name);
      if (index < args.length) fail(`unexpected argument "${name}"`, REMEDY);
      all[index] = value;
    }
    const missing = parameters.find((parameter, index) => !parameter.endsWith('?') && all[index] === undefined);
    return missing ? fail(`the argument "${missing}" is missing`, REMEDY) : work(...all);
  };
}

export function entryOf(library: Library, name: string): Callable | undefined {
  return Object.hasOwn(library, name) ? library[name] : undefined;
}
