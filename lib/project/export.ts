import { type CaSettings, caCert } from '../../tasks/ca-cert/index.ts';
import { openshiftProxy, proxyOf, proxySecret, secretsOf, valuesOf } from '../../tasks/proxy/index.ts';
import { ingressNginxOf } from '../../tasks/router/index.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { resolveSecrets } from '../inventory/secrets.ts';

export type ExportKind = 'proxy-secret' | 'openshift-proxy' | 'ingress-nginx';

/** The YAML documents of `export`. Those of the proxy hold its password. */
export async function exportDocuments(
  kind: ExportKind,
  inventory: Inventory,
  metadata: { name: string; namespace?: string },
): Promise<object[]> {
  if (kind === 'ingress-nginx') return [ingressNginxOf(inventory)];
  const proxy = proxyOf(inventory);
  const secrets = await resolveSecrets(secretsOf(proxy));
  const values = valuesOf(proxy, (secret) => secrets.get(secret) ?? '');
  const caBundle = (inventory.settings.get(caCert.name) as CaSettings | undefined)?.certificates.join('') ?? '';
  return kind === 'proxy-secret' ? proxySecret(values, caBundle, metadata) : openshiftProxy(values, caBundle);
}
