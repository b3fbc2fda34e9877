import { isUtf8 } from 'node:buffer';
import { createSinglebyteDecoder, createSinglebyteEncoder } from '@exodus/bytes/single-byte.js';
import { attempt, NodeError } from '../../../../errors.ts';
import { typed } from '../../params.ts';

/** Both throw a NodeError for what the encoding cannot hold. */
export interface Encoding {
  decode: (content: Buffer) => string;
  encode: (text: string) => Buffer;
}

export const encoding = typed('an encoding such as utf-8, utf-16-le, latin-1, iso-8859-15 or windows-1252', (given) =>
  encodingCalled(String(given)),
);

/** For a file whose encoding nobody has named. Latin-1 carries any bytes through a string unharmed. */
export function encodingOf(content: Buffer | undefined): Encoding {
  return native(!content || isUtf8(content) ? 'utf8' : 'latin1');
}

function encodingCalled(given: string): Encoding | undefined {
  const name = given
    .toLowerCase()
    .replaceAll(/[-_ ]/g, '')
    .replace(/^(latin1|(us)?ascii)$/, 'iso88591')
    .replace(/^iso8859/, 'iso-8859-')
    .replace(/^(cp|windows)/, 'windows-')
    .replace(/^koi8/, 'koi8-');
  if (name === 'utf8')
    return checked(
      given,
      (content) => (isUtf8(content) ? String(content) : undefined),
      (text) => Buffer.from(text),
    );
  if (name === 'utf16le') return native('utf16le');
  return attempt(() => checked(given, createSinglebyteDecoder(name), createSinglebyteEncoder(name)));
}

function native(name: BufferEncoding): Encoding {
  return { decode: (content) => content.toString(name), encode: (text) => Buffer.from(text, name) };
}

function checked(
  name: string,
  decode: (content: Buffer) => string | undefined,
  encode: (text: string) => Uint8Array,
): Encoding {
  const refuse = (message: string): never => {
    throw new NodeError(message, { remedy: 'Name another encoding.' });
  };
  return {
    decode: (content) => attempt(() => decode(content)) ?? refuse(`the file is not in ${name}`),
    encode: (text) => Buffer.from(attempt(() => encode(text)) ?? refuse(`${name} lacks a character of the text`)),
  };
}
