import { NodeError } from '../errors.ts';
import { LOGIN_TIMEOUT_SECONDS } from './client.ts';
import type { Login } from './login.ts';
import { opensshRemedy } from './refusal.ts';

/** The server hung up before the key exchange, as sshd does to connections beyond MaxStartups. */
export class DroppedError extends NodeError {}

/** The server shares no algorithm with ssh2. */
export class UnsupportedServerError extends NodeError {
  constructor({ host, port }: Login, kind: string) {
    super(`cannot connect to ${host} port ${port}: no matching ${kind}`, {
      remedy: opensshRemedy("this server's algorithms"),
    });
  }
}

export const NO_ANSWER = `no answer within ${LOGIN_TIMEOUT_SECONDS} s`;

/** Each with Node's error codes, and with what ssh logs. */
export const NETWORK_FAILURES = [
  { cause: 'connection refused', codes: ['ECONNREFUSED'], logged: 'Connection refused' },
  { cause: 'no route to the host', codes: ['EHOSTUNREACH'], logged: 'No route to host' },
  { cause: 'no route to its network', codes: ['ENETUNREACH'], logged: 'Network is unreachable' },
  { cause: NO_ANSWER, codes: ['ETIMEDOUT'], logged: 'timed out' },
  { cause: 'the name does not resolve', codes: ['ENOTFOUND', 'EAI_AGAIN'], logged: 'Could not resolve hostname' },
];

export function cannotConnect({ host, port }: Login, cause: string, output?: string): NodeError {
  return new NodeError(`cannot connect to ${host} port ${port}: ${cause}`, {
    remedy: 'Check that the node is up and runs sshd, and that its address, ssh.host and ssh.port are right.',
    output,
  });
}

export function jumpHostCannotReach({ host, port }: Login, cause?: string): NodeError {
  return new NodeError(`the jump host cannot reach ${host} port ${port}${cause ? `: ${cause}` : ''}`, {
    remedy: 'Check that the node is up, and that the jump host allows TCP forwarding.',
  });
}

/** The stream ended before the key exchange. `proxyOutput` is what a ProxyCommand printed. */
export function closedEarly(login: Login, proxyOutput = ''): NodeError {
  if (/Session open refused by peer/.test(proxyOutput)) return jumpHostCannotReach(login);
  if (proxyOutput.trim() !== '' && !/exchange_identification|Connection (reset|closed) by/.test(proxyOutput)) {
    return new NodeError('its ProxyCommand failed', {
      output: proxyOutput,
      remedy: 'Check that command in ~/.ssh/config. It runs without a terminal, so it cannot ask questions.',
    });
  }
  const through = login.proxyCommand === undefined ? '' : ', or the proxy before it,';
  return new DroppedError(
    `cannot connect to ${login.host} port ${login.port}: the server${through} closed the connection`,
    {
      output: proxyOutput,
      remedy: "Check that this is sshd's port, and see its log for MaxStartups or a ban of this address.",
    },
  );
}

export function noSession(cause: string): NodeError {
  return new NodeError(`the server started no session: ${cause}`, { remedy: "See the node's sshd log." });
}
