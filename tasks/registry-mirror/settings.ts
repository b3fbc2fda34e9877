import type { X509Certificate } from 'node:crypto';
import { type Node, type Path, type ReadContext, reportRepeats, splitHostPort } from '../../lib/task-api.ts';
import { distinct, readCertificates } from '../certificates/index.ts';
import { type Credentials, readCredentials } from './credentials.ts';
import type { Entry, NodeKeys, Runtime, Sections } from './schema.ts';

type Context = ReadContext<Sections, NodeKeys>;

export interface Mirror extends Credentials {
  registry: string;
  url: string;
  host: string;
  /** The host, with its port if the URL has one. */
  hostPort: string;
  direct: boolean;
  certificates: X509Certificate[];
  /** Where it is in the inventory. */
  path: Path;
}

export interface Registries {
  /** Those of one registry are in the order of trial. */
  mirrors: Mirror[];
  runtimesOf: (node: Node) => Runtime[];
}

export function readRegistries(context: Context): Registries | undefined {
  const { registryMirrors, registryRuntimes = ['containerd'] } = context.sections;
  if (!registryMirrors) return undefined;
  const entries = Object.entries(registryMirrors).flatMap(([registry, typed]) =>
    Array.isArray(typed)
      ? typed.flatMap((item, index) => readEntry(context, registry, item, [index]))
      : readEntry(context, registry, typed, []),
  );
  reportRepeats(
    context,
    entries,
    ({ registry, url }) => `${url} for ${registry}`,
    ({ path }) => path,
  );
  const credentials = readCredentials(context, entries);
  const mirrors = entries.map((mirror): Mirror => ({ ...mirror, ...credentials.get(mirror.hostPort) }));
  for (const { url, login, client, path } of mirrors.filter((mirror) => mirror.url.startsWith('http:'))) {
    if (client) context.error(path, `${url} has no TLS, so it can take no client certificate`, 'Use https://.');
    else if (login) context.warn(path, `the login travels to ${url} unencrypted`, 'Use https://.');
  }
  return {
    mirrors,
    runtimesOf: (node) => context.keysOf(node).registryRuntimes ?? (runsPods(node) ? registryRuntimes : []),
  };
}

export function hasApiRoot(mirror: Mirror): boolean {
  return mirror.url.split('/').length > 3;
}

function readEntry(context: Context, registry: string, typed: string | Entry, at: Path): (Mirror & { given: Entry })[] {
  const given = typeof typed === 'string' ? { url: typed } : typed;
  const path = ['registryMirrors', registry, ...at];
  const hostPort = given.url.split('/')[2] ?? '';
  const host = splitHostPort(hostPort)?.host;
  if (host === undefined) {
    context.error(path, `${given.url} has no valid host and port`, 'Write it as https://mirror.example.test:5443');
    return [];
  }
  const certificates = given.ca === undefined ? [] : distinct(readCertificates(context, given.ca, [...path, 'ca']));
  const url = given.url.replace(/\/$/, '');
  return [{ registry, url, host, hostPort, direct: given.direct ?? true, certificates, path, given }];
}

function runsPods({ roles }: Node): boolean {
  return roles.includes('worker') || roles.includes('control-plane');
}
