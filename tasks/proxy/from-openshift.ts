import { InputError, type Manifest, type Path, type ReadContext } from '../../lib/task-api.ts';

export interface ManifestValues extends Partial<Record<'http' | 'https' | 'noProxy', string>> {
  testUrls?: string[];
}

/** The settings of OpenShift's cluster-wide Proxy object. `path` is the inventory's key that names its file. */
export function readOpenshiftProxy(
  context: ReadContext,
  [proxy, second]: [Manifest, ...Manifest[]],
  path: Path,
): ManifestValues {
  if (second) refuse(second, [], 'this is a second Proxy object', 'Keep the one that is called "cluster".');
  const valueAt = (keys: Path): unknown => keys.reduce((data, key) => Object(data)[key], proxy.data) ?? undefined;
  const textAt = (...keys: Path): string | undefined => {
    const value = valueAt(keys);
    if (value !== undefined && typeof value !== 'string') refuse(proxy, keys, 'expected text', 'Write one string.');
    return value?.trim() || undefined;
  };
  const [http, https] = [textAt('spec', 'httpProxy'), textAt('spec', 'httpsProxy')];
  if (!http && !https) {
    const remedy = 'That cluster has no proxy. To remove the proxy from the nodes, write "proxy: false".';
    refuse(proxy, ['spec'], 'it has neither httpProxy nor httpsProxy', remedy);
  }
  const trusted = textAt('spec', 'trustedCA', 'name');
  if (trusted && !('caCertificates' in context.sections)) {
    context.warn(
      path,
      `the Proxy object trusts the CAs of the ConfigMap ${trusted}, and the inventory has no caCertificates`,
      `Run \`oc extract configmap/${trusted} -n openshift-config\`, and list ca-bundle.crt there.`,
    );
  }
  const endpoints = valueAt(['spec', 'readinessEndpoints']);
  const testUrls = (Array.isArray(endpoints) ? endpoints : []).flatMap((_, index) => {
    const keys = ['spec', 'readinessEndpoints', index];
    const url = textAt(...keys) ?? '';
    if (!/^https?:\/\/[^\s/@]+(\/\S*)?$/.test(url))
      refuse(proxy, keys, 'expected an http:// or https:// URL without a login', 'Correct it, or delete it.');
    return url;
  });
  // The status is what OpenShift's own nodes get: it adds the cluster's networks and internal names.
  return { http, https, noProxy: [textAt('spec', 'noProxy'), textAt('status', 'noProxy')].join(), testUrls };
}

function refuse(manifest: Manifest, keys: Path, message: string, remedy: string): never {
  throw new InputError({ place: manifest.placeOf(keys), message, remedy });
}
