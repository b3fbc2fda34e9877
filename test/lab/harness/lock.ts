import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { LOCK } from './paths.ts';
import { announce } from './support.ts';

export async function withLock<T>(work: () => Promise<T>) {
  let release = await acquire('--nonblock');
  if (!release) {
    announce('another run is using the lab; waiting for it to finish');
    release = await acquire();
  }
  if (!release) throw new Error(`Cannot lock ${LOCK}.`);
  try {
    return await work();
  } finally {
    await release();
  }
}

/** The holder is a `cat` that reads from this process, so the lock frees itself however this process ends. */
async function acquire(...flags: string[]) {
  // Detached, so that Ctrl-C does not free the lock before the lab is down.
  const holder = spawn('flock', [...flags, LOCK, 'sh', '-c', 'echo locked && exec cat'], {
    detached: true,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const ended = once(holder, 'exit');
  const locked = await Promise.race([once(holder.stdout, 'data').then(() => true), ended.then(() => false)]);
  if (!locked) return undefined;
  return async () => {
    holder.stdin.end();
    await ended;
  };
}
