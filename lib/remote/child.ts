import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';

export interface Child {
  process: ChildProcessWithoutNullStreams;
  /** Gives the exit status once the output has been read; none after a signal. */
  ended: Promise<number | undefined>;
  /** The end of what it has written to standard error. */
  complaints(): string;
  close(): void;
}

const KEPT_CHARACTERS = 4000;
const LAST_OUTPUT_MS = 1000;

/** Starts a program in a session of its own: Ctrl-C at the terminal must not cut a connection with a change in flight. */
export function startDetached(program: string, args: string[], env = process.env): Child {
  const child = spawn(program, args, { detached: true, env });
  let complaints = '';
  let hasExited = false;
  const stopGroup = (): void => {
    try {
      if (!hasExited && child.pid !== undefined) process.kill(-child.pid);
    } catch {
      // Nothing is left of it.
    }
  };
  const release = (): void => {
    for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
    child.unref();
  };
  // A write may race with its end, which `ended` reports.
  child.stdin.on('error', () => {});
  child.stderr.on('data', (chunk: Buffer) => (complaints = (complaints + chunk.toString()).slice(-KEPT_CHARACTERS)));
  child.on('error', (error) => (complaints += error.message));
  child.on('exit', () => {
    stopGroup();
    hasExited = true;
    // A daemon that it started may keep the pipes open.
    setTimeout(release, LAST_OUTPUT_MS).unref();
  });
  return {
    process: child,
    ended: new Promise((resolve) => child.on('close', (status) => resolve(status ?? undefined))),
    complaints: () => complaints,
    close() {
      stopGroup();
      release();
    },
  };
}
