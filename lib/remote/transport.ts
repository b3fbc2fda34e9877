import type { Readable, Writable } from 'node:stream';

/** Everything needed to log in to one machine. Secrets are already resolved. */
export interface SshTarget {
  host: string;
  port?: number;
  user?: string;
  identityFile?: string;
  knownHosts?: string;
  hostKeyPolicy?: 'strict' | 'accept-new';
  /** `[user@]host[:port]`, several joined by commas. */
  jump?: string;
  password?: string;
  sudoPassword?: string;
  /** `auto` is the built-in client, and the system's ssh for what that cannot do. */
  transport?: 'auto' | 'ssh2' | 'openssh';
}

/** One running remote command. */
export interface RemoteProcess {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Settles after both output streams ended; without an exit status when the connection was lost. */
  ended: Promise<number | undefined>;
  /** After an end without a status: the cause, if the command never started. */
  failureToStart?(): Error | undefined;
}

/** Questions for the person at the terminal. Absent when there is none. */
export interface Prompter {
  confirm(question: string): Promise<boolean>;
  secret(question: string): Promise<string>;
}
