import { createReadStream } from 'node:fs';
import { causeOf, NodeError } from '../../errors.ts';
import { commandLine, quote } from '../../remote/quote.ts';
import type { Reply, Shell } from '../../remote/shell.ts';
import { type Bulk, STATE_FOLDER } from '../../resources/resource.ts';
import { type FileWrite, WRITE_REMEDY } from './script.ts';

const INBOX = `${STATE_FOLDER}/inbox`;
const CHUNK_BYTES = 1024 * 1024;
// Enough to keep a link with some latency busy. It bounds the memory that one node takes.
const CHUNKS_IN_FLIGHT = 3;

/** Streams the controller's large files to the node, where `fetchBulk` finds them. */
export async function uploadBulk(shell: Shell, writes: FileWrite[]): Promise<void> {
  const uploads = writes.flatMap(({ after, source }) =>
    after?.bulk?.on === 'controller' ? { ...after.bulk, source } : [],
  );
  if (uploads.length === 0) return;
  const inFlight: Promise<Reply | NodeError>[] = [];
  const send = (script: string, payload?: Buffer): number =>
    inFlight.push(shell.run(script, { payload, timeoutSeconds: 600 }).catch((error: NodeError) => error));
  const awaitOldest = async (): Promise<void> => {
    const reply = await inFlight.shift();
    if (reply instanceof Error) throw reply;
    if (reply?.status)
      throw new NodeError(`writing to ${INBOX} failed`, { output: reply.stderr, remedy: WRITE_REMEDY });
  };
  try {
    send(`rm -rf ${INBOX} && mkdir -p ${INBOX}`);
    for (const { path, source } of uploads) {
      for await (const chunk of createReadStream(path, { highWaterMark: CHUNK_BYTES })) {
        send(`cat >>${quote(`${INBOX}/${source}`)}`, chunk);
        if (inFlight.length >= CHUNKS_IN_FLIGHT) await awaitOldest();
      }
    }
    while (inFlight.length > 0) await awaitOldest();
  } catch (error) {
    await shell.run(`rm -rf ${INBOX}`).catch(() => undefined);
    throw error instanceof NodeError ? error : new NodeError(`a file to upload cannot be read: ${causeOf(error)}`);
  }
}

/** The line for shell/stage.sh that brings large content into the transaction's folder under this name. */
export function fetchBulk({ on, path, digest }: Bulk, name: string): string {
  return commandLine('fetch', ...(on === 'node' ? ['cp', path] : ['mv', `${INBOX}/${name}`]), name, digest);
}
