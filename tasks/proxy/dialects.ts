import { familyOf, inCidr, isAddress, isCidr, splitHostPort } from '../../lib/task-api.ts';

export interface Destination {
  host: string;
  port: number;
  /** The URL spells the port out. */
  isPortTyped?: boolean;
}

/** How one kind of client reads NO_PROXY. */
interface Dialect {
  name: string;
  clients: string;
  matches(entry: string, destination: Destination): boolean;
  /** Reached directly whatever the list says. */
  isAlwaysDirect?(host: string): boolean;
}

const isUnder = (host: string, domain: string): boolean => host === domain || host.endsWith(`.${domain}`);
const withoutDot = (entry: string): string => entry.replace(/^\./, '');
const inRange = (host: string, entry: string): boolean => isCidr(entry) && isAddress(host) && inCidr(host, entry);
const inIpv4Range = (host: string, entry: string): boolean => familyOf(host) === 4 && inRange(host, entry);

// A leading dot keeps the domain itself out.
function matchesName(entry: string, host: string): boolean {
  return entry.startsWith('.') ? host.endsWith(entry) : isUnder(host, entry);
}

function withoutMatchingPort(entry: string, { port }: Destination): string {
  return entry.endsWith(`:${port}`) && !isAddress(entry) ? entry.replace(/^\[?(.*?)\]?:\d+$/, '$1') : entry;
}

// Python compares text: the host, and the host with the port that the URL shows.
function matchesText(entry: string, host: string, { port, isPortTyped }: Destination): boolean {
  const texts = isPortTyped ? [host, `${host}:${port}`] : [host];
  return entry === '*' || texts.some((text) => isUnder(text, withoutDot(entry)));
}

export const GO: Dialect = {
  name: 'go',
  clients: 'containerd, CRI-O, Docker, kubelet, etcd',
  isAlwaysDirect: (host) => host === 'localhost' || host === '::1' || inRange(host, '127.0.0.0/8'),
  matches(entry, destination) {
    const { host } = destination;
    const name = withoutMatchingPort(entry, destination);
    return entry === '*' || inRange(host, entry) || (isAddress(host) ? name === host : matchesName(name, host));
  },
};

export const CURL: Dialect = {
  name: 'curl',
  clients: 'curl 7.86 and later, git',
  // Its manual promises IPv6 ranges too, but no release up to 8.17 matches them.
  matches: (entry, { host }) =>
    entry === '*' || (isAddress(host) ? entry === host || inIpv4Range(host, entry) : isUnder(host, withoutDot(entry))),
};

export const DIALECTS: Dialect[] = [
  GO,
  CURL,
  {
    name: 'old-curl',
    clients: 'curl before 7.86',
    matches: (entry, { host }) => entry === '*' || isUnder(host, withoutDot(entry)),
  },
  { name: 'wget', clients: 'wget', matches: (entry, { host }) => matchesName(entry, host) },
  {
    name: 'urllib',
    clients: "Python's urllib",
    matches(entry, destination) {
      const { host } = destination;
      return matchesText(entry, familyOf(host) === 6 ? `[${host}]` : host, destination);
    },
  },
  {
    name: 'requests',
    clients: "Python's requests, pip",
    matches(entry, destination) {
      const { host } = destination;
      if (isAddress(host) && familyOf(host) === 4) return entry === '*' || entry === host || inRange(host, entry);
      return matchesText(entry, host, destination);
    },
  },
];

/** Why the client goes directly, or undefined when it uses the proxy. */
export function bypassOf(dialect: Dialect, noProxy: string[], destination: Destination): string | undefined {
  return (
    noProxy.find((entry) => dialect.matches(entry, destination)) ??
    (dialect.isAlwaysDirect?.(destination.host) ? 'loopback' : undefined)
  );
}

export function destinationOf(url: string): (Destination & { scheme: 'http' | 'https' }) | undefined {
  const [, typedScheme = 'https', authority = ''] = /^(?:(https?):\/\/)?(?:[^/?#]*@)?([^/?#]*)/i.exec(url) ?? [];
  const scheme = typedScheme.toLowerCase() as 'http' | 'https';
  const target = splitHostPort(authority);
  if (!target) return undefined;
  const { host, port = scheme === 'http' ? 80 : 443 } = target;
  return { scheme, host: host.replace(/\.$/, ''), port, isPortTyped: target.port !== undefined };
}
