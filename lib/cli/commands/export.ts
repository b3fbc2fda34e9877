import { stringify } from 'yaml';
import { type CaSettings, caCert } from '../../../tasks/ca-cert/index.ts';
import { openshiftProxy, proxySecret, secretsOf, valuesOf } from '../../../tasks/proxy/index.ts';
import { ingressNginxOf } from '../../../tasks/router/index.ts';
import { InputError } from '../../errors.ts';
import { resolveSecrets } from '../../inventory/secrets.ts';
import { EXIT } from '../exit-status.ts';
import { managedProxy } from '../managed-proxy.ts';
import type { InventoryOptions } from '../options.ts';
import { openInventory } from '../request.ts';

const OBJECT_NAME = /^[a-z\d]([a-z\d.-]{0,251}[a-z\d])?$/;

export async function run(
  kind: 'proxy-secret' | 'openshift-proxy' | 'ingress-nginx',
  options: InventoryOptions & { name?: string; namespace?: string },
): Promise<number> {
  const { name = 'proxy-settings', namespace } = options;
  if (kind !== 'proxy-secret' && (options.name ?? namespace) !== undefined) {
    throw new InputError({
      message: kind === 'ingress-nginx' ? 'Helm values have no name' : 'OpenShift fixes the names of these objects',
      remedy: 'Leave out --name and --namespace.',
    });
  }
  for (const [flag, value] of Object.entries({ name, namespace })) {
    if (value !== undefined && !OBJECT_NAME.test(value)) {
      throw new InputError({
        message: `Kubernetes would refuse --${flag} "${value}"`,
        remedy: 'Use lower-case letters, digits and "-".',
      });
    }
  }
  const inventory = openInventory(undefined, options);
  if (kind === 'ingress-nginx') return printYaml([ingressNginxOf(inventory)]);
  const proxy = managedProxy(inventory);
  const secrets = await resolveSecrets(secretsOf(proxy));
  const values = valuesOf(proxy, (secret) => secrets.get(secret) ?? '');
  const caBundle = (inventory.settings.get(caCert.name) as CaSettings | undefined)?.certificates.join('') ?? '';
  const manifests =
    kind === 'proxy-secret'
      ? proxySecret(values, caBundle, { name, namespace })
      : openshiftProxy(values, caBundle, proxy.testUrls);
  return printYaml(manifests);
}

function printYaml(manifests: object[]): number {
  // kubectl reads YAML 1.1, where more words need quotes.
  process.stdout.write(
    manifests.map((manifest) => stringify(manifest, { lineWidth: 0, version: '1.1' })).join('---\n'),
  );
  return EXIT.done;
}
