import type { ReadContext, Secret } from '../../lib/task-api.ts';
import { manifestPath } from './from-secret.ts';
import { CONTROL_CHARACTER, parseProxyUrl } from './proxy-url.ts';
import type { ProxySection } from './schema.ts';

export type Scheme = 'http' | 'https';
export const SCHEMES: Scheme[] = ['http', 'https'];

export interface ProxyServer {
  origin: string;
  login?: { username: string; password: Secret };
}

export type Servers = Partial<Record<Scheme, ProxyServer>>;

/** `fromSecret` is undefined when the manifest could not be read. */
export function readServers(
  context: ReadContext,
  section: ProxySection,
  fromSecret: Partial<Record<Scheme | 'noProxy', string>> | undefined,
): Servers {
  const shared = readLogin(context, section);
  const servers: Servers = {};
  for (const scheme of SCHEMES) {
    const typed = section[scheme] ?? fromSecret?.[scheme];
    const path = section[scheme] === undefined ? manifestPath(section) : ['proxy', scheme];
    if (typed === undefined) continue;
    if (section[scheme] && fromSecret?.[scheme])
      context.error(path, `the file of "${manifestPath(section).at(-1)}" sets this too`, 'Keep one of the two.');
    // The text is never quoted: it may hold a password.
    const { origin, login } = parseProxyUrl(typed) ?? {};
    if (origin === undefined) {
      context.error(
        path,
        `expected a proxy URL such as http://proxy.example.test:3128`,
        'It has a host and a port, and no path. SOCKS and PAC files are not supported.',
      );
      continue;
    }
    if (login && shared)
      context.error(path, 'the URL holds a login, and "username" gives another', 'Keep one of the two.');
    if (CONTROL_CHARACTER.test((login ?? shared)?.username ?? ''))
      context.error(path, 'the user name holds a control character', "Write 'DOMAIN\\name' in single quotes.");
    if (origin.startsWith('https:')) {
      context.warn(
        path,
        'https:// means TLS to the proxy itself, which few proxies speak and wget cannot',
        `Most likely you want ${origin.replace('https:', 'http:')}`,
      );
    }
    servers[scheme] = { origin, login: login ? { ...login, password: context.secret(path, login.password) } : shared };
  }
  const given = SCHEMES.filter((scheme) => section[scheme] ?? fromSecret?.[scheme]);
  if (fromSecret && given.length === 0) {
    if (shared || !(section.noProxy?.length || fromSecret.noProxy))
      context.error(
        ['proxy'],
        'no proxy is named',
        'Set "http" and "https". To remove the proxy, write "proxy: false".',
      );
    else
      context.warn(
        ['proxy'],
        'no proxy is named, so nodes get only NO_PROXY, and lose a proxy that provision gave them',
        'If they need one, set "http" and "https".',
      );
  } else if (given.join() === 'http') {
    context.warn(
      ['proxy'],
      'only http:// URLs get a proxy, and images are pulled over https://',
      'Set "https" too; the same URL is usual.',
    );
  }
  return servers;
}

function readLogin(context: ReadContext, { username, password }: ProxySection): ProxyServer['login'] {
  if (username === undefined && password === undefined) return undefined;
  if (username === undefined || password === undefined) {
    context.error(['proxy'], 'a login needs both "username" and "password"', 'Add the missing one.');
    return undefined;
  }
  if (username.includes(':'))
    context.error(
      ['proxy', 'username'],
      'HTTP has no way to send a user name with ":"',
      'Put the password under "password".',
    );
  return { username, password: context.secret(['proxy', 'password'], password) };
}
