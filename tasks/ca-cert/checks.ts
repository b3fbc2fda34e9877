import type { X509Certificate } from 'node:crypto';
import { type Finding, mapProbe, type Probe, probe, readFile, shellScript } from '../../lib/task-api.ts';
import { subjectOf } from '../certificates/index.ts';
import { CACHING_UNITS } from './resources.ts';
import { FILE_PREFIX, type TrustStore } from './trust-stores.ts';

export function trustChecks(certificates: X509Certificate[], store: TrustStore): Probe<Finding[]>[] {
  return [checkTrust(certificates, store), checkLoaded(store)];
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

function checkLoaded({ folder }: TrustStore): Probe<Finding[]> {
  return probe(
    shellScript('tasks/ca-cert/shell/started-since.sh', `${folder}/${FILE_PREFIX}`, ...CACHING_UNITS),
    (output) =>
      [...output.matchAll(/^(\S+) (before|after)$/gm)].map(([, unit, when]): Finding => {
        const check = `${unit} has loaded the certificates`;
        if (when === 'after') return { check, status: 'ok', message: 'it started after they were installed' };
        return {
          check,
          status: 'failed',
          message: 'it started before the newest one was installed',
          remedy: `Run \`provision task ca-cert\`. If that changes nothing, restart ${unit}.`,
        };
      }),
  );
}
