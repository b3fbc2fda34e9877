import { createHash } from 'node:crypto';
import { quote } from '../../../remote/quote.ts';
import { fail } from '../error.ts';
import { isAnsible, joined } from '../rendering.ts';
import { printed, textOf } from '../values/print.ts';
import { type Library, takes } from '../values/signature.ts';
import { asText, itemsOf, pairsOf, type Value } from '../values/value.ts';
import { ofText } from './text.ts';

const HASHES = ['md5', 'sha1', 'sha224', 'sha256', 'sha384', 'sha512'];
const ENTITIES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&#34;',
  "'": '&#39;',
  '/': '/',
};
const OWN_ENTITIES: Record<string, string> = { ...ENTITIES, '"': '&quot;', "'": '&#x27;', '/': '&#x2f;' };

const escape = ofText('', (text) =>
  text.replaceAll(/[&<>"'/]/g, (one) => (isAnsible() ? ENTITIES : OWN_ENTITIES)[one] ?? one),
);
const sha1 = ofText('', (text) => hash(text, 'sha1'));

export const ENCODING_FILTERS: Library = {
  escape,
  e: escape,
  quote: takes('value', (value) => {
    // provision's dialect joins a list with commas.
    const parts = Array.isArray(value) && !isAnsible() ? value : [value];
    const text = joined(
      parts.map((part) => (part === null ? '' : textOf(part))),
      ',',
    );
    if (text.includes('\0')) fail('a shell word cannot hold a NUL character');
    if (!isAnsible()) return quote(text);
    return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'"'"'`)}'`;
  }),
  b64encode: ofText('encoding?', (text, encoding = 'utf-8') =>
    Buffer.from(text, encodingOf(encoding)).toString('base64'),
  ),
  b64decode: ofText('encoding?', (text, encoding = 'utf-8') =>
    Buffer.from(text, 'base64').toString(encodingOf(encoding)),
  ),
  hash: ofText('hashtype?', (text, type = 'sha1') => hash(text, asText(type))),
  md5: ofText('', (text) => hash(text, 'md5')),
  sha1,
  checksum: sha1,
  urlencode: takes('value', (value) => {
    if (!(value instanceof Map) && !Array.isArray(value))
      return percentEncoded(isAnsible() ? value : printed(value)).replaceAll('%2F', '/');
    const pairs = value instanceof Map ? pairsOf(value) : itemsOf(value).map(itemsOf);
    if (pairs.some(({ length }) => length !== 2)) fail('expected pairs of a key and a value');
    const query = joined(
      pairs.map((pair) => pair.map(percentEncoded).join('=')),
      '&',
    );
    return isAnsible() ? query.replaceAll('%20', '+') : query.replaceAll('%2F', '/');
  }),
};

function hash(text: string, type: string): string {
  if (!HASHES.includes(type)) fail(`expected one of ${HASHES.join(', ')}`);
  return createHash(type).update(text).digest('hex');
}

export function encodingOf(name: Value): BufferEncoding {
  const word = asText(name).toLowerCase().replaceAll(/[-_]/g, '');
  return word === 'utf8' || word === 'utf16le' || word === 'latin1'
    ? word
    : fail('expected utf-8, utf-16-le or latin-1');
}

function percentEncoded(value: Value): string {
  return textOf(value).replaceAll(/[^\w.~-]+/g, (text) =>
    Buffer.from(text).toString('hex').toUpperCase().replaceAll(/../g, '%$&'),
  );
}
