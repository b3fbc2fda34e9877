import { once } from 'node:events';
import type { Duplex } from 'node:stream';
import ssh2, { type Client } from 'ssh2';
import { errorCode, NodeError } from '../errors.ts';
import type { HostKeys } from './host-keys.ts';
import type { Identities } from './identities.ts';
import type { Login } from './ssh-config.ts';
import type { Connection } from './transport.ts';

const LOGIN_TIMEOUT_SECONDS = 20;

export interface Credentials {
  hostKeys: HostKeys;
  identities: Identities;
}

/** Logs in, directly or over `tunnel`. */
export function logIn(login: Login, { hostKeys, identities }: Credentials, tunnel?: Duplex): Promise<Client> {
  return new Promise((resolve, reject) => {
    const client = new ssh2.Client();
    client.on('ready', () => resolve(client));
    // This listener stays: ssh2 may report more than once, and an unheard error ends the process.
    client.on('error', (error) => {
      // After a broken agent ssh2 goes on to the next method.
      if (error.level === 'agent') return;
      reject(error.level === 'client-authentication' ? identities.explainRefusal(login) : explainFailure(login, error));
      client.destroy();
    });
    client.on('close', () => reject(explainFailure(login, new Error('the server closed the connection'))));
    client.connect({
      host: login.host,
      port: login.port,
      sock: tunnel,
      username: login.user,
      authHandler: identities.methods(login),
      // ssh2 refuses only on a literal false, returned at once.
      hostVerifier: (key: Buffer): boolean => {
        try {
          hostKeys.verify(login, key);
          return true;
        } catch (error) {
          reject(error);
          return false;
        }
      },
      algorithms: {
        serverHostKey: hostKeys.algorithms(login),
        hmac: ['hmac-sha2-256-etm@openssh.com', 'hmac-sha2-512-etm@openssh.com', 'hmac-sha2-256', 'hmac-sha2-512'],
      },
      readyTimeout: LOGIN_TIMEOUT_SECONDS * 1000,
      keepaliveInterval: 5000,
      keepaliveCountMax: 4,
    });
    // Without this every exchange stalls for 40 ms.
    client.setNoDelay(true);
  });
}

export function openTunnel(jumpHost: Client, { host, port }: Login): Promise<Duplex> {
  return new Promise((resolve, reject) => {
    const refuse = (error: Error): void =>
      reject(
        new NodeError(`the jump host cannot reach ${host} port ${port}: ${error.message}`, {
          remedy: 'Check that the node is up, and that the jump host allows TCP forwarding.',
        }),
      );
    try {
      jumpHost.forwardOut('127.0.0.1', 0, host, port, (error, tunnel) => (error ? refuse(error) : resolve(tunnel)));
    } catch (error) {
      refuse(error as Error);
    }
  });
}

export function asConnection(client: Client, user: string): Connection {
  return {
    user,
    start: (command) =>
      new Promise((resolve, reject) => {
        const refuse = (error: Error): void =>
          reject(
            new NodeError(`the server started no session: ${error.message}`, { remedy: "See the node's sshd log." }),
          );
        try {
          client.exec(command, (error, channel) => {
            if (error) return refuse(error);
            channel.on('error', () => client.destroy());
            // ssh2 closes the channel without waiting for the end of stderr.
            const ended = Promise.all([once(channel, 'close'), once(channel.stderr, 'end')]).then(
              ([[status]]) => (typeof status === 'number' ? status : undefined),
              () => undefined,
            );
            resolve({ stdin: channel, stdout: channel, stderr: channel.stderr, ended });
          });
        } catch (error) {
          refuse(error as Error);
        }
      }),
    close: () => hangUp(client),
  };
}

/** Says goodbye without waiting for an answer, which a dead link would never give. */
export function hangUp(client: Client): void {
  client.end();
  setImmediate(() => client.destroy());
}

function explainFailure({ host, port }: Login, error: Error & { level?: string }): NodeError {
  const cause =
    error.level === 'client-timeout'
      ? `no answer within ${LOGIN_TIMEOUT_SECONDS} s`
      : (NETWORK_CAUSES[errorCode(error) ?? ''] ?? error.message);
  return new NodeError(`cannot connect to ${host} port ${port}: ${cause}`, {
    remedy:
      error.level === 'handshake'
        ? 'The server must offer a plain host key and a classic key exchange, such as curve25519-sha256.'
        : 'Check that the node is up and runs sshd, and that its address, ssh.host and ssh.port are right.',
  });
}

const NETWORK_CAUSES: Record<string, string> = {
  ECONNREFUSED: 'connection refused',
  ECONNRESET: 'the server closed the connection',
  EHOSTUNREACH: 'no route to the host',
  ENETUNREACH: 'no route to its network',
  ETIMEDOUT: 'no answer',
  ENOTFOUND: 'the name does not resolve',
  EAI_AGAIN: 'the name does not resolve',
};
