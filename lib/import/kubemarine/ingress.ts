import { defined } from '../print.ts';
import type { Value } from '../value.ts';

// Kubemarine makes this Secret of the certificate.
const DEFAULT_CERTIFICATE = 'kube-system/default-ingress-cert';

/** The section `ingressNginx`. */
export function readIngress(plugin: Value): object | undefined {
  if (plugin.at('install').flag() === false) {
    plugin.leaveUnread();
    return undefined;
  }
  const headers = plugin.at('custom_headers').entries();
  const certificate = plugin.at('controller.ssl.default-certificate');
  const section = defined({
    defaultCertificate: certificate.exists ? DEFAULT_CERTIFICATE : undefined,
    useForwardedHeaders: plugin.at('config_map.use-forwarded-headers').flag(),
    requestHeaders: defined(Object.fromEntries(headers.flatMap(([name, value]) => headerOf(name, value)))),
  });
  certificate.drop(`It stays in the Secret ${DEFAULT_CERTIFICATE}, which ingressNginx.defaultCertificate names.`);
  plugin.at('ports').drop('Check the "targetPort" of loadBalancer.frontends.http and https against these.');
  const proxyProtocol = plugin.at('config_map.use-proxy-protocol');
  if (proxyProtocol.flag() === false)
    proxyProtocol.drop('If the controller does not expect it, delete "proxyProtocol" under loadBalancer.frontends.');
  for (const key of ['config_map', 'controller.ssl', 'controller.args'])
    plugin.at(key).dropUnread('Add it to the Helm values that `provision export ingress-nginx` prints.');
  plugin.leaveUnread();
  return section;
}

function headerOf(name: string, value: Value): [string, string][] {
  const text = value.text();
  if (!value.exists) value.note('not carried over: a header needs a value');
  return text === undefined ? [] : [[name, text]];
}
