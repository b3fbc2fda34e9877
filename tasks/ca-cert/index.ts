import type { X509Certificate } from 'node:crypto';
import {
  type Action,
  command,
  defineTask,
  type Finding,
  field,
  file,
  NETWORK_ACCESS,
  mapProbe,
  type Probe,
  probe,
  quote,
  readFile,
  type Resource,
  restart,
  shellScript,
} from '../../lib/task-api.ts';
import { proxy, trial, unitsOf } from '../proxy/index.ts';
import {
  describeCertificate,
  distinct,
  parseCertificates,
  readCertificates,
  subjectOf,
} from '../certificates/index.ts';
import { FILE_PREFIX, operatingSystem, TRUST_STORES, type TrustStore, trustStoreOf } from './trust-stores.ts';

export interface CaSettings {
  certificates: X509Certificate[];
  testUrls: string[];
}

// Go reads the trust store once, at the start. etcd trusts only the CAs that it is given.
const restarts = unitsOf(['containerd', 'crio', 'docker', 'kubelet', 'k3s', 'rke2', 'k0s']).map((unit) =>
  restart(unit),
);

export const caCert = defineTask({
  name: 'ca-cert',
  summary: "corporate CA certificates in the system's trust store",
  sections: {
    caCertificates: field.list(field.text({ expected: 'a file, a folder or PEM text' }), {
      description: 'Files, folders or PEM text. `[]` removes those that were installed.',
    }),
  },
  read(context): CaSettings | undefined {
    const sources = context.sections.caCertificates;
    if (!sources) return undefined;
    return {
      certificates: distinct(
        sources.flatMap((source, index) => readCertificates(context, source, ['caCertificates', index])),
      ),
      testUrls: (context.settingsOf(proxy) || undefined)?.testUrls ?? [],
    };
  },
  facts: (_node, { certificates }) => (certificates.length > 0 ? [operatingSystem] : []),
  describe({ settings: { certificates, testUrls }, fact }) {
    const validations = [trial(testUrls)];
    if (certificates.length === 0) return { resources: [], validations };
    const store = trustStoreOf(fact(operatingSystem));
    return {
      resources: [...certificates.map((certificate) => anchor(certificate, store)), bundle(certificates, store)],
      validations,
    };
  },
  checks: ({ settings: { certificates }, fact }) =>
    certificates.length > 0 ? [checkTrust(certificates, trustStoreOf(fact(operatingSystem)))] : [],
});

/** The certificates that provision has put on a node: in any trust store, and in `otherFiles`. */
export function installedCertificates(otherFiles: string[]): Probe<X509Certificate[]> {
  const files = [...TRUST_STORES.map(({ folder }) => `${folder}/${FILE_PREFIX}*`), ...otherFiles.map(quote)];
  // Only the certificates leave the node: a file may hold a key too.
  return probe(
    `sed -n '/^-----BEGIN CERTIFICATE/,/^-----END CERTIFICATE/p' ${files.join(' ')} 2>/dev/null; true`,
    (output) =>
      distinct(
        output.split(/(?=-----BEGIN)/).flatMap((pem) => {
          try {
            return parseCertificates(Buffer.from(pem));
          } catch {
            // A damaged file is drift, which `plan` shows.
            return [];
          }
        }),
      ),
  );
}

function anchor(certificate: X509Certificate, store: TrustStore): Resource {
  const path = pathOf(certificate, store);
  const confirm: Action = {
    verb: 'confirm',
    subject: path.slice(store.folder.length + 1),
    script: shellScript('tasks/ca-cert/shell/confirm.sh', store.bundle, path, certificate.raw.toString('base64')),
  };
  return file({
    path,
    content: certificate.toString(),
    summary: describeCertificate(certificate),
    provides: [NETWORK_ACCESS],
    notify: [rebuild(store), confirm, ...restarts],
  });
}

// Catches a bundle that has lost a certificate whose file is still in place.
function bundle(certificates: X509Certificate[], store: TrustStore): Resource {
  const paths = certificates.map((certificate) => pathOf(certificate, store));
  const isComplete = shellScript('tasks/ca-cert/shell/bundle-complete.sh', store.bundle, ...paths);
  return command({
    name: `restore certificates that ${store.bundle} has lost`,
    // The rebuild that it causes runs first, so what is left is to confirm.
    script: isComplete,
    unless: isComplete,
    provides: [NETWORK_ACCESS],
    notify: [rebuild(store), ...restarts],
  });
}

function checkTrust(certificates: X509Certificate[], store: TrustStore): Probe<Finding[]> {
  return mapProbe(readFile(store.bundle), (found) => {
    const held = String(found?.content ?? '').replaceAll(/\s/g, '');
    return certificates.map((certificate): Finding => {
      const check = `trust in ${subjectOf(certificate)}`;
      if (held.includes(certificate.raw.toString('base64')))
        return { check, status: 'ok', message: `it is in ${store.bundle}` };
      return {
        check,
        status: 'failed',
        message: `it is not in ${store.bundle}`,
        remedy: 'Run `provision task ca-cert`.',
      };
    });
  });
}

function rebuild(store: TrustStore): Action {
  return {
    verb: 'rebuild',
    subject: 'the trust store',
    script: shellScript('tasks/ca-cert/shell/rebuild.sh', store.rebuild),
  };
}

function pathOf({ fingerprint256 }: X509Certificate, { folder, extension }: TrustStore): string {
  return `${folder}/${FILE_PREFIX}${fingerprint256.replaceAll(':', '').slice(0, 16).toLowerCase()}.${extension}`;
}
