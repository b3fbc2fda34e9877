import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { causeOf, NodeError } from '../../errors.ts';

// The path of a socket has room for about 100 bytes, and ssh adds 17 of its own.
const LONGEST_PARENT = 55;

let folder: string | undefined;
let count = 0;

/** A new path for a socket or a log, in a private folder that goes when this process does. */
export function privatePath(): string {
  folder ??= makeFolder(Buffer.byteLength(tmpdir()) > LONGEST_PARENT ? '/tmp' : tmpdir());
  return join(folder, String(++count));
}

function makeFolder(parent: string): string {
  try {
    const made = mkdtempSync(join(parent, 'provision-'));
    process.once('exit', () => rmSync(made, { recursive: true, force: true }));
    return made;
  } catch (error) {
    throw new NodeError(`cannot make a folder for ssh in ${parent}: ${causeOf(error)}`, {
      remedy: 'Set TMPDIR to a folder that you can write.',
    });
  }
}
