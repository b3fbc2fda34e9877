import { createHash } from 'node:crypto';
import { closeSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { BULK_BYTES } from './file-content.ts';
import type { FileContent } from './resource.ts';

/** A file of the controller as the content of `file()`. A large one is only measured here, and streamed later. */
export function localFile(path: string): Pick<FileContent, 'content' | 'bulk'> {
  const { size } = statSync(path);
  if (size < BULK_BYTES) return { content: readFileSync(path) };
  const hash = createHash('sha256');
  const chunk = Buffer.alloc(BULK_BYTES);
  const descriptor = openSync(path, 'r');
  try {
    for (let length; (length = readSync(descriptor, chunk)) > 0; ) hash.update(chunk.subarray(0, length));
  } finally {
    closeSync(descriptor);
  }
  return { content: Buffer.alloc(0), bulk: { on: 'controller', path, size, digest: hash.digest('hex') } };
}
