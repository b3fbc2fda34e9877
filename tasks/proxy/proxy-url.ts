import { attempt, splitHostPort, withPort } from '../../lib/task-api.ts';

export interface Login {
  username: string;
  password: string;
}

export interface ProxyUrl {
  /** Scheme, host and port, without the login. */
  origin: string;
  login?: Login;
}

/** With one of these in the login, curl silently ignores the proxy. */
export const CONTROL_CHARACTER = /\p{Cc}/u;

const DEFAULT_PORTS: Record<string, number> = { http: 80, https: 443 };

/** Reads a URL as people type it: the scheme may be missing, and the password need not be encoded. */
export function parseProxyUrl(text: string): ProxyUrl | undefined {
  const [, typedScheme = 'http', userInfo, address = ''] =
    /^(?:([a-z\d]+):\/\/)?(?:(.*)@)?([^@/]*)\/?$/is.exec(text.trim()) ?? [];
  const scheme = typedScheme.toLowerCase();
  const target = splitHostPort(address);
  const defaultPort = Object.hasOwn(DEFAULT_PORTS, scheme) ? DEFAULT_PORTS[scheme] : undefined;
  if (!target || defaultPort === undefined) return undefined;
  // The port is spelt out: without one, curl goes to 1080 and Go to 80.
  const origin = `${scheme}://${withPort(target.host, target.port ?? defaultPort)}`;
  if (!userInfo) return { origin };
  const [username = '', password = ''] = userInfo.split(/:(.*)/s);
  return { origin, login: { username: decode(username), password: decode(password) } };
}

export function withLogin(origin: string, login: Login | undefined): string {
  return login ? origin.replace('://', () => `://${encode(login.username)}:${encode(login.password)}@`) : origin;
}

/** Only unreserved characters are left, so the result means the same in every file format. */
export function encode(text: string): string {
  return Buffer.from(text)
    .toString('latin1')
    .replaceAll(/[^\w.~-]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`);
}

function decode(text: string): string {
  return attempt(() => decodeURIComponent(text)) ?? text;
}
