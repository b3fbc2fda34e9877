import type { ProxyValues } from './settings.ts';

const CA_CONFIG_MAP = 'user-ca-bundle';
const CA_KEY = 'ca-bundle.crt';

export function proxySecret(
  values: ProxyValues,
  caBundle: string,
  metadata: { name: string; namespace?: string },
): object[] {
  const stringData = {
    HTTP_PROXY: values.http,
    HTTPS_PROXY: values.https,
    NO_PROXY: values.noProxy.join(','),
    [CA_KEY]: caBundle || undefined,
  };
  return [{ apiVersion: 'v1', kind: 'Secret', metadata, type: 'Opaque', stringData }];
}

export function openshiftProxy(values: ProxyValues, caBundle: string, testUrls: string[]): object[] {
  const configMap = {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: CA_CONFIG_MAP, namespace: 'openshift-config' },
    data: { [CA_KEY]: caBundle },
  };
  const spec = {
    httpProxy: values.http,
    httpsProxy: values.https,
    noProxy: values.noProxy.join(','),
    readinessEndpoints: testUrls.length > 0 ? testUrls : undefined,
    trustedCA: caBundle ? { name: CA_CONFIG_MAP } : undefined,
  };
  return [
    ...(caBundle ? [configMap] : []),
    { apiVersion: 'config.openshift.io/v1', kind: 'Proxy', metadata: { name: 'cluster' }, spec },
  ];
}
