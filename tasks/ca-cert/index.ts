import type { X509Certificate } from 'node:crypto';
import { defineTask, field } from '../../lib/task-api.ts';
import { distinct, readCertificates } from '../certificates/index.ts';
import { type Proxy, proxy, trialFacts, trialOn } from '../proxy/index.ts';
import { checkLoaded, checkTrust } from './checks.ts';
import { trustResources } from './resources.ts';
import { certificatesFor, operatingSystem, trustStoreOf } from './trust-stores.ts';

export { installedCertificates } from './installed.ts';

const NO_TEST_URLS = 'proxy.testUrls is empty, so nothing would stop the removal of a CA that is still needed';

export interface CaSettings {
  certificates: X509Certificate[];
  /** Its test URLs tell whether a certificate may go. */
  proxy: Proxy | undefined;
}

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
      proxy: context.settingsOf(proxy) || undefined,
    };
  },
  facts: (_node, settings) => [
    ...(settings.certificates.length > 0 ? [operatingSystem] : []),
    ...(settings.proxy ? [trialFacts] : []),
  ],
  describe({ settings, node, fact }) {
    const { certificates } = settings;
    const store = certificates.length > 0 && trustStoreOf(fact(operatingSystem));
    const trial = settings.proxy && trialOn({ node, fact }, settings.proxy);
    const triesNoUrl = settings.proxy?.testUrls.length === 0 && fact(trialFacts).hasProxy;
    return {
      resources: store ? trustResources(certificatesFor(store, certificates), store) : [],
      validations: trial?.validations,
      onChange: { warnings: trial?.warnings, notes: triesNoUrl ? [NO_TEST_URLS] : [] },
    };
  },
  checks({ settings: { certificates }, fact }) {
    if (certificates.length === 0) return [];
    const store = trustStoreOf(fact(operatingSystem));
    return [checkTrust(certificatesFor(store, certificates), store), checkLoaded(store)];
  },
});
