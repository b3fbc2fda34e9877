import { InputError, inCidr, type Node, type Path, type ReadContext, type Secret } from '../../lib/task-api.ts';
import { registryMirror } from '../registry-mirror/index.ts';
import { CONSUMERS, type Consumer, type PublicConsumer, RUNTIME_CONSUMERS } from './consumers.ts';
import { manifestPath, readProxyManifest } from './from-secret.ts';
import { deriveNoProxy, readEntry, splitEntries } from './no-proxy.ts';
import { CONTROL_CHARACTER, withLogin } from './proxy-url.ts';
import type { ProxySection, Reach } from './schema.ts';
import { type ProxyServer, readServers, type Scheme, type Servers } from './servers.ts';

export interface Proxy {
  servers: Servers;
  noProxy: string[];
  testUrls: string[];
  exposed: PublicConsumer[];
  consumersOf(node: Node): Set<Consumer>;
}

/** False removes the proxy. */
export type ProxySettings = Proxy | false;

/** The three variables, ready to be written. */
export interface ProxyValues extends Partial<Record<Scheme, string>> {
  noProxy: string[];
}

type Context = ReadContext<{ proxy: ProxySection | false }, { proxy: Reach | false }>;

export function readProxy(context: Context): ProxySettings | undefined {
  const mirrors = context.settingsOf(registryMirror)?.mirrors ?? [];
  const section = context.sections.proxy;
  if (section === undefined) {
    for (const node of context.allNodes.filter((candidate) => context.keysOf(candidate).proxy !== undefined)) {
      context.error(
        ['nodes', node.index, 'proxy'],
        'there is no top-level "proxy" section',
        'Add that section, or delete this key.',
        [['proxy']],
      );
    }
  }
  if (!section) return section;
  const fromSecret = readProxyManifest(context, section);
  const servers = readServers(context, section, fromSecret);
  const added = [
    ...(section.noProxy ?? []).flatMap((typed, index) => readEntries(context, typed, ['proxy', 'noProxy', index])),
    ...readEntries(context, fromSecret?.noProxy ?? '', manifestPath(section)),
  ];
  const testUrls = section.testUrls?.flat() ?? fromSecret?.testUrls ?? [];
  if (testUrls.some((url) => /^\w+:\/\/[^/]*@/.test(url)))
    context.error(['proxy', 'testUrls'], 'a URL holds a login', 'Write it without a login: 401 counts as reached.');
  const hasProxy = Object.keys(servers).length > 0;
  warnAboutRanges(context, hasProxy);
  const directHosts = mirrors.filter(({ direct }) => direct).map(({ host }) => host);
  return {
    servers,
    noProxy: deriveNoProxy(context, [...added, ...directHosts]),
    testUrls,
    exposed: section.exposeCredentials?.flat() ?? [],
    consumersOf: (node) => consumersOf(section, context.keysOf(node).proxy ?? {}, hasProxy),
  };
}

export function secretsOf({ servers }: Proxy): Secret[] {
  return Object.values(servers).flatMap(({ login }) => login?.password ?? []);
}

/** Without `resolve`, the logins are left out. */
export function valuesOf({ servers, noProxy }: Proxy, resolve?: (secret: Secret) => string): ProxyValues {
  const urlOf = ({ origin, login }: ProxyServer): string =>
    withLogin(origin, login && resolve && { username: login.username, password: passwordOf(login.password, resolve) });
  return { http: servers.http && urlOf(servers.http), https: servers.https && urlOf(servers.https), noProxy };
}

function passwordOf(secret: Secret, resolve: (secret: Secret) => string): string {
  const password = resolve(secret);
  if (!CONTROL_CHARACTER.test(password)) return password;
  throw new InputError({
    place: secret.place,
    message: "the proxy's password holds a control character, such as a tab or a line break, which HTTP forbids",
    remedy: 'A secret from a file or a command must be one line, and in YAML "|" adds a line break.',
  });
}

function consumersOf(shared: Reach, own: Reach | false, hasProxy: boolean): Set<Consumer> {
  if (own === false) return new Set();
  const isInScope = (name: Consumer): boolean =>
    (own.scope ?? shared.scope) !== 'runtime' || RUNTIME_CONSUMERS.includes(name);
  // A package manager's exceptions mean nothing by themselves, and writing them would switch off another's proxy.
  const possible = CONSUMERS.filter((name) => hasProxy || !['apt', 'dnf', 'zypper'].includes(name));
  return new Set(possible.filter((name) => own.consumers?.[name] ?? shared.consumers?.[name] ?? isInScope(name)));
}

function readEntries(context: Context, text: string, path: Path): string[] {
  return splitEntries(text).flatMap((typed) => {
    const { entry, message, remedy } = readEntry(typed);
    if (message) context[entry === undefined ? 'error' : 'warn'](path, message, remedy);
    return entry ?? [];
  });
}

function warnAboutRanges(context: Context, hasProxy: boolean): void {
  const { cluster, nodes } = context;
  const missing = (['podCIDRs', 'serviceCIDRs'] as const).filter((key) => cluster[key].length === 0);
  if (hasProxy && missing.length > 0) {
    context.warn(
      ['proxy'],
      'traffic to pods or services would go to the proxy',
      `Set ${missing.map((key) => `cluster.${key}`).join(' and ')}.`,
    );
  }
  const outside = nodes.find(({ address }) => !cluster.nodeCIDRs.some((range) => inCidr(address, range)));
  if (outside) {
    context.warn(
      ['proxy'],
      `${outside.name} is in no range of cluster.nodeCIDRs, so adding such a node changes NO_PROXY and restarts every runtime`,
      "List the nodes' networks there.",
    );
  }
}
