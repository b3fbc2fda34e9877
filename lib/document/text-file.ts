import { closeSync, openSync, readSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { causeOf, InputError } from '../errors.ts';
import { LIMITS } from './limits.ts';

/** Reads a file of the user's. Throws an error that `causeOf` words. */
export function readUserFile(path: string): Buffer {
  const descriptor = openSync(path, 'r');
  try {
    // Counted while reading, since a pipe has no size.
    const chunks: Buffer[] = [];
    for (let size = 0; size <= LIMITS.megabytes * 1024 * 1024; ) {
      const chunk = Buffer.allocUnsafe(65_536);
      const length = readSync(descriptor, chunk);
      if (length === 0) return Buffer.concat(chunks);
      chunks.push(chunk.subarray(0, length));
      size += length;
    }
    throw new Error(`it is larger than ${LIMITS.megabytes} MB`);
  } finally {
    closeSync(descriptor);
  }
}

/** UTF-8, or UTF-16 with a byte order mark. Bytes of another encoding become U+FFFD. */
export function decodeText(bytes: Buffer): string {
  return legacyHookDecode(bytes);
}

/** The text of a file that the user named, or an InputError. */
export function readSource(file: string, remedy?: string): string {
  try {
    return decodeText(readUserFile(file));
  } catch (error) {
    throw new InputError({ place: file, message: `cannot be read: ${causeOf(error)}`, remedy });
  }
}

/** Text that goes to a node. A checkout on Windows must not put carriage returns into its scripts. */
export function readLines(file: string): string {
  const decoded = decodeText(readUserFile(file));
  if (decoded.includes('\uFFFD')) throw new Error('it holds bytes that are not UTF-8');
  return decoded.replaceAll('\r\n', '\n');
}
