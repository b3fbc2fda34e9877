import { connect } from 'node:net';
import type { Duplex } from 'node:stream';
import type { AnyAuthMethod, Client, ServerHostKeyAlgorithm } from 'ssh2';
import { unique } from '../../collections.ts';
import { errorCode, type NodeError } from '../../errors.ts';
import {
  type Credentials,
  KEEPALIVE_MISSES,
  KEEPALIVE_SECONDS,
  type Link,
  LOGIN_TIMEOUT_SECONDS,
  type OpenTunnel,
} from '../client.ts';
import { cannotConnect, closedEarly, NETWORK_FAILURES, NO_ANSWER, UnsupportedServerError } from '../failures.ts';
import type { KnownKey } from '../known-hosts.ts';
import type { Login } from '../login.ts';
import { LoginRefusedError, nothingOffered } from '../refusal.ts';
import { offersFor } from './authentication.ts';
import { loadSsh2 } from './library.ts';

const HOST_KEY_ALGORITHMS: ServerHostKeyAlgorithm[] = [
  'ssh-ed25519',
  'ecdsa-sha2-nistp256',
  'ecdsa-sha2-nistp384',
  'ecdsa-sha2-nistp521',
  'rsa-sha2-512',
  'rsa-sha2-256',
];

export async function logIn(
  login: Login,
  { hostKeys, identities }: Credentials,
  openTunnel: OpenTunnel | undefined,
): Promise<Link & { client: Client }> {
  const serverHostKey = hostKeyAlgorithms(hostKeys.entries(login));
  const { stream, complaints } = await openStream(login, openTunnel);
  const client = new (loadSsh2().Client)();
  // ssh2 would wait for the other side to close too, which over a dead link never happens.
  const close = (): void => {
    client.end();
    setImmediate(() => stream.destroy());
  };
  return new Promise((resolve, reject) => {
    let hasSeenKey = false;
    const fail = (error: unknown): void => {
      reject(error);
      close();
    };
    const refusal = nothingOffered();
    const refused = (): void => fail(new LoginRefusedError(login, refusal));
    const offers = offersFor(login, identities, refusal, refused);
    const closed = (): NodeError =>
      hasSeenKey ? cannotConnect(login, 'the server hung up during the login') : closedEarly(login, complaints?.());

    client.on('ready', () => resolve({ client, close }));
    // This listener stays: ssh2 may report more than once, and an unheard error ends the process.
    client.on('error', (error) => {
      // After a broken agent ssh2 goes on to the next method.
      if (error.level === 'agent') return;
      refusal.cutShort = /too many authentication failures/i.test(error.message);
      if (refusal.cutShort || error.level === 'client-authentication') return refused();
      const isHangUp = /ECONNRESET|EPIPE|Connection lost before handshake/.test(error.message);
      fail(isHangUp ? closed() : explainFailure(login, error, complaints?.()));
    });
    client.on('close', () => fail(closed()));
    client.connect({
      sock: stream,
      username: login.user,
      authHandler: (methods, _isPartial, offer: (method: AnyAuthMethod) => void) => {
        if (methods) refusal.methods = methods;
        offers
          .next()
          .then(({ value }) => (value ? offer(value) : refused()))
          .catch((error: Error) => fail(explainFailure(login, error)));
      },
      // ssh2 refuses only on a literal false, returned at once.
      hostVerifier: (key: Buffer): boolean => {
        hasSeenKey = true;
        try {
          hostKeys.verify(login, key);
          return true;
        } catch (error) {
          reject(error);
          return false;
        }
      },
      algorithms: {
        serverHostKey,
        hmac: ['hmac-sha2-256-etm@openssh.com', 'hmac-sha2-512-etm@openssh.com', 'hmac-sha2-256', 'hmac-sha2-512'],
      },
      readyTimeout: LOGIN_TIMEOUT_SECONDS * 1000,
      keepaliveInterval: KEEPALIVE_SECONDS * 1000,
      keepaliveCountMax: KEEPALIVE_MISSES,
    });
  });
}

async function openStream(
  login: Login,
  openTunnel: OpenTunnel | undefined,
): Promise<{ stream: Duplex; complaints?: () => string }> {
  if (openTunnel) return { stream: await openTunnel(login) };
  if (login.proxyCommand) return (await import('./proxy-command.ts')).runProxyCommand(login.proxyCommand);
  // Without noDelay every exchange stalls for 40 ms.
  const stream = connect({ host: login.host, port: login.port, noDelay: true }).on('error', () => {});
  // Node connects on the next tick, so every node is called before ssh2 loads.
  await new Promise((resolve) => process.nextTick(resolve));
  if (stream.errored) throw explainFailure(login, stream.errored);
  return { stream };
}

// Recorded key types come first; otherwise a host with several keys would seem to have changed.
function hostKeyAlgorithms(entries: KnownKey[]): ServerHostKeyAlgorithm[] {
  const recorded = entries.flatMap(({ marker, type }) => (marker ? [] : [type]));
  const preferred = HOST_KEY_ALGORITHMS.filter((name) => recorded.includes(name.startsWith('rsa-') ? 'ssh-rsa' : name));
  return unique([...preferred, ...HOST_KEY_ALGORITHMS]);
}

function explainFailure(login: Login, error: Error & { level?: string }, output?: string): NodeError {
  const [, unmatched] = /^Handshake failed: no matching (?:.->. )?(.+)/.exec(error.message) ?? [];
  if (unmatched) return new UnsupportedServerError(login, unmatched);
  if (error.level === 'client-timeout') return cannotConnect(login, NO_ANSWER, output);
  const known = NETWORK_FAILURES.find(({ codes }) => codes.includes(errorCode(error) ?? ''));
  return cannotConnect(login, known?.cause ?? error.message, output);
}
