import { withPort } from '../../lib/task-api.ts';
import { bypassOf, type Destination, DIALECTS } from './dialects.ts';
import type { Scheme } from './servers.ts';
import type { Proxy } from './settings.ts';

interface Explanation {
  url: string;
  proxy: string | undefined;
  noProxy: string[];
  /** `entry` is what sends them there directly. */
  clients: { name: string; clients: string; usesProxy: boolean; entry: string | undefined }[];
}

/** Which clients would use the proxy for a destination. */
export function explainProxy({ servers, noProxy }: Proxy, destination: Destination & { scheme: Scheme }): Explanation {
  const { scheme, host, port } = destination;
  const proxy = servers[scheme]?.origin;
  const clients = DIALECTS.map((dialect) => {
    const entry = proxy && bypassOf(dialect, noProxy, destination);
    return { name: dialect.name, clients: dialect.clients, usesProxy: proxy !== undefined && !entry, entry };
  });
  return { url: `${scheme}://${withPort(host, port)}`, proxy, noProxy, clients };
}
