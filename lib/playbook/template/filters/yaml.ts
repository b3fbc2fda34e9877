import { type Document, parseAllDocuments, type Tags } from 'yaml';
import { fail } from '../error.ts';
import { spend } from '../rendering.ts';
import { type Library, takes } from '../values/signature.ts';
import { asInteger, asKey, type Callable, isTruthy, type Value } from '../values/value.ts';
import { yamlOf } from './yaml-text.ts';

export const YAML_FILTERS: Library = {
  to_yaml: writer(2n, null),
  to_nice_yaml: writer(4n, false),
  from_yaml: takes('value', (value) => {
    if (typeof value !== 'string') return value;
    const [first = null, ...others] = documentsIn(value);
    return others.length > 0 ? fail('the text has several documents', 'Use `from_yaml_all`.') : first;
  }),
  from_yaml_all: takes('value', (value) => (typeof value === 'string' ? documentsIn(value) : (value ?? []))),
};

export function valueOfYaml(document: Document): Value {
  const refuse = (): never => fail('the text is not valid YAML', 'Check the value that it comes from.');
  if (document.errors.length > 0) refuse();
  let data: unknown;
  try {
    data = document.toJS({ mapAsMap: true });
  } catch {
    refuse();
  }
  return checked(data);
}

function checked(data: unknown): Value {
  spend();
  if (Array.isArray(data)) return data.map(checked);
  if (data instanceof Map) return new Map([...data].map(([key, item]) => [asKey(checked(key)), checked(item)]));
  return typeof data === 'object' && data !== null
    ? fail('the text has a YAML tag that is not supported')
    : (data as Value);
}

function documentsIn(text: string): Value[] {
  if (/(?![\t\n\r\x85])\p{Cc}/u.test(text)) fail('the text holds a control character, which YAML does not allow');
  return parseAllDocuments(text, { version: '1.1', intAsBigInt: true, uniqueKeys: false, customTags: asInPython }).map(
    valueOfYaml,
  );
}

/** Python reads neither `y` and `n` as booleans, nor `1e3` as a number. Dates stay text. */
function asInPython(tags: Tags): Tags {
  return tags.flatMap((tag): Tags => {
    if (typeof tag === 'string' || !tag.test) return [tag];
    if (tag.tag.endsWith(':timestamp')) return [];
    const only = tag.tag.endsWith(':bool')
      ? '(?=..)'
      : tag.tag.endsWith(':float')
        ? '(?=.*\\.)(?=.*[\\dfFnN])(?!.*[eE]\\d)'
        : '';
    return [{ ...tag, test: new RegExp(`^${only}(?:${tag.test.source})`) }];
  });
}

function writer(usualIndent: Value, usualFlow: Value): Callable {
  return takes(
    'value indent? default_flow_style? sort_keys? width? explicit_start?',
    (value, indent = usualIndent, flow = usualFlow, sortsKeys = true, width = 80n, hasStart = false) =>
      yamlOf(value, {
        indent: asInteger(indent) > 1 && asInteger(indent) < 10 ? asInteger(indent) : 2,
        flow: flow === null ? undefined : isTruthy(flow),
        sortsKeys: isTruthy(sortsKeys),
        width: asInteger(width),
        hasStart: isTruthy(hasStart),
      }),
  );
}
