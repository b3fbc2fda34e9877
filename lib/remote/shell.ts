import { NodeError } from '../errors.ts';
import { type Frame, FrameReader } from './frames.ts';
import type { RemoteProcess } from './transport.ts';

export interface Reply {
  status: number;
  stdout: Buffer;
  stderr: string;
}

export interface RequestOptions {
  /** The script's standard input. */
  payload?: Buffer;
  /** Counted from when the script starts. The node then ends one that has no payload, with the status `TIMED_OUT`. */
  timeoutSeconds?: number;
  /** Runs the script in the serving shell itself, which then keeps the descriptors that it opened. */
  takesLock?: boolean;
}

/** Runs scripts as root on one node, in order. Each call is one exchange; calls made together share a round trip. */
export interface Shell {
  run(script: string, options?: RequestOptions): Promise<Reply>;
  close(): void;
}

export const LEASE_SECONDS = 45;
export const LEASE_FILE = '/run/provision.lease';
/** The status of a request for a lock when that file cannot be written. */
export const NO_LEASE = 2;
const HEARTBEAT_MS = 10_000;
/** The status of `timeout`. */
export const TIMED_OUT = 124;
export const DEFAULT_TIMEOUT_SECONDS = 120;
// The node's own answer to a missed deadline says more, and keeps the connection.
const GRACE_SECONDS = 15;

interface Waiter {
  resolve(reply: Reply): void;
  reject(error: Error): void;
  timeoutSeconds: number;
}

/** The controller's end of shell/serve.sh. */
export class ServedShell implements Shell {
  readonly #process: RemoteProcess;
  readonly #disconnect: () => void;
  readonly #heartbeat: NodeJS.Timeout;
  readonly #waiters: Waiter[] = [];
  readonly #outputs: Frame[] = [];
  readonly #errors: Frame[] = [];
  #deadline: NodeJS.Timeout | undefined;
  #failure: NodeError | undefined;

  constructor(process: RemoteProcess, marker: string, disconnect: () => void) {
    this.#process = process;
    this.#disconnect = disconnect;
    this.#collect(process.stdout, marker, this.#outputs);
    this.#collect(process.stderr, marker, this.#errors);
    this.#heartbeat = setInterval(() => process.stdin.write(header(0, 0, 0)), HEARTBEAT_MS).unref();
    void process.ended.then(() => this.#fail('the connection was lost'));
  }

  run(script: string, options: RequestOptions = {}): Promise<Reply> {
    if (this.#failure) return Promise.reject(this.#failure);
    // The shell would drop it, and fill the script up from the next request.
    if (script.includes('\0')) return Promise.reject(new RangeError('a script cannot hold a NUL character'));
    const { payload = Buffer.alloc(0), timeoutSeconds = DEFAULT_TIMEOUT_SECONDS, takesLock } = options;
    // Command substitution drops final newlines, so the last line is a comment sign.
    const text = Buffer.from(`${script}\n#\n`);
    const head = header(text.length, takesLock ? 'lock' : payload.length, timeoutSeconds);
    this.#process.stdin.write(Buffer.concat([head, text, payload]));
    return new Promise((resolve, reject) => {
      if (this.#waiters.push({ resolve, reject, timeoutSeconds }) === 1) this.#timeNext();
    });
  }

  close(): void {
    this.#fail('the connection was closed');
  }

  #collect(stream: NodeJS.ReadableStream, marker: string, frames: Frame[]): void {
    const reader = new FrameReader(marker);
    stream.on('data', (chunk: Buffer) => {
      frames.push(...reader.push(chunk));
      this.#deliver();
    });
  }

  #deliver(): void {
    while (this.#outputs[0] && this.#errors[0]) {
      const { status, body: stdout } = this.#outputs[0];
      this.#waiters.shift()?.resolve({ status, stdout, stderr: String(this.#errors[0].body) });
      this.#outputs.shift();
      this.#errors.shift();
      this.#timeNext();
    }
  }

  // Requests run in order, so one that waits behind another has not started.
  #timeNext(): void {
    clearTimeout(this.#deadline);
    const seconds = this.#waiters[0]?.timeoutSeconds;
    if (seconds === undefined) return;
    const giveUp = (): void => this.#fail(`the node did not answer within ${seconds} s`);
    this.#deadline = setTimeout(giveUp, (seconds + GRACE_SECONDS) * 1000);
  }

  #fail(message: string): void {
    if (this.#failure) return;
    this.#failure = new NodeError(message, {
      remedy:
        'A change that had begun finishes or undoes itself on the node. Check the node and run the command again.',
    });
    clearInterval(this.#heartbeat);
    clearTimeout(this.#deadline);
    for (const waiter of this.#waiters.splice(0)) waiter.reject(this.#failure);
    this.#disconnect();
  }
}

function header(scriptBytes: number, payloadBytes: number | 'lock', seconds: number): Buffer {
  return Buffer.from(`${scriptBytes} ${payloadBytes} ${Math.ceil(seconds)}\n`);
}
