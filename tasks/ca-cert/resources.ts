import type { X509Certificate } from 'node:crypto';
import { type Action, command, file, NETWORK_ACCESS, type Resource, restart, shellScript } from '../../lib/task-api.ts';
import { describeCertificate } from '../certificates/index.ts';
import { unitsOf } from '../proxy/index.ts';
import { pathOf, type TrustStore } from './trust-stores.ts';

// Go reads the trust store once, at the start. etcd trusts only the CAs that it is given.
export const CACHING_UNITS = unitsOf(['containerd', 'crio', 'docker', 'kubelet', 'k3s', 'rke2', 'k0s']);

const restarts = CACHING_UNITS.map((unit) => restart(unit));

export function trustResources(certificates: X509Certificate[], store: TrustStore): Resource[] {
  return [...certificates.map((certificate) => anchor(certificate, store)), bundle(certificates, store)];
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

function rebuild(store: TrustStore): Action {
  return {
    verb: 'rebuild',
    subject: 'the trust store',
    script: shellScript('tasks/ca-cert/shell/rebuild.sh', store.rebuild),
  };
}
