import type { Duplex } from 'node:stream';
import type { HostKeys } from './host-keys.ts';
import type { Identities } from './identities.ts';
import type { Login } from './login.ts';
import type { RemoteProcess } from './transport.ts';

export const LOGIN_TIMEOUT_SECONDS = 20;
export const KEEPALIVE_SECONDS = 5;
export const KEEPALIVE_MISSES = 4;

export interface Credentials {
  hostKeys: HostKeys;
  identities: Identities;
}

export interface Link {
  close(): void;
}

export type OpenTunnel = (to: Login) => Promise<Duplex>;

/** A connection that others pass through: on a channel of it, or on a command that takes the place of ProxyCommand. */
export type JumpHost = Link & { ended: Promise<unknown> } & (
    | { openTunnel: OpenTunnel }
    | { relayCommand(to: Login): string }
  );

/** An SSH implementation. Each call is one login. */
export interface SshClient {
  start(
    login: Login,
    command: string,
    credentials: Credentials,
    openTunnel?: OpenTunnel,
  ): Promise<RemoteProcess & Link>;
  share(login: Login, credentials: Credentials, openTunnel?: OpenTunnel): Promise<JumpHost>;
}
