import { readFileSync, statSync } from 'node:fs';

const MAX_FILE_MEGABYTES = 32;

/** Reads a file of the user's. Throws an error that `causeOf` words. */
export function readUserFile(path: string): Buffer {
  if (statSync(path).size > MAX_FILE_MEGABYTES * 1024 * 1024)
    throw new Error(`it is larger than ${MAX_FILE_MEGABYTES} MB`);
  return readFileSync(path);
}

/** UTF-8, or UTF-16 with a byte order mark. Bytes of another encoding become U+FFFD. */
export function decodeText(bytes: Buffer): string {
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)] ?? 'utf-8';
  return new TextDecoder(encoding).decode(bytes);
}
