import { createHash } from 'node:crypto';
import { quote } from '../../../remote/quote.ts';
import { fail } from '../error.ts';
import { isAnsible, joined } from '../rendering.ts';
import { printed, textOf } from '../values/print.ts';
import { type Library, takes } from '../values/signature.ts';
import { asText, itemsOf, pairsOf, type Value } from '../values/value.ts';
import { flatText, ofText } from './text.ts';

const HASHES = ['md5', 'sha1', 'sha224', 'sha256', 'sha384', 'sha512'];
const ANSIBLES_NAMESPACE = '361e6d51-faec-444a-9079-341386da8e2e';

const sha1 = ofText('', (text) => hash(text, 'sha1'));

export const ENCODING_FILTERS: Library = {
  quote: takes('value', (value) => {
    const text = value === null ? '' : flatText(value);
    if (text.includes('\0')) fail('a shell word cannot hold a NUL character');
    if (!isAnsible()) return quote(text);
    return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'"'"'`)}'`;
  }),
  b64encode: takes('value encoding?', (value, encoding = 'utf-8') =>
    Buffer.from(flatText(value), encodingOf(encoding)).toString('base64'),
  ),
  b64decode: ofText('encoding?', (text, encoding = 'utf-8') =>
    Buffer.from(text, 'base64').toString(encodingOf(encoding)),
  ),
  hash: ofText('hashtype?', (text, type = 'sha1') => hash(text, asText(type))),
  md5: ofText('', (text) => hash(text, 'md5')),
  sha1,
  checksum: sha1,
  to_uuid: ofText('namespace?', (text, namespace = ANSIBLES_NAMESPACE) => {
    const bytes = Buffer.from(asText(namespace).replaceAll('-', ''), 'hex');
    if (bytes.length !== 16) fail('expected a UUID as the namespace');
    const digest = createHash('sha1').update(bytes).update(text).digest();
    // Version 5, in the variant of RFC 4122.
    digest.writeUInt8((digest.readUInt8(6) & 0x0f) | 0x50, 6);
    digest.writeUInt8((digest.readUInt8(8) & 0x3f) | 0x80, 8);
    return digest.toString('hex', 0, 16).replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  }),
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
