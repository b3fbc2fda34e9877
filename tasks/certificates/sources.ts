import type { X509Certificate } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, type Path, type ReadContext, readUserFile, reportUnreadable, uniqueBy } from '../../lib/task-api.ts';
import { goTroubles } from './go-clients.ts';
import { BARE_BASE64, CertificateError, dateTrouble, parseCertificates, subjectOf } from './parse.ts';

const GO_REMEDY =
  'containerd, the kubelet, kubectl and other programs written in Go will not trust it. Have it issued anew.';

/** Reads CA certificates from a file, a folder or inline PEM, and reports what is wrong with them at `path`. */
export function readCertificates(context: ReadContext, source: string, path: Path): X509Certificate[] {
  const certificates = readChain(context, source, path);
  for (const certificate of distinct(certificates).filter(({ ca }) => !ca)) {
    context.warn(
      path,
      `${subjectOf(certificate)} is no CA certificate`,
      'It vouches for no other server. List the CA that issued it.',
    );
  }
  return certificates;
}

/** Certificates of any kind, in the order given. */
export function readChain(context: ReadContext, source: string, path: Path): X509Certificate[] {
  const certificates = inputsOf(context, source, path).flatMap(({ name, read }) => {
    try {
      return parseCertificates(read());
    } catch (error) {
      if (error instanceof CertificateError) context.error(path, `${name}: ${error.message}`, error.remedy);
      else reportUnreadable(context, path, name, error);
      return [];
    }
  });
  for (const certificate of distinct(certificates)) {
    const warn = (trouble: string | undefined, remedy: string): void => {
      if (trouble) context.warn(path, `${subjectOf(certificate)} ${trouble}`, remedy);
    };
    warn(dateTrouble(certificate), 'Ask for the current certificate, and list both until the change-over.');
    for (const reason of goTroubles(certificate)) warn(reason, GO_REMEDY);
  }
  return certificates;
}

/** Each once, in an order that does not depend on the inventory's. */
export function distinct(certificates: X509Certificate[]): X509Certificate[] {
  return uniqueBy(certificates, ({ fingerprint256 }) => fingerprint256).toSorted((a, b) =>
    a.fingerprint256 < b.fingerprint256 ? -1 : 1,
  );
}

function inputsOf(context: ReadContext, source: string, path: Path): { name: string; read: () => Buffer }[] {
  if (source.includes('-----') || (source.length > 200 && BARE_BASE64.test(source)))
    return [{ name: 'the inline text', read: () => Buffer.from(source) }];
  const location = context.resolvePath(source, path);
  const files = filesIn(location) ?? [location];
  if (files.length === 0)
    context.error(
      path,
      `the folder ${location} is empty`,
      'Put the certificates there. To remove all, write "caCertificates: []".',
    );
  return files.map((name) => ({ name, read: () => readUserFile(name) }));
}

// Hidden files and notes are passed over; anything else must be a certificate, so that none is dropped unnoticed.
function filesIn(folder: string): string[] | undefined {
  // What cannot be listed is read as a file, which then names the cause.
  return attempt(() =>
    readdirSync(folder)
      .filter((name) => !/^\.|^readme|\.md$|^(thumbs\.db|desktop\.ini)$/i.test(name))
      .toSorted()
      .flatMap((name) => {
        const path = join(folder, name);
        return statSync(path, { throwIfNoEntry: false })?.isDirectory() ? (filesIn(path) ?? path) : path;
      }),
  );
}
