import type { X509Certificate } from 'node:crypto';
import {
  type Finding,
  failed,
  mapProbe,
  type Probe,
  passed,
  probe,
  readFile,
  shellScript,
} from '../../lib/task-api.ts';
import { subjectOf } from '../certificates/index.ts';
import { CACHING_UNITS } from './resources.ts';
import { FILE_PREFIX, type TrustStore } from './trust-stores.ts';

const APPLY = 'Run `provision task ca-cert`.';

export function checkTrust(certificates: X509Certificate[], store: TrustStore): Probe<Finding[]> {
  return mapProbe(readFile(store.bundle), (found) => {
    const held = String(found?.content ?? '').replaceAll(/\s/g, '');
    return certificates.map((certificate): Finding => {
      const check = `trust in ${subjectOf(certificate)}`;
      return held.includes(certificate.raw.toString('base64'))
        ? passed(check, `it is in ${store.bundle}`)
        : failed(check, `it is not in ${store.bundle}`, APPLY);
    });
  });
}

export function checkLoaded({ folder }: TrustStore): Probe<Finding[]> {
  const script = shellScript('tasks/ca-cert/shell/started-since.sh', `${folder}/${FILE_PREFIX}`, ...CACHING_UNITS);
  return probe(script, (output) =>
    [...output.matchAll(/^(\S+) (before|after)$/gm)].map(([, unit, when]) => {
      const check = `${unit} has loaded the certificates`;
      if (when === 'after') return passed(check, 'it started after they were installed');
      const remedy = `${APPLY} If that changes nothing, restart ${unit}.`;
      return failed(check, 'it started before the newest one was installed', remedy);
    }),
  );
}
