// The keys of a request, and the same in the words of curl and of wget.
import { flag, integer, list } from '../../../../document/fields.ts';
import { alias, matching, nodePath, oneLine, required, typed, type Values } from '../../params.ts';
import { asText } from './as-text.ts';

export const REQUESTING = {
  url: required(matching(/^(https?|ftp|file):\/\/\P{Cc}+$/u, 'a URL that starts with http, https, ftp or file')),
  headers: typed('a mapping of names to one line each', headersOf),
  http_agent: oneLine,
  timeout: integer(0, 86_400),
  url_username: alias(oneLine, 'username', 'user'),
  url_password: alias(oneLine, 'password'),
  force_basic_auth: flag(),
  use_netrc: flag(),
  use_proxy: flag(),
  validate_certs: flag(),
  client_cert: nodePath,
  client_key: nodePath,
  ciphers: list(oneLine),
  decompress: flag(),
  force: flag(),
};

export interface Request extends Partial<Values<typeof REQUESTING>> {
  url: string;
  dest?: string;
  method?: string;
  body?: Buffer;
  /** On the node, in place of `body`. */
  bodyFile?: string;
  followsRedirects?: boolean;
  ca_path?: string;
  unix_socket?: string;
}

type Setting = [name: string, value: string | number | boolean | undefined];

export function curlSettings(request: Request): string {
  const { method = 'GET', timeout = 10, url_username: user, url_password: password = '' } = request;
  const sendsBody = hasBody(request) || method === 'POST';
  const settings: Setting[] = [
    ['url', request.url],
    ...['silent', 'show-error', 'globoff'].map((name): Setting => [name, true]),
    ['location', request.followsRedirects ?? true],
    ['head', method === 'HEAD'],
    // Named, a POST would stay one after a redirect.
    ['request', method !== 'HEAD' && method !== (sendsBody ? 'POST' : 'GET') && method],
    ['data-binary', sendsBody && '@body'],
    ['connect-timeout', timeout],
    ['speed-time', timeout],
    ['user-agent', request.http_agent ?? AGENT],
    ...headerLines(request).map((line): Setting => ['header', line.replace(/: $/, ';')]),
    ['user', !!user && `${user}:${password}`],
    ['anyauth', !!user && !request.force_basic_auth],
    ['netrc-optional', !user && request.use_netrc !== false],
    ['noproxy', request.use_proxy === false && '*'],
    ['insecure', request.validate_certs === false],
    ['cacert', request.ca_path],
    ['cert', request.client_cert],
    ['key', request.client_key],
    ['ciphers', request.ciphers?.join(':')],
    ['unix-socket', request.unix_socket],
  ];
  return linesOf(settings, (name, value) =>
    value === true ? name : `${name} = "${String(value).replaceAll(/["\\]/g, '\\$&')}"`,
  );
}

export function wgetSettings(request: Request): string {
  const { method = 'GET', timeout = 10, url_username: user } = request;
  const settings: Setting[] = [
    ['verbose', 'off'],
    ['server_response', true],
    ['content_on_error', true],
    ['tries', 1],
    ['hsts', 'off'],
    ['max_redirect', request.followsRedirects === false && 0],
    ['method', (method !== 'GET' || hasBody(request)) && method],
    ['body_file', hasBody(request) && 'body'],
    ['timeout', timeout],
    ['user_agent', request.http_agent ?? AGENT],
    ...headerLines(request).map((line): Setting => ['header', line]),
    ['user', user || undefined],
    ['password', !!user && request.url_password],
    ['auth_no_challenge', request.force_basic_auth],
    ['netrc', request.use_netrc === false && 'off'],
    ['use_proxy', request.use_proxy === false && 'off'],
    ['check_certificate', request.validate_certs === false && 'off'],
    ['ca_certificate', request.ca_path],
    ['certificate', request.client_cert],
    ['private_key', request.client_key],
    ['ciphers', request.ciphers?.join(':')],
    // wget has no such setting, and stops at it rather than ask the host of the URL.
    ['unix_socket_needs_curl', request.unix_socket],
  ];
  return linesOf(settings, (name, value) => `${name} = ${value === true ? 'on' : value}`);
}

// Some servers tell Ansible's requests by it.
const AGENT = 'ansible-httpget';

function hasBody({ body, bodyFile }: Request): boolean {
  return body !== undefined || bodyFile !== undefined;
}

function headerLines({ headers = {}, force }: Request): string[] {
  return Object.entries({ ...(force && { 'Cache-Control': 'no-cache' }), ...headers }).map((pair) => pair.join(': '));
}

function linesOf(settings: Setting[], word: (name: string, value: string | number | true) => string): string {
  return settings
    .flatMap(([name, value]) => (value === undefined || value === false ? [] : word(name, value)))
    .join('\n');
}

function headersOf(given: unknown): Record<string, string> | undefined {
  if (typeof given !== 'object' || given === null || Array.isArray(given)) return undefined;
  const pairs = Object.entries(given).map(([name, value]) => [name, asText(value).trim()] as const);
  return pairs.every(([name, value]) => /^[\w.-]+$/.test(name) && !/[\0\r\n]/.test(value))
    ? Object.fromEntries(pairs)
    : undefined;
}
