// The files of CRI-O and Podman.
import { type Action, type Description, file, groupBy, NodeError, type Resource } from '../../lib/task-api.ts';
import { describeCertificate, distinct, identityContent } from '../certificates/index.ts';
import { type ContainersConfig, DROP_IN } from './containers-config.ts';
import { encodeLogin, type Resolve } from './credentials.ts';
import { hostNameOf, locationOf, whyUnusable } from './locations.ts';
import type { Mirror } from './settings.ts';

// CRI-O keeps registries.conf in memory, and reads certificates and logins at each pull. A reload touches no container.
const reloadCrio: Action = { verb: 'reload', subject: 'crio', unit: 'crio', script: 'systemctl reload crio' };

export function describeContainers(
  all: Mirror[],
  config: ContainersConfig,
  { hasCrio, resolve }: { hasCrio: boolean; resolve: Resolve },
): Description {
  const mirrors = all.filter((mirror) => !whyUnusable(mirror));
  const hosts = [...groupBy(mirrors, hostNameOf)];
  const registries = [...groupBy(mirrors, ({ registry }) => registry)]
    .map(([registry, own]) => ({ registry, own: withoutFallback(own) }))
    .filter(({ own }) => own.length > 0)
    .toSorted((a, b) => (a.registry < b.registry ? -1 : 1));
  const tables = registries.map(({ registry, own }) => registryTable(registry, own, config));
  const content = `# Managed by provision.\n${tables.join('\n')}`;
  return {
    resources: [
      ...hosts.flatMap(([host, own]) => certificateFiles(host, own, resolve)),
      ...loginFile(mirrors, config, hasCrio, resolve),
      ...(tables.length > 0 ? [file({ path: DROP_IN, content, notify: [reloadCrio] })] : []),
    ],
    warnings: config.registries
      .filter(({ prefix }) => registries.some(({ registry }) => registry === prefix))
      .map(({ prefix, path }) => {
        const isLater = path.includes('.conf.d/') && path > DROP_IN;
        const [winner, loser] = isLater ? [path, DROP_IN] : [DROP_IN, path];
        return `the table for ${prefix} in ${winner} replaces that in ${loser}. Delete it from ${path}`;
      }),
  };
}

/** The registry itself is tried last in any case. */
function withoutFallback(mirrors: Mirror[]): Mirror[] {
  const last = mirrors.at(-1);
  return last?.url.startsWith('https:') && locationOf(last) === last.registry ? mirrors.slice(0, -1) : mirrors;
}

function registryTable(registry: string, mirrors: Mirror[], { registries }: ContainersConfig): string {
  // This table replaces the other one, and must not open a registry that someone has shut.
  const isBlocked = registries.findLast(({ prefix }) => prefix === registry)?.isBlocked;
  const lines = [
    '[[registry]]',
    `location = "${registry}"`,
    ...(isBlocked ? ['blocked = true'] : []),
    ...mirrors.flatMap((mirror) => [
      '[[registry.mirror]]',
      `location = "${locationOf(mirror)}"`,
      ...(mirror.url.startsWith('http:') ? ['insecure = true'] : []),
    ]),
  ];
  return `${lines.join('\n')}\n`;
}

// The endings tell them what each file is.
function certificateFiles(host: string, mirrors: Mirror[], resolve: Resolve): Resource[] {
  const base = `/etc/containers/certs.d/${host}/provision`;
  const authorities = distinct(mirrors.flatMap(({ certificates }) => certificates));
  const client = mirrors.find((mirror) => mirror.client)?.client;
  const summary = authorities.map(describeCertificate).join(' and ');
  const files =
    authorities.length > 0 ? [file({ path: `${base}-ca.crt`, content: authorities.join(''), summary })] : [];
  if (!client) return files;
  const chain = [client.leaf, ...client.issuers].join('');
  const key = identityContent(client, resolve).slice(chain.length);
  return [
    ...files,
    file({ path: `${base}-client.cert`, content: chain, summary: describeCertificate(client.leaf) }),
    file({ path: `${base}-client.key`, content: key, mode: 0o600, sensitive: true }),
  ];
}

// `podman login` writes to a file under /run, so it leaves this one alone.
function loginFile(mirrors: Mirror[], config: ContainersConfig, hasCrio: boolean, resolve: Resolve): Resource[] {
  const logins = mirrors.flatMap((mirror) =>
    mirror.login ? [[hostNameOf(mirror), { auth: encodeLogin(mirror.login, resolve) }] as const] : [],
  );
  if (logins.length === 0) return [];
  const path = `${config.home}/.config/containers/auth.json`;
  const { crioLogins } = config;
  if (hasCrio && crioLogins && crioLogins.file !== path) {
    throw new NodeError(`CRI-O takes logins only from ${crioLogins.file}, as ${crioLogins.setIn} says`, {
      remedy: `Set global_auth_file = "${path}" there, move the logins of that file to registryMirrors, and restart CRI-O.`,
    });
  }
  const auths = Object.fromEntries(logins.toSorted(([a], [b]) => (a < b ? -1 : 1)));
  const content = `${JSON.stringify({ auths }, undefined, 2)}\n`;
  const summary = `the logins for ${Object.keys(auths).join(', ')}`;
  return [file({ path, content, mode: 0o600, sensitive: true, summary, configOf: 'podman' })];
}
