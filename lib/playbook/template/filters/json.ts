import { createRequire } from 'node:module';
import { parseDocument } from 'yaml';
import { fail, TemplateError } from '../error.ts';
import { isAnsible, joined, spend } from '../rendering.ts';
import { repeat } from '../values/arithmetic.ts';
import { fromData } from '../values/data.ts';
import { floatText } from '../values/print.ts';
import { type Library, takes } from '../values/signature.ts';
import {
  asInteger,
  asText,
  type Callable,
  defined,
  isTruthy,
  itemsOf,
  mismatch,
  pairsOf,
  type Value,
} from '../values/value.ts';
import { sorted, sortKey } from './lists.ts';
import { withDeadline } from './python-pattern.ts';
import { valueOfYaml } from './yaml.ts';

interface Layout {
  indent: string | undefined;
  sortsKeys: boolean;
  isAscii: boolean;
  comma: string;
  colon: string;
}

export const JSON_FILTERS: Library = {
  to_json: writer(null, false),
  to_nice_json: writer(4n, true),
  tojson: takes('value indent?', (value, indent = null) =>
    asText(
      writer(indent === true ? 2n : indent === false && !isAnsible() ? null : indent, true)([value], new Map()),
    ).replaceAll(/[<>&']/g, escaped),
  ),
  json_query: takes('data expr', (value, query) => {
    const [data, text] = [JSON.parse(asText(writer(null, false)([value], new Map()))), asText(query)];
    const library: { search(data: unknown, query: string, options: object): unknown } = createRequire(import.meta.url)(
      '@jmespath-community/jmespath',
    );
    let found: unknown;
    try {
      withDeadline('the query', () => (found = library.search(data, text, { enable_legacy_literals: true })));
    } catch (error) {
      throw error instanceof TemplateError
        ? error
        : new TemplateError('the query is no JMESPath, or does not fit the data');
    }
    return fromData(found);
  }),
  from_json: takes('value', (value) => {
    const text = asText(value);
    try {
      JSON.parse(text);
    } catch {
      fail('the text is not valid JSON', 'Check the value that it comes from.');
    }
    // JSON.parse tells neither 1.0 from 1, nor the order of keys that are numbers.
    return valueOfYaml(parseDocument(text, { schema: 'json', intAsBigInt: true, uniqueKeys: false }));
  }),
};

function writer(usualIndent: Value, usuallySorts: boolean): Callable {
  return takes(
    'value indent? sort_keys? ensure_ascii? separators?',
    (value, indent = usualIndent, sortsKeys = usuallySorts, isAscii = isAnsible(), separators = null) => {
      // provision's dialect writes JSON without spaces.
      const usual = indent !== null ? [',', ': '] : isAnsible() ? [', ', ': '] : [',', ':'];
      const [comma = '', colon = ''] = itemsOf(separators ?? usual).map(asText);
      const margin = indent === null ? undefined : typeof indent === 'string' ? indent : repeat(' ', asInteger(indent));
      return jsonOf(
        value,
        { indent: margin, sortsKeys: isTruthy(sortsKeys), isAscii: isTruthy(isAscii), comma, colon },
        '\n',
      );
    },
  );
}

function jsonOf(given: Value, layout: Layout, newline: string): string {
  spend();
  const value = defined(given);
  if (typeof value === 'string')
    return layout.isAscii ? JSON.stringify(value).replaceAll(/[^ -~]/g, escaped) : JSON.stringify(value);
  if (typeof value === 'number') return isAnsible() ? floatText(value) : JSON.stringify(value);
  if (value === null || typeof value === 'bigint' || typeof value === 'boolean') return String(value);
  const [inner, outer] = layout.indent === undefined ? ['', ''] : [newline + layout.indent, newline];
  const block = (parts: string[]): string =>
    parts.length === 0 ? '' : inner + joined(parts, layout.comma + inner) + outer;
  if (Array.isArray(value)) return `[${block(value.map((item) => jsonOf(item, layout, inner)))}]`;
  if (!(value instanceof Map)) return mismatch('data', value);
  const pairs = layout.sortsKeys ? sorted(pairsOf(value), (pair) => sortKey(pair, true, 0n), false) : pairsOf(value);
  const entry = ([key = null, item = null]: Value[]): string =>
    jsonOf(typeof key === 'string' ? key : jsonOf(key, layout, ''), layout, '') +
    layout.colon +
    jsonOf(item, layout, inner);
  return `{${block((pairs as Value[][]).map(entry))}}`;
}

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}
