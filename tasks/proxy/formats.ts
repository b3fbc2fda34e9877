// One serializer for each file format. URLs arrive percent-encoded and list entries validated, so no value has a
// quote, a space, "$" or "#"; what is left to each format is its own use of "%" and "*".
import { encode, type Login, type ProxyUrl } from './proxy-url.ts';
import { SCHEMES } from './servers.ts';
import type { ProxyValues } from './settings.ts';

export const ENVIRONMENT_FILE = '/etc/provision/proxy.env';
export const VARIABLES = ['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY', 'http_proxy', 'https_proxy', 'no_proxy'];

export const CLIENTS = ['curl', 'wget', 'dnf', 'yum'];

const HEADER = '# Managed by provision.';

/** Both letter cases: Go prefers one, curl and wget read only the other. */
export function variablesOf({ http, https, noProxy }: ProxyValues): [string, string][] {
  const values = [http, https, noProxy.join(',')];
  return VARIABLES.flatMap((name, index): [string, string][] => {
    const value = values[index % values.length];
    return value === undefined ? [] : [[name, value]];
  });
}

/** For messages: each once, whatever its letter case. */
export function listVariables(names: string[]): string {
  return [...new Set(names.map((name) => name.toUpperCase()))].join(', ');
}

/** Reads the same to systemd, sh and sudo. */
export function environmentFile(values: ProxyValues): string {
  return lines(HEADER, ...assignments(values));
}

export function pamEnvironment(values: ProxyValues): string {
  return lines(...assignments(values));
}

export const UNIT_DROP_IN = lines(HEADER, '[Service]', `EnvironmentFile=${ENVIRONMENT_FILE}`);

/** Before version 248, systemd expands no specifiers here, and would keep a doubled "%". */
export function managerDropIn(values: ProxyValues, systemdVersion = Infinity): string {
  const percent = systemdVersion < 248 ? '%' : '%%';
  const settings = variablesOf(values).map(
    ([name, value]) => `DefaultEnvironment="${name}=${value.replaceAll('%', percent)}"`,
  );
  return lines(HEADER, '[Manager]', ...settings);
}

/**
 * Root's shells can read the environment file, and so get the login even where other users do not. With
 * `onlyForClients` it stays out of their variables, and only the `CLIENTS` get it.
 */
export function shellProfile(values: ProxyValues, onlyForClients = false): string {
  // A variable that the operator has set for one command stays as it is.
  const addLogin = variablesOf(values)
    .filter(([name]) => !/^no_/i.test(name))
    .map(([name, url]) => `  [ "$${name}" != "${url}" ] || ${name}=$(. ${ENVIRONMENT_FILE} && echo "$${name}")`);
  const wrap = 'eval "$provision_client() { with_proxy_login $provision_client \\"\\$@\\"; }"';
  const forClients = [
    'with_proxy_login() (',
    ...addLogin,
    '  command "$@"',
    ')',
    `for provision_client in ${CLIENTS.join(' ')}; do`,
    `  if [ -r ${ENVIRONMENT_FILE} ] && command -v $provision_client >/dev/null; then ${wrap}; fi`,
    'done',
    'unset provision_client',
  ];
  return lines(
    HEADER,
    ...assignments(values).map((line) => `export ${line}`),
    ...(onlyForClients ? forClients : [`if [ -r ${ENVIRONMENT_FILE} ]; then . ${ENVIRONMENT_FILE}; fi`]),
  );
}

export function sudoers(withLogin: boolean): string {
  return lines(
    HEADER,
    withLogin ? `Defaults env_file=${ENVIRONMENT_FILE}` : `Defaults env_keep += "${VARIABLES.join(' ')}"`,
  );
}

export function aptConfiguration(values: ProxyValues, directHosts: string[]): string {
  // Without a setting of its own, https would fall back on the one for http.
  const proxies = SCHEMES.map((scheme) => `Acquire::${scheme}::Proxy "${values[scheme] ?? 'DIRECT'}";`);
  const exceptions = directHosts.flatMap((host) =>
    SCHEMES.map((scheme) => `Acquire::${scheme}::Proxy::${host} "DIRECT";`),
  );
  return lines(HEADER, ...proxies, ...exceptions);
}

/** dnf and yum have one proxy for both schemes. */
export function dnfSetting({ http, https }: ProxyValues): string {
  return lines(`proxy=${https ?? http}`);
}

/** For sh. It holds no password itself. */
export function dnfEnvironment(directHosts: string[]): string {
  const more = directHosts.map((host) => `no_proxy="$no_proxy,${host}"`);
  return lines(HEADER, `. ${ENVIRONMENT_FILE}`, ...more);
}

/** The keys of rhsm.conf's section "server". Its parser expands "%". */
export function rhsmSettings({ origin, login }: ProxyUrl, noProxy: string[]): Record<string, string> {
  const [, scheme = '', host = '', port = ''] = /^(\w+):\/\/(.*):(\d+)$/.exec(origin) ?? [];
  return {
    proxy_hostname: host,
    proxy_scheme: scheme,
    proxy_port: port,
    proxy_user: login?.username.replaceAll('%', '%%') ?? '',
    proxy_password: login?.password.replaceAll('%', '%%') ?? '',
    no_proxy: noProxy.join(','),
  };
}

export function sysconfigProxy({ http = '', https = '', noProxy }: ProxyValues): string {
  return lines(
    'PROXY_ENABLED="yes"',
    `HTTP_PROXY="${http}"`,
    `HTTPS_PROXY="${https}"`,
    `NO_PROXY="${noProxy.join(',')}"`,
  );
}

/** zypper takes its login from root's .curlrc, and decodes it twice. curl decodes it once, and alone knows "-U". */
export function curlrcLogin({ username, password }: Login): string {
  const login = `${encode(username)}:${encode(password)}`;
  const twice = login.replaceAll(/%25(?=[\da-f]{2})/gi, '%2525');
  return lines(`proxy-user = "${twice}"`, ...(twice === login ? [] : [`-U "${login}"`]));
}

function assignments(values: ProxyValues): string[] {
  return variablesOf(values).map(([name, value]) => `${name}="${value}"`);
}

function lines(...texts: string[]): string {
  return `${texts.join('\n')}\n`;
}
