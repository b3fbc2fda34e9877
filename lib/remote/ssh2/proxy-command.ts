import { Duplex } from 'node:stream';
import { startDetached } from '../child.ts';
import { localShell } from '../config/account.ts';

/** Runs a ProxyCommand as OpenSSH does. The stream ends only when all its complaints are in. */
export function runProxyCommand(command: string): { stream: Duplex; complaints(): string } {
  const child = startDetached(localShell(), ['-c', `exec ${command}`]);
  const { stdin, stdout } = child.process;
  const stream = new Duplex({
    allowHalfOpen: false,
    read: () => void stdout.resume(),
    write: (chunk: Buffer, _encoding, done) => void stdin.write(chunk, () => done()),
    destroy(error, done) {
      child.close();
      done(error);
    },
  });
  stdout.on('data', (chunk: Buffer) => stream.push(chunk) || stdout.pause());
  void child.ended.then(() => stream.push(null));
  return { stream, complaints: () => child.complaints() };
}
