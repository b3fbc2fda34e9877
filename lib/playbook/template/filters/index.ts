import { suggest } from '../../../suggest.ts';
import { fail, TemplateError } from '../error.ts';
import { isAnsible, reserve } from '../rendering.ts';
import { shortName } from '../syntax/names.ts';
import { attributeOf } from '../values/access.ts';
import { entryOf, type Library } from '../values/signature.ts';
import {
  asText,
  blankAsNone,
  type Callable,
  defined,
  isTruthy,
  itemsOf,
  orUndefined,
  Undefined,
  type Value,
} from '../values/value.ts';
import { ADDRESS_FILTERS, ADDRESS_TESTS } from './addresses.ts';
import { CHOICE_FILTERS } from './choices.ts';
import { COMMENT_FILTERS } from './comment.ts';
import { ENCODING_FILTERS } from './encodings.ts';
import { JSON_FILTERS } from './json.ts';
import { LIST_FILTERS } from './lists.ts';
import { LOCAL_FILTERS, LOCAL_TESTS } from './local-files.ts';
import { MAPPING_FILTERS } from './mappings.ts';
import { MARKUP_FILTERS } from './markup.ts';
import { NUMBER_FILTERS } from './numbers.ts';
import { PASSWORD_FILTERS } from './password-hash.ts';
import { PATH_FILTERS, PATH_TESTS } from './paths.ts';
import { PATTERN_FILTERS, PATTERN_TESTS } from './patterns.ts';
import { RANDOM_FILTERS } from './random.ts';
import { RESULT_TESTS } from './results.ts';
import { SET_FILTERS, SET_TESTS } from './sets.ts';
import { SIZE_FILTERS } from './sizes.ts';
import { VALUE_TESTS } from './tests.ts';
import { TEXT_FILTERS } from './text.ts';
import { TIME_FILTERS } from './times.ts';
import { URL_FILTERS } from './urls.ts';
import { VERSION_FILTERS, VERSION_TESTS } from './versions.ts';
import { YAML_FILTERS } from './yaml.ts';

export const FILTERS: Library = {
  ...ADDRESS_FILTERS,
  ...CHOICE_FILTERS,
  ...COMMENT_FILTERS,
  ...ENCODING_FILTERS,
  ...JSON_FILTERS,
  ...LIST_FILTERS,
  ...LOCAL_FILTERS,
  ...MAPPING_FILTERS,
  ...MARKUP_FILTERS,
  ...NUMBER_FILTERS,
  ...PASSWORD_FILTERS,
  ...PATH_FILTERS,
  ...PATTERN_FILTERS,
  ...RANDOM_FILTERS,
  ...SET_FILTERS,
  ...SIZE_FILTERS,
  ...TEXT_FILTERS,
  ...TIME_FILTERS,
  ...URL_FILTERS,
  ...VERSION_FILTERS,
  ...YAML_FILTERS,
  // These call other filters and tests by name.
  map,
  select: selection(true, false),
  reject: selection(false, false),
  selectattr: selection(true, true),
  rejectattr: selection(false, true),
};

export const TESTS: Library = {
  ...ADDRESS_TESTS,
  ...LOCAL_TESTS,
  ...PATH_TESTS,
  ...PATTERN_TESTS,
  ...RESULT_TESTS,
  ...SET_TESTS,
  ...VALUE_TESTS,
  ...VERSION_TESTS,
  filter: ([name = null]) => Object.hasOwn(FILTERS, shortName(asText(name))),
  test: ([name = null]) => Object.hasOwn(TESTS, shortName(asText(name))),
};

const TAKE_UNDEFINED = new Set(['default', 'd', 'mandatory', 'ternary', 'defined', 'undefined']);

export function applyFilter(name: string, args: Value[], named: Map<string, Value>): Value {
  const work = (): Value => apply('filter', FILTERS, name, args, named);
  // In Ansible, a filter passes an undefined value on, as in `size | int | default(1)`.
  return isAnsible() ? orUndefined(work) : work();
}

export function applyTest(name: string, args: Value[], named: Map<string, Value>): Value {
  return apply('test', TESTS, name, args, named);
}

function apply(kind: string, library: Library, name: string, args: Value[], named: Map<string, Value>): Value {
  const work = entryOf(library, name) ?? fail(`unknown ${kind} ${name}`, suggest(name, Object.keys(library)));
  try {
    if (TAKE_UNDEFINED.has(name)) return work(args, named);
    for (const value of named.values()) defined(value);
    const result = work(args.map(defined), named);
    for (const value of [args[0], result]) if (typeof value === 'string') reserve(value.length);
    return result;
  } catch (error) {
    if (error instanceof TemplateError && !error.missing) {
      error.message = `${name}: ${error.message}`;
      error.remedy ??= `Check what the ${kind} is given.`;
    }
    throw error;
  }
}

function map([list = null, name, ...args]: Value[], named: Map<string, Value>): Value {
  const items = isTruthy(list) ? itemsOf(list) : [];
  if (name !== undefined) return items.map((item) => applyFilter(shortName(asText(name)), [item, ...args], named));
  const path = named.get('attribute') ?? fail('expected the name of a filter, or attribute=');
  return items.map((item) => {
    const value = attributeOf(item, path);
    return value instanceof Undefined ? (named.get('default') ?? value) : value;
  });
}

function selection(keeps: boolean, hasAttribute: boolean): Callable {
  return ([list = null, ...rest], named) => {
    const [path = null, name, ...args] = hasAttribute ? rest : [null, ...rest];
    return (isTruthy(list) ? itemsOf(list) : []).filter((item) => {
      const value = attributeOf(item, path);
      return (
        isTruthy(
          name === undefined
            ? value
            : applyTest(
                shortName(asText(name)),
                [/defined|none/.test(asText(name)) ? value : blankAsNone(value), ...args],
                named,
              ),
        ) === keeps
      );
    });
  };
}
