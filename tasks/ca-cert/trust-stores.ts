import type { X509Certificate } from 'node:crypto';
import { defineFact, field, mapProbe, NodeError, osRelease } from '../../lib/task-api.ts';
import { p11KitTrouble, subjectOf } from '../certificates/index.ts';

export interface TrustStore {
  /** Values of ID and ID_LIKE in os-release. */
  systems: string[];
  folder: string;
  extension: string;
  rebuild: string;
  bundle: string;
  usesP11Kit?: boolean;
}

export const TRUST_STORES: TrustStore[] = [
  // Before the RHEL family: Flatcar says that it is like "coreos".
  {
    systems: ['flatcar'],
    folder: '/etc/ssl/certs',
    extension: 'pem',
    rebuild: 'update-ca-certificates',
    bundle: '/etc/ssl/certs/ca-certificates.crt',
  },
  {
    systems: ['debian', 'ubuntu'],
    folder: '/usr/local/share/ca-certificates',
    extension: 'crt',
    rebuild: 'update-ca-certificates',
    bundle: '/etc/ssl/certs/ca-certificates.crt',
  },
  {
    systems: ['rhel', 'fedora', 'centos', 'rhcos', 'scos'],
    folder: '/etc/pki/ca-trust/source/anchors',
    extension: 'crt',
    rebuild: 'update-ca-trust',
    bundle: '/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem',
    usesP11Kit: true,
  },
  {
    systems: ['suse', 'opensuse', 'sles', 'sle-micro'],
    folder: '/etc/pki/trust/anchors',
    extension: 'pem',
    rebuild: 'update-ca-certificates',
    bundle: '/var/lib/ca-certificates/ca-bundle.pem',
    usesP11Kit: true,
  },
];

export const FILE_PREFIX = 'provision-ca-';

export const operatingSystem = defineFact({
  name: 'os',
  schema: field.list(field.text(), { description: 'ID, then the words of ID_LIKE.' }),
  probe: mapProbe(osRelease, ({ id, like }) => `${id} ${like}`.toLowerCase().split(/\s+/).filter(Boolean)),
  assume: () => ['debian'],
});

export function trustStoreOf(systems: string[]): TrustStore {
  const [store] = systems.flatMap((system) => TRUST_STORES.filter((candidate) => candidate.systems.includes(system)));
  if (store) return store;
  throw new NodeError(`the trust store of the system "${systems[0] ?? 'without os-release'}" is unknown`, {
    remedy:
      'ca-cert knows Debian, Ubuntu, the RHEL family, CoreOS, SUSE and Flatcar. Install the certificates on this node yourself, and leave it out with --hosts.',
  });
}

/** Those that the store can hold. A server's certificate is not needed beside its issuer; any other is refused. */
export function certificatesFor({ usesP11Kit }: TrustStore, certificates: X509Certificate[]): X509Certificate[] {
  if (!usesP11Kit) return certificates;
  const held = certificates.filter((certificate) => !p11KitTrouble(certificate));
  const refused = certificates.find(
    (one) => !held.includes(one) && !held.some((issuer) => one.checkIssued(issuer) && one.verify(issuer.publicKey)),
  );
  if (!refused) return held;
  throw new NodeError(
    `${subjectOf(refused)} ${p11KitTrouble(refused)}, so p11-kit would leave it out of this system's bundle`,
    {
      remedy:
        "In caCertificates, list the CA that issued it. If it is self-signed, have it issued anew by a CA, or with CA:TRUE. For a registry mirror, the mirror's own `ca` takes it as it is.",
    },
  );
}

export function pathOf({ fingerprint256 }: X509Certificate, { folder, extension }: TrustStore): string {
  return `${folder}/${FILE_PREFIX}${fingerprint256.replaceAll(':', '').slice(0, 16).toLowerCase()}.${extension}`;
}
