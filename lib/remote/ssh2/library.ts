import { createRequire } from 'node:module';
import type ssh2 from 'ssh2';

/** ssh2 takes 40 ms to load, which is better spent while the nodes answer than before they are called. */
export function loadSsh2(): typeof ssh2 {
  return createRequire(import.meta.url)('ssh2') as typeof ssh2;
}
