import { familyOf, InputError, isAddress, isCidr, splitHostPort, unique } from '../../lib/task-api.ts';
import type { ProxyValues } from './settings.ts';

const CA_CONFIG_MAP = 'user-ca-bundle';
const CA_KEY = 'ca-bundle.crt';

interface Metadata {
  name: string;
  namespace?: string;
}

export function proxySecret(values: ProxyValues, caBundle: string, metadata: Metadata): object {
  const stringData = {
    HTTP_PROXY: values.http,
    HTTPS_PROXY: values.https,
    NO_PROXY: values.noProxy.join(','),
    [CA_KEY]: caBundle || undefined,
  };
  return { apiVersion: 'v1', kind: 'Secret', metadata, type: 'Opaque', stringData };
}

/** A container's `env` that takes the Secret's values. With `containers`, it is a patch for a workload that has them. */
export function proxyVariables(secret: string, containers: string[] | undefined): object {
  // The Secret lacks the key of a scheme that has no proxy.
  const env = ['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY'].flatMap((key) =>
    [key, key.toLowerCase()].map((name) => ({
      name,
      valueFrom: { secretKeyRef: { name: secret, key, optional: true } },
    })),
  );
  if (!containers) return { env };
  // Kubernetes refuses a variable with both, so the null takes away a literal value that the container has.
  const replacing = env.map(({ name, valueFrom }) => ({ name, value: null, valueFrom }));
  return { spec: { template: { spec: { containers: containers.map((name) => ({ name, env: replacing })) } } } };
}

/** For the chart of kcm, whose controller hands the name on to the providers' charts. */
export function k0rdentValues(secretName: string): object {
  return { proxy: { secretName } };
}

export function caConfigMap(caBundle: string, metadata: Metadata): object {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { [CA_KEY]: caBundle } };
}

/** It has no readiness endpoints: those must answer 2xx or 3xx, and a registry's test URL answers 401. */
export function openshiftProxy(values: ProxyValues, caBundle: string): object[] {
  if (values.http && !values.http.startsWith('http://')) {
    const remedy = 'Write proxy.http with http://, or leave it out.';
    throw new InputError({ message: 'OpenShift takes only an http:// URL as its httpProxy', remedy });
  }
  const configMap = caConfigMap(caBundle, { name: CA_CONFIG_MAP, namespace: 'openshift-config' });
  const spec = {
    httpProxy: values.http,
    httpsProxy: values.https,
    noProxy: values.noProxy.includes('*') ? '*' : unique(values.noProxy.map(openshiftExclusion)).join(','),
    trustedCA: caBundle ? { name: CA_CONFIG_MAP } : undefined,
  };
  return [
    ...(caBundle ? [configMap] : []),
    { apiVersion: 'config.openshift.io/v1', kind: 'Proxy', metadata: { name: 'cluster' }, spec },
  ];
}

/** OpenShift takes names and ranges, without ports. Its older releases take an IPv6 address only as a range. */
function openshiftExclusion(entry: string): string {
  if (isCidr(entry)) return entry;
  const dot = entry.startsWith('.') ? '.' : '';
  const host = splitHostPort(entry.slice(dot.length))?.host ?? '';
  if (isAddress(host)) return familyOf(host) === 6 ? `${host}/128` : host;
  if (host.split('.').every((label) => /^[a-z\d]([a-z\d-]*[a-z\d])?$/.test(label))) return `${dot}${host}`;
  throw new InputError({
    message: `OpenShift would refuse "${entry}" in noProxy`,
    remedy: 'It takes only names of letters, digits and "-". Exclude its domain in proxy.noProxy instead.',
  });
}
