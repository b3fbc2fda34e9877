import {
  canonicalCidr,
  firstHostOf,
  inCidr,
  isAddress,
  isCidr,
  type Problem,
  splitHostPort,
  type Topology,
  unique,
  withPort,
} from '../../lib/task-api.ts';

interface ReadEntry extends Partial<Problem> {
  /** Absent when the typed entry cannot be used. */
  entry?: string;
}

export function splitEntries(text: string): string[] {
  return text.split(/[\s,;]+/).filter(Boolean);
}

/** Brings an entry to the spelling that curl, Go, wget and Python all understand. */
export function readEntry(typed: string): ReadEntry {
  const text = typed.toLowerCase();
  if (text === '*') return { entry: text };
  if (isCidr(text)) return { entry: canonicalCidr(text) };
  const [, octets] = /^(\d{1,3}(?:\.\d{1,3}){0,2})(?:(?:\.\*)+|\.)$/.exec(text) ?? [];
  if (octets) {
    const parts = octets.split('.');
    const range = `${[...parts, 0, 0, 0].slice(0, 4).join('.')}/${parts.length * 8}`;
    return { message: `no client matches addresses by "${typed}"`, remedy: `Write the range: ${range}` };
  }
  const [, fromUrl] = /^[a-z]+:\/\/(?:[^/]*@)?([^/]+)/.exec(text) ?? [];
  const [, dot = '', rest = ''] = /^(?:\*?(\.))?(.*)$/s.exec(fromUrl ?? text) ?? [];
  const { host, port } = splitHostPort(rest) ?? {};
  if (host === undefined || (dot && isAddress(host))) {
    return {
      message: `"${typed}" is no host, domain, address or range`,
      remedy: 'Write host.example.test, .example.test, 192.0.2.10 or 192.0.2.0/24. A star works only as "*." in front.',
    };
  }
  const name = `${dot}${host.replace(/\.$/, '')}`;
  if (fromUrl)
    return { entry: name, message: `a URL never matches, so "${name}" is used`, remedy: 'Write only the host.' };
  if (port === undefined) return { entry: name };
  return {
    entry: withPort(name, port),
    message: `curl and wget never match "${typed}", because of its port`,
    remedy: `Write ${name}`,
  };
}

/** What the cluster needs and what the user adds, sorted. A worker inside `nodeCIDRs` leaves it as it is. */
export function deriveNoProxy({ cluster, nodes, vips = [] }: Topology, added: string[]): string[] {
  if (added.includes('*')) return ['*'];
  const isCovered = (address: string): boolean => cluster.nodeCIDRs.some((range) => inCidr(address, range));
  // The literal addresses are for clients that know no ranges.
  const literals = [
    ...vips.map(({ ip }) => ip),
    ...nodes
      .filter(({ address, roles }) => roles.includes('control-plane') || !isCovered(address))
      .map(({ address }) => address),
    ...cluster.serviceCIDRs.map(firstHostOf),
  ];
  return unique([
    'localhost',
    '127.0.0.1',
    '::1',
    '.svc',
    `.${cluster.dnsDomain}`,
    ...[cluster.endpoint, cluster.externalEndpoint].flatMap((endpoint) => endpoint?.host.replace(/\.$/, '') ?? []),
    ...cluster.nodeCIDRs,
    ...cluster.podCIDRs,
    ...cluster.serviceCIDRs,
    ...literals,
    ...added,
  ]).toSorted();
}
