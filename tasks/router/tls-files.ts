import { createHash, type X509Certificate } from 'node:crypto';
import { file, groupBy, type Resource, remember, uniqueBy } from '../../lib/task-api.ts';
import { describeCertificate, distinct, type Identity } from '../certificates/index.ts';
import type { Loading } from '../haproxy/index.ts';
import type { Shard } from './admission.ts';

// A line of a crt-list holds a limited number of words and characters.
const HOSTS_A_LINE = 100;

export function identityPath(folder: string, identity: Identity | undefined): string {
  return `${folder}/${identity?.label ?? 'tls-generated'}.pem`;
}

/** Collects the files that a router's configuration names, while it is rendered. */
export class TlsFiles {
  readonly #folder: string;
  readonly #relations: Loading;
  readonly #bundles = new Map<X509Certificate[], string>();
  readonly resources: Resource[] = [];
  /** The contents that the configuration does not show. */
  loaded = '';

  constructor(folder: string, relations: Loading) {
    this.#folder = folder;
    this.#relations = relations;
  }

  /** The path of a bundle of CAs. */
  authorities(certificates: X509Certificate[]): string {
    return remember(this.#bundles, certificates, () =>
      this.#named('ca', distinct(certificates).join(''), certificates.map(describeCertificate).join(' and ')),
    );
  }

  /** The options of the router's TLS listener that name files. */
  listenerOptions(shard: Shard): string {
    const { name, mutualTls } = shard;
    const path = `${this.#folder}/${name}.crt-list`;
    const content = certificateList(shard, this.#folder);
    this.loaded += content;
    this.resources.push(file({ path, content, ...this.#relations }));
    return [
      `crt-list ${path}`,
      mutualTls && `verify ${mutualTls.auth} ca-file ${this.authorities(mutualTls.ca)}`,
      mutualTls?.crl && `crl-file ${this.#named('crl', mutualTls.crl, `the revocation lists of the router ${name}`)}`,
    ]
      .filter(Boolean)
      .join(' ');
  }

  #named(kind: string, content: string, summary: string): string {
    const path = `${this.#folder}/${kind}-${createHash('sha256').update(content).digest('hex').slice(0, 16)}.pem`;
    this.resources.push(file({ path, content, summary, ...this.#relations }));
    return path;
  }
}

// Each certificate is shown for its routes' hosts only, whatever else it covers. The first line is the default.
function certificateList({ identity, admitted, given }: Shard, folder: string): string {
  const terminated = admitted.filter(({ route }) => route.termination && route.termination !== 'passthrough');
  const named = uniqueBy(
    [...terminated.filter(({ route }) => route.identity), ...(given.strictSni ? terminated : [])],
    ({ served }) => served,
  );
  const lines = [...groupBy(named, ({ route }) => identityPath(folder, route.identity ?? identity))].flatMap(
    ([path, own]) =>
      Array.from({ length: Math.ceil(own.length / HOSTS_A_LINE) }, (_, index) => {
        const hosts = own.slice(index * HOSTS_A_LINE, (index + 1) * HOSTS_A_LINE).map(({ served }) => served);
        return `${path} ${hosts.join(' ')}\n`;
      }),
  );
  return `${identityPath(folder, identity)} !*\n${lines.join('')}`;
}
