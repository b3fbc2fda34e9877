import { once } from 'node:events';
import type { Duplex } from 'node:stream';
import type { Client } from 'ssh2';
import { LOGIN_TIMEOUT_SECONDS, type SshClient } from '../client.ts';
import { jumpHostCannotReach, NO_ANSWER, noSession } from '../failures.ts';
import type { Login } from '../login.ts';
import type { RemoteProcess } from '../transport.ts';
import { logIn } from './log-in.ts';

/** The built-in client. */
export const ssh2Client: SshClient = {
  async start(login, command, credentials, through) {
    const link = await logIn(login, credentials, through);
    try {
      return { ...(await exec(link.client, command)), close: () => link.close() };
    } catch (error) {
      link.close();
      throw noSession((error as Error).message);
    }
  },
  async share(login, credentials, through) {
    const link = await logIn(login, credentials, through);
    return {
      openTunnel: (to) =>
        openTunnel(link.client, to).catch((error: Error) => {
          throw jumpHostCannotReach(to, error.message.replace(/^.*Channel open failure: /, ''));
        }),
      ended: new Promise<void>((resolve) => link.client.once('close', resolve)),
      close: () => link.close(),
    };
  },
};

function exec(client: Client, command: string): Promise<RemoteProcess> {
  return new Promise((resolve, reject) => {
    client.exec(command, (error, channel) => {
      if (error) return reject(error);
      // ssh2 closes the channel without waiting for the end of stderr.
      const ended = Promise.all([once(channel, 'close'), once(channel.stderr, 'end')]).then(
        ([[status]]) => (typeof status === 'number' ? status : undefined),
        () => undefined,
      );
      channel.on('error', () => client.destroy());
      resolve({ stdin: channel, stdout: channel, stderr: channel.stderr, ended });
    });
  });
}

function openTunnel(jumpHost: Client, { host, port }: Login): Promise<Duplex> {
  return new Promise((resolve, reject) => {
    // The jump host's own connect() takes two minutes to give up on a firewall that drops packets.
    setTimeout(() => reject(new Error(NO_ANSWER)), LOGIN_TIMEOUT_SECONDS * 1000).unref();
    jumpHost.forwardOut('127.0.0.1', 0, host, port, (error, tunnel) => (error ? reject(error) : resolve(tunnel)));
  });
}
