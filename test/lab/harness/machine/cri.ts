import { connect, type IncomingHttpHeaders } from 'node:http2';
import { createConnection } from 'node:net';
import { REGISTRY_IMAGE } from '../topology.ts';
import { waitFor } from '../wait-for.ts';
import { initPid } from './exec.ts';

const CALL_TIMEOUT_MS = 60_000;

/** A pull by the daemon itself. `ctr pull` runs in the client, and proves nothing about the daemon's proxy or trust. */
export async function pull(name: string, image = REGISTRY_IMAGE) {
  // After a restart, systemd reports containerd as started a moment before CRI serves.
  await waitFor(`containerd on ${name}`, () => criAnswers(name), { timeout: 10_000 });
  const imageSpec = firstField(Buffer.from(image));
  return callImageService(name, 'PullImage', firstField(imageSpec));
}

export async function criAnswers(name: string) {
  return (await callImageService(name, 'ListImages', Buffer.alloc(0))).ok;
}

// containerd before 1.6 has only the older version of CRI.
async function callImageService(name: string, method: string, message: Buffer) {
  const answer = await call(name, `v1.ImageService/${method}`, message);
  return answer.message.startsWith('unknown service') ? call(name, `v1alpha2.ImageService/${method}`, message) : answer;
}

function call(name: string, method: string, message: Buffer) {
  const socket = `/proc/${initPid(name)}/root/run/containerd/containerd.sock`;
  const session = connect('http://localhost', { createConnection: () => createConnection(socket) });
  return new Promise<{ ok: boolean; message: string }>((resolve, reject) => {
    session.on('error', reject);
    const request = session.request(
      {
        ':method': 'POST',
        ':path': `/runtime.${method}`,
        'content-type': 'application/grpc',
        te: 'trailers',
      },
      { signal: AbortSignal.timeout(CALL_TIMEOUT_MS) },
    );
    // gRPC puts the status in the trailers, or in the headers when there is no body.
    const readStatus = ({ 'grpc-status': status, 'grpc-message': text = '' }: IncomingHttpHeaders) => {
      if (status !== undefined) resolve({ ok: status === '0', message: decodeURIComponent(String(text)) });
    };
    request.on('response', readStatus).on('trailers', readStatus).on('error', reject);
    request.on('close', () => reject(new Error(`containerd on ${name} ended ${method} without a status.`)));
    request.resume().end(grpcFrame(message));
  }).finally(() => session.destroy());
}

/** A protobuf message whose field 1 holds these bytes. */
function firstField(bytes: Buffer) {
  return Buffer.concat([Buffer.from([0x0a, ...varint(bytes.length)]), bytes]);
}

function varint(value: number): number[] {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...varint(value >> 7)];
}

function grpcFrame(message: Buffer) {
  const header = Buffer.alloc(5);
  header.writeUInt32BE(message.length, 1);
  return Buffer.concat([header, message]);
}
