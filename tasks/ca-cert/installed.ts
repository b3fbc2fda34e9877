import type { X509Certificate } from 'node:crypto';
import { attempt, type Probe, probe, quote } from '../../lib/task-api.ts';
import { distinct, parseCertificates } from '../certificates/index.ts';
import { FILE_PREFIX, TRUST_STORES } from './trust-stores.ts';

/** The certificates that provision has put on a node: in any trust store, and in `otherFiles`. */
export function installedCertificates(otherFiles: string[]): Probe<X509Certificate[]> {
  const files = [...TRUST_STORES.map(({ folder }) => `${folder}/${FILE_PREFIX}*`), ...otherFiles.map(quote)];
  const present = `set --; for file in ${files.join(' ')}; do [ ! -e "$file" ] || set -- "$@" "$file"; done`;
  // Only the certificates leave the node: a file may hold a key too.
  return probe(`${present}; sed -n '/^-----BEGIN CERTIFICATE/,/^-----END CERTIFICATE/p' /dev/null "$@"`, (output) =>
    // A damaged file is drift, which `plan` shows.
    distinct(output.split(/(?=-----BEGIN)/).flatMap((pem) => attempt(() => parseCertificates(Buffer.from(pem))) ?? [])),
  );
}
