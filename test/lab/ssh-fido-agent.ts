import { createHash, generateKeyPairSync, sign } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { WireReader } from '../../lib/remote/wire.ts';
import { scratchFolder } from '../support/scratch.ts';

const TYPE = 'sk-ssh-ed25519@openssh.com';
const APPLICATION = 'ssh:';
const [FAILURE, LIST, KEYS, SIGN, SIGNATURE] = [5, 11, 12, 13, 14];
const TOUCHED_ONCE = Buffer.from([1, 0, 0, 0, 1]);

/** An agent with one FIDO key, whose token is done in software. ssh and sshd cannot tell. */
export async function startFidoAgent() {
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const blob = strings(TYPE, Buffer.from(publicKey.export({ format: 'jwk' }).x, 'base64url'), APPLICATION);
  const answer = (request) => {
    if (request[4] === LIST) return [Buffer.from([KEYS, 0, 0, 0, 1]), strings(blob, 'token')];
    if (request[4] !== SIGN) return [Buffer.from([FAILURE])];
    const reader = new WireReader(request.subarray(5));
    const [, data] = [reader.string(), reader.string()];
    const signature = sign(null, Buffer.concat([sha256(APPLICATION), TOUCHED_ONCE, sha256(data)]), privateKey);
    return [Buffer.from([SIGNATURE]), strings(Buffer.concat([strings(TYPE, signature), TOUCHED_ONCE]))];
  };
  const server = createServer((client) => {
    let request = Buffer.alloc(0);
    client.on('error', () => {});
    client.on('data', (chunk) => {
      request = Buffer.concat([request, chunk]);
      if (request.length < 4 + request.readUInt32BE()) return;
      client.write(strings(Buffer.concat(answer(request))));
      request = Buffer.alloc(0);
    });
  });
  const socket = join(scratchFolder(), 'agent');
  await once(server.listen(socket).unref(), 'listening');
  return { socket, publicKey: `${TYPE} ${blob.toString('base64')}` };
}

function strings(...values) {
  return Buffer.concat(
    values.flatMap((value) => {
      const length = Buffer.alloc(4);
      length.writeUInt32BE(Buffer.byteLength(value));
      return [length, Buffer.from(value)];
    }),
  );
}

function sha256(data) {
  return createHash('sha256').update(data).digest();
}
