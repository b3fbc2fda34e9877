import { connect } from 'node:net';
import { WireReader } from './wire.ts';

const REQUEST_IDENTITIES = Buffer.from([0, 0, 0, 1, 11]);
const IDENTITIES_ANSWER = 12;
const TIMEOUT_MS = 10_000;

/** An agent's public keys; none when it is broken. ssh2's own list silently leaves out certificates and FIDO keys. */
export function listAgentKeys(path: string): Promise<Buffer[]> {
  return new Promise((resolve) => {
    let answer = Buffer.alloc(0);
    const socket = connect({ path }, () => socket.write(REQUEST_IDENTITIES));
    socket.setTimeout(TIMEOUT_MS, () => socket.destroy());
    socket.on('error', () => resolve([])).on('close', () => resolve([]));
    socket.on('data', (chunk) => {
      answer = Buffer.concat([answer, chunk]);
      if (answer.length < 4 || answer.length < 4 + answer.readUInt32BE()) return;
      resolve(answer[4] === IDENTITIES_ANSWER ? keysIn(new WireReader(answer.subarray(9))) : []);
      socket.destroy();
    });
  });
}

function keysIn(reader: WireReader): Buffer[] {
  const keys: Buffer[] = [];
  while (!reader.isAtEnd) {
    keys.push(reader.string());
    // Its comment.
    reader.string();
  }
  return keys;
}
