import { familyOf, InputError, isAddress, isCidr, splitHostPort, unique } from '../../lib/task-api.ts';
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

/** It has no readiness endpoints: those must answer 2xx or 3xx, and a registry's test URL answers 401. */
export function openshiftProxy(values: ProxyValues, caBundle: string): object[] {
  if (values.http && !values.http.startsWith('http://')) {
    const remedy = 'Write proxy.http with http://, or leave it out.';
    throw new InputError({ message: 'OpenShift takes only an http:// URL as its httpProxy', remedy });
  }
  const configMap = {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: CA_CONFIG_MAP, namespace: 'openshift-config' },
    data: { [CA_KEY]: caBundle },
  };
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
